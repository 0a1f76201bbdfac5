from pathlib import Path

import pytest

from support.debugged_scripts import CORRIDOR, GROWING, TWO_TABLES, lake
from support.pseudo_terminal import QTUI, PseudoTerminal
from support.script_runs import written

EXAMPLES = Path(__file__).parents[3] / "examples"
CLIFF = """import gymnasium, numpy
env, Q = gymnasium.make("CliffWalking-v1"), numpy.zeros((48, 4))
state, _ = env.reset()
for action in [0, *[1] * 11, 2]:
    after, reward, *_ = env.step(action)
    Q[state, action] += 0.5 * (reward + Q[after].max())
    state = after
"""
ALWAYS_LEFT = """import gymnasium, numpy as np
env, Q = gymnasium.make("FrozenLake-v1", is_slippery=False), np.zeros((16, 4))
for episode in range(100):
    state, done = env.reset()[0], False
    while not done:
        action = Q[state].argmax()
        after, reward, terminated, truncated, _ = env.step(action)
        Q[state, action] += 0.5 * (reward + 0.9 * Q[after].max() - Q[state, action])
        state, done = after, terminated or truncated
"""


@pytest.fixture
def debug(tmp_path):
    def start(script, *options, size=(80, 24)):
        path = script if isinstance(script, Path) else written(tmp_path, script)
        return PseudoTerminal(QTUI, "debug", *options, path, size=size, cwd=tmp_path)

    return start


def see(terminal, *turns):
    """Keys, then what they must show; and so on. Quits at the end."""
    for keys, wanted in zip(turns[::2], turns[1::2], strict=True):
        terminal.press(*keys.split())
        terminal.until(wanted)
    terminal.press("q")
    assert terminal.wait() == 0


def test_a_wrong_update_is_shown_side_by_side(debug):
    with debug(EXAMPLES / "planted_bug.py") as terminal:
        see(
            terminal,
            *("", "step 0 "),
            *("2 c", r"step 27 (?s:.*)expected  Q\(11,→\) = -0.5 +│ actual  Q\(11,→\) = -0.05"),
            *("n 8", r"step 28 (?s:.*)1 mistake(?s:.*)Mend: Use np.max"),
            *("enter", r"step 27 (?s:.*)expected"),
        )


def test_a_correct_script_from_its_first_step_to_its_end(debug):
    script = lake(after="print(f'[bold]{episode}\\a')")
    with debug(script, "--break", "episode == 9", size=(120, 36)) as terminal:
        see(
            terminal,
            *("", "step 0 "),
            *("s s s", "▶act"),
            *("n", r"step 1 (?s:.*)train.py:11"),
            *("c", r"step 49 .*0.5905 at inferred γ 0.9(?s:.*)inferred Q-learning  α 0.5  γ 0.9"),
            *("t", "reached the goal in 6 steps"),
            *("c", r"no mistakes(?s:.*)The script has ended, after 300 steps"),
            *("7", r"\[bold\]49\?"),
            *("6", r"RMS of Q − Q\*"),
            *("N 5", r"Q\(10,↓\) = 0.9 · 50 visits(?s:.*)target 0.9"),
            *("y", "step 294 "),
            *("a", "The script sets its own"),
        )


def test_the_end_points_to_a_mistake_that_stopped_nothing(debug):
    with debug(ALWAYS_LEFT) as terminal:
        see(terminal, "", "step 0 ", "c", "has ended.*8 shows its 1 mistake", "8", "first-argmax")


def test_a_script_may_print_through_its_own_wrapper(debug):
    wrap = "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8', line_buffering=True)"
    with debug(wrap + lake(1, last="sys.stderr.buffer.write('été'.encode())")) as terminal:
        see(terminal, "", "step 0 ", "c 7", r"script finished(?s:.*)│ été")


def test_a_crash_shows_its_traceback_and_leaves_the_history_open(debug):
    with debug(lake(2, last="raise KeyError('[red]')"), "--run", "--speed", "max", "--ascii") as terminal:
        see(terminal, "", r"script crashed(?s:.*)line 14(?s:.*)KeyError: '\[red\]'", "N", "step 11 ")
        assert terminal.output.isascii()


@pytest.mark.parametrize(
    "stuck",
    ["while True: pass", "import threading; threading.Event().wait()"],
    ids=["computing", "blocked"],
)
def test_quitting_ends_a_script_that_is_stuck(debug, stuck):
    with debug(lake(1, last=f"print('stuck')\n{stuck}")) as terminal:
        see(terminal, "", "step 0 ", "7 e", r"stuck(?s:.*)Esc cancels")


def test_input_is_asked_for_even_before_the_first_step(debug):
    more = "import sys; print('More? '); sys.stdin.readline()"
    script = "count = int(input('How many? '))" + lake("count", after=more)
    with debug(script, "--run", "--speed", "max") as terminal:
        see(terminal, "", r"asks(?s:.*)How many\?", "1 enter", r"More\?", "enter", "ended, after 6 steps")


@pytest.mark.parametrize(
    ("script", "turns"),
    [
        (CORRIDOR, ("", "o----T", "e n n", "-o---T", "t", "A test needs an environment")),
        (GROWING, ("", "step 0", "5 n n s s s s s 5 c", "ended, after 9 steps", "g 1 enter", r"step 1\s")),
        (TWO_TABLES, ("", "step 0 ", "g 9 9 enter", "table Q1")),
        (CLIFF + lake(), ("", "step 0 ", "3 e e", r"2 +1 +6 +goal(?s:.*)1 +-13 +13 +the end")),
        (lake(1) + CLIFF, ("", "step 0 ", "e n", "step 7 ", "S", r"FrozenLake .* step 6 ", "s", "step 7 ")),
        (lake().replace("gymnasium as gym", "gym"), ("", "Gymnasium")),
    ],
    ids=[
        "corridor",
        "growing",
        "two tables",
        "two worlds",
        "phases between worlds",
        "old gym",
    ],
)
def test_other_kinds_of_script(debug, script, turns):
    with debug(script) as terminal:
        see(terminal, *turns)


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        (Path("nowhere.py"), (), "Cannot read the script nowhere.py"),
        ("for x in", (), "SyntaxError"),
        ("import no_such_package", (), "needs no_such_package"),
        ("print('hello')", (), "No update of a table"),
        (lake(), ("--break", "rewrad > 0"), "Did you mean 'reward'"),
    ],
)
def test_what_cannot_start_gets_one_plain_message(debug, script, options, message):
    with debug(script, *options, size=(300, 24)) as terminal:
        assert terminal.wait() == 2
        assert terminal.text.startswith("qtui: ")
        assert message in terminal.text
        assert "Traceback" not in terminal.text
