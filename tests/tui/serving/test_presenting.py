"""A presenter in one terminal, and viewers with the real OpenSSH client."""

import pytest

from support.ssh import Server, alive, step_on


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lecture"), "cliffwalking", "--present", copies=1) as server:
        yield server


@pytest.fixture
def presenter(lecture):
    lecture.console.until("0 watching")
    yield lecture.console
    lecture.empty()


def go_to(presenter, step):
    presenter.press("g")
    presenter.until("Go to")
    presenter.press(str(step), "enter")
    presenter.until(rf"step {step:,} ")


def test_the_presenter_sees_how_to_join_and_how_many_have(lecture, presenter):
    invitation = f"{lecture.join_line}  password {lecture.password}"
    presenter.until(lambda: invitation in presenter.lines[-1] and lecture.fingerprint in presenter.lines[-1])
    first, _ = lecture.join(), lecture.join()
    presenter.until("2 watching")
    assert lecture.password not in first.text
    presenter.resize(100, 36)
    presenter.until(lambda: lecture.fingerprint[:30] in presenter.lines[-1] and "…" in presenter.lines[-1])
    presenter.resize(80, 24)
    presenter.until(lambda: "q quit" in presenter.lines[-1])
    first.press("q")
    presenter.until(lambda: "1 watching" in presenter.lines[0] and invitation in presenter.text)
    presenter.resize(120, 36)


def test_viewers_follow_at_their_own_size_and_late_ones_catch_up(lecture, presenter):
    small = lecture.join(size=(80, 24))
    go_to(presenter, 1234)
    small.until(lambda: step_on(small) == 1234 and "q quit" in small.lines[23])
    late = lecture.join()
    assert step_on(late) == 1234

    def table(terminal):
        return [line[line.rindex("│", 0, -1) :] for line in terminal.lines[2:20] if line.count("│") > 1]

    presenter.resize(120, 37)  # a row is the invitation's
    late.until(lambda: len(table(late)) > 10 and table(late) == table(presenter))
    late.until(r"best possible -9\.733")  # 13 steps at −1 with γ = 0.95: −(1 − 0.95¹³) / 0.05
    presenter.resize(120, 36)


def body(terminal):
    """The panes above the control pane, which are the same for a presenter and a viewer."""
    lines = terminal.lines
    return lines[1 : next((y for y, line in enumerate(lines) if "─ Control" in line), 33)]


def test_viewers_follow_the_view_the_tab_the_selection_and_the_zoom(lecture, presenter):
    presenter.resize(120, 37)
    go_to(presenter, 300)
    viewer = lecture.join()
    for keys, sign in [(["v", "up"], "─ map ─"), (["5"], "visits · Q"), (["1", "z"], "Q-learning")]:
        presenter.press(*keys)
        presenter.until_quiet()
        viewer.until(lambda sign=sign: sign in viewer.text and body(viewer) == body(presenter))
    assert "Q-table" not in viewer.text
    presenter.press("z", "V", "escape")
    presenter.until_quiet()
    presenter.resize(120, 36)


def test_looking_around_detaches_one_viewer_until_escape(lecture, presenter):
    go_to(presenter, 300)
    viewer, other = lecture.join(), lecture.join()
    viewer.press("1")  # the presenter's own tab
    viewer.until_quiet()
    assert "not following" not in viewer.text
    viewer.press("5")
    viewer.until(r"(?s)not following.*step +became.* 300 ")
    viewer.press("6")
    viewer.until(r"(?s)RMS of Q.*─ step ─+ 300")
    presenter.press("n", "3")
    viewer.until(r"(?s)Q-learning +step 301 .*RMS of Q")
    other.until(r"step 301  following")
    assert "RMS" not in presenter.text + other.text
    viewer.press("escape")
    viewer.until(lambda: viewer.text == other.text)
    presenter.press("1", "escape")


def test_a_refusal_fades_and_leaves_the_presenters_message(lecture, presenter):
    go_to(presenter, 0)
    viewer = lecture.join()
    presenter.press("N")
    viewer.until("This is the start")
    viewer.press("n", "space", "r", "a", "w", "ctrl+s")
    viewer.until("This is the start.\n The presenter steers")
    viewer.until("This is the start.\n.*take a copy")
    assert step_on(viewer) == step_on(presenter) == 0


def test_viewers_see_the_editor_and_the_comparison_but_no_dialog(lecture, presenter):
    viewer = lecture.join(size=(80, 24))
    presenter.press("d")
    viewer.until("the presenter is drawing")
    presenter.press("up", "w")
    viewer.until(r"cell \d,\d+: wall")
    presenter.press("x")
    presenter.until("Drop all")
    assert "Drop all" not in viewer.text
    presenter.press("y")
    viewer.until("─ Control")
    presenter.press("X")
    viewer.until("Many seeds")
    presenter.press("down", "r")
    presenter.until("Of each variant")
    presenter.press("ctrl+u", "3", "enter")
    viewer.until(r"(?s)6 of 6 runs.*▶Sarsa +-\d")
    presenter.press("escape")
    viewer.until("─ Control")
    assert lecture.log == ""


def test_a_copy_is_a_guests_own_until_they_rejoin(lecture, presenter):
    go_to(presenter, 700)
    viewer, other = lecture.join(), lecture.join()
    viewer.press("o")
    viewer.until("step 700  your copy")
    presenter.until("1 watching, 1 on a copy")
    other.press("o")
    other.until("All 1 copies are taken")
    viewer.press("N", "N", "ctrl+s")
    viewer.until("(?s)step 698 .*Guests cannot read or write files")
    viewer.resize(80, 24)
    viewer.until(lambda: "o rejoin" in viewer.lines[23])
    presenter.press("n")
    other.until("step 701")
    viewer.press("o")
    viewer.until(lambda: "step 701  following" in viewer.lines[0] and "take a copy" in viewer.lines[23])
    assert lecture.guests == []

    viewer.press("o")
    viewer.until("your copy")
    lecture.guests[0].kill()
    viewer.until("(?s)following.*your copy has ended")
    viewer.press("q")
    assert viewer.wait() == 0


def test_many_sizes_share_a_few_pictures_and_keep_their_margins_clean(lecture, presenter):
    go_to(presenter, 20)
    first = lecture.join(size=(101, 31))
    first.until(lambda: "q quit" in first.lines[30])
    others = [lecture.connect(size=(102 + extra, 31)) for extra in range(12)]
    first.until(lambda: "q quit" in first.lines[27] and first.text == others[0].text)
    assert {line[96:].strip() for line in first.lines} | {*map(str.strip, first.lines[28:])} == {""}
    assert first.screen.buffer[30][100].bg == first.screen.buffer[27][0].bg != "default"
    for other in others:
        other.close()
    first.until(lambda: "q quit" in first.lines[30])


def test_a_stalled_viewer_holds_up_nobody_and_skips_what_it_missed(lecture, presenter):
    go_to(presenter, 0)
    stalled, keen = lecture.join(), lecture.join()
    stalled.until_quiet()
    stalled.stalled, before = True, stalled.output.count(b"\x1b[6n")
    for step in range(1, 31):
        presenter.press("n")
        keen.until(rf"step {step} ")
    stalled.stalled = False
    stalled.until(lambda: stalled.text == keen.text)
    assert stalled.output.count(b"\x1b[6n") - before < 20  # each frame ends in this question


def test_new_worlds_reach_viewers_and_the_end_is_told(tmp_path):
    (tmp_path / "mine.txt").write_text("SFF\nFHG\n")
    with Server(tmp_path, "mine.txt", "--present") as lecture:
        presenter, viewer = lecture.console, lecture.join()
        viewer.until("mine")
        presenter.press("w")
        presenter.until("World or preset")
        presenter.press("blackjack", "enter")
        viewer.until("Blackjack")
        presenter.press("n")
        viewer.until(r"step 1\b")
        everyone = lecture.process.children(recursive=True)
        presenter.press("q")
        presenter.until("End the show for 1 viewer")
        presenter.press("n", "n")
        viewer.until(r"step 2\b")
        presenter.press("q", "y")
        assert (presenter.wait(), viewer.wait()) == (0, 0)
        assert b"The host has stopped serving" in viewer.output
        assert alive(everyone) == []
        assert len(list(tmp_path.rglob("*.qtui"))) == 1  # the presenter's own --last
        assert lecture.log == ""


def test_a_killed_presenter_leaves_nothing_running(tmp_path):
    with Server(tmp_path, "--present") as lecture:
        viewer, everyone = lecture.join(), lecture.process.children(recursive=True)
        lecture.process.kill()
        viewer.until(lambda: b"The host has stopped serving" in viewer.output and not alive(everyone))


def test_a_lessons_text_and_view_reach_viewers_and_their_copies(tmp_path):
    pages = (
        '[[page]]\ntext = "Watch [b]this[/b]."\n[[page]]\ntext = "Now count."\nview = "visits"\nstep = 9\n'
    )
    (tmp_path / "talk.toml").write_text(f'title = "Talk"\n{pages}')
    with Server(tmp_path, "talk.toml", "--present") as lecture:
        viewer = lecture.join(size=(80, 24))
        viewer.until(r"1/2 Watch \[b\]this")
        lecture.console.press(".")
        viewer.until(r"(?s)step 9 .*2/2 Now count.*─ visits ─")
        viewer.press("o")
        viewer.until(r"(?s)step 9  your copy.*2/2 Now count")
        viewer.press(",")
        viewer.until(r"(?s)step 0  your copy.*1/2 Watch")
        assert step_on(lecture.console) == 9
