"""Lessons over SSH."""

from support.ssh import Server

LESSON = """
[[page]]
text = "To begin with."
step = 3

[[page]]
text = "A hall of our own."
world = "hall.txt"
episode = 2
view = "visits"
"""


def lesson_in(folder):
    (folder / "hall.txt").write_text("S..G")
    (folder / "week.toml").write_text(LESSON)
    return str(folder / "week.toml")


def test_a_guest_turns_the_pages_without_reading_a_file(tmp_path):
    with Server(tmp_path, lesson_in(tmp_path)) as server:
        guest = server.join()
        guest.until(r"step 3\b")
        (tmp_path / "hall.txt").unlink()
        guest.press(".")
        guest.until("2/2 A hall of our own")
        guest.press("Q")
        guest.until("What is the target")


def test_viewers_follow_the_presenters_page_and_view(tmp_path):
    with Server(tmp_path, lesson_in(tmp_path), "--present") as lecture:
        lecture.console.until("0 watching")
        viewer = lecture.join()
        viewer.until("1/2 To begin with")
        lecture.console.press(".")
        viewer.until("2/2 A hall of our own")
        viewer.until("visits")
