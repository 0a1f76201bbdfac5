"""Lesson files: what they can say, and how their mistakes are named."""

from pathlib import Path

import pytest

from qtui.agents import start
from qtui.agents.lessons.lesson import OpenPage
from qtui.agents.setups import as_its_page_opens, open_lesson, set_up, set_up_page
from qtui.envs.errors import InputError

from support.platforms import needs_unix

GOOD = '[[page]]\ntext = "Fine."\n'


@pytest.fixture
def write(tmp_path):
    (tmp_path / "week").mkdir()

    def write(text, name="lesson.toml"):
        (path := tmp_path / "week" / name).write_bytes(text.encode())
        return path

    return write


def test_a_page_is_the_run_that_the_command_line_gives(write):
    path = write(
        'World = "FrozenLake-v1"\noptions = { is_slippery = false }\ngamma = 0.8\nseed = 4\n'
        '[[page]]\ntext = """One\n  two."""\nalgorithm = "monte-carlo"\nmax-steps = 30\nstep = 70\n'
        '[[page]]\ntext = "Three."\nworld = "maze"\nepisode = 1\n[page.settings]\ngamma = 1\nlambda = 0.5\n'
    )
    lesson = open_lesson(path)
    first, second = (as_its_page_opens(set_up_page(OpenPage(lesson, n)).start()) for n in (1, 2))
    same = start(
        "frozenlake", options={"is_slippery": False}, algorithm="monte-carlo", gamma=0.8, seed=4, max_steps=30
    )
    same.go_to(70)
    assert (first.settings, first.cursor[:4]) == (same.settings, same.cursor[:4])
    assert (lesson.title, first.caption.text, first.unsaved) == ("lesson", "One two.", False)
    assert (second.settings.gamma, second.settings.trace_decay, second.episodes) == (1, 0.5, 1)


def test_the_example_has_three_pages():
    assert len(open_lesson(Path(__file__).parents[3] / "examples" / "lesson.toml").pages) == 3


def test_windows_line_ends_and_a_byte_order_mark(write):
    text = GOOD + 'view = "q*"\n'
    assert open_lesson(write("\ufeff" + text.replace("\n", "\r\n"))) == open_lesson(write(text))


def test_a_map_is_read_with_the_lesson_and_never_again(write):
    grid = write("S..G\n", "hall.txt")
    lesson = open_lesson(write(GOOD + 'world = "hall.txt"\n'))
    grid.unlink()
    assert set_up_page(OpenPage(lesson, 1)).world.shape[0] == 4


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("alpah = 1", "Did you mean 'alpha'"),
        ("alpha = 2", "alpha must be a number from 0 to 1"),
        ("alpha = 0,5", "not valid TOML"),
        ("alpha = true", "alpha must be a number"),
        ("alpha = 1\nsettings = { alpha = 1 }", "alpha is given twice"),
        ("[page.settings]\nstep = 3", "Move it up"),
        ('world = "clifwalking"', "Did you mean 'cliffwalking'"),
        ('world = "package:Own-v0"', "runs no code"),
        ('algorithm = "rule.py"', "runs no code"),
        ('rival = { algorithm = "rule.py" }', "runs no code"),
        ('policy = "table.csv"', "random or optimal"),
        ('world = "../outside.txt"', "outside the lesson's folder"),
        pytest.param('world = "link.txt"', "outside the lesson's folder", marks=needs_unix("links")),
        ('world = "missing.txt"', "no file 'missing.txt'"),
        ('world = "lesson.toml"', "Unknown key 'page'"),
        ("options = { lenght = 4 }", "Did you mean 'length'"),
        ('algorithm = "expected-sarsa"\nexploration = "noise"', "needs each action's probability"),
        ('world = "cartpole"\nrival = { alpha = 1 }', "needs a transition table"),
        ("step = -1", "from 0 to 5,000,000"),
        ("step = nan", "from 0 to 5,000,000"),
        ("step = 1\nepisode = 1", "only one of"),
        ('view = "erorr"', "Did you mean 'error'"),
        ('name = "mine"', "Unknown key 'name'"),
    ],
)
def test_a_mistake_is_named_with_its_page(write, tmp_path, page, complaint):
    (tmp_path / "outside.txt").write_text("S.G")
    path = write(f"{GOOD}{GOOD}{page}\n{GOOD}")
    if "link" in page:
        path.with_name("link.txt").symlink_to(tmp_path / "outside.txt")
    with pytest.raises(InputError, match=rf"lesson.toml': page 2: .*{complaint}"):
        set_up(str(path))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[[page]]\nstep = 1", "page 1: It has no text"),
        ('[page]\ntext = "One."', "double brackets"),
        (f"gamma = 7\n{GOOD}", "above the first page: gamma"),
        (GOOD * 101, "at most 100 pages"),
        (GOOD + "#" * 200_000, "at most 200 kB"),
        (GOOD.replace("Fine.", "a" * 281), "at most 280 characters"),
        (GOOD.replace("Fine.", r"\u001b[2J"), "control character"),
    ],
    ids=range(7),
)
def test_limits_and_shape(write, text, complaint):
    with pytest.raises(InputError, match=complaint):
        set_up(write(text))


def test_a_guest_cannot_name_a_lesson(write):
    with pytest.raises(InputError, match="Only built-in worlds"):
        set_up(str(write(GOOD)), trusted=False)
