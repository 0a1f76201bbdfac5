import json
import subprocess
import sys

import pytest

from qtui.tui.cli.main import main

from support.script_gallery import UPDATE, Script, loop
from support.script_runs import written

RIGHT = Script(loop(episodes=10), "").source()
WRONG = RIGHT.replace("Q[s2].max()", "Q[s2].argmax()")
assert UPDATE in RIGHT


@pytest.fixture
def run(tmp_path, capsys):
    def run(text, *options, arguments=()):
        status = main(["check", *options, str(written(tmp_path, text)), *arguments])
        return status, *capsys.readouterr()

    return run


def in_a_process(folder, text, *options, typed=""):
    command = "import sys; from qtui.tui.cli.main import main; sys.exit(main())"
    arguments = [sys.executable, "-c", command, "check", "--json", *options, written(folder, text)]
    done = subprocess.run(arguments, input=typed, capture_output=True, text=True, timeout=60)
    return done.returncode, json.loads(done.stdout), done.stderr


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        (RIGHT, 0, "Q-learning, α 0.5, γ 0.9"),
        (WRONG, 1, "argmax-as-value, first at step"),
        (WRONG + "1 / 0", 1, "ZeroDivisionError"),
        (RIGHT + "1 / 0", 2, "ZeroDivisionError"),
        ("print('hello')", 2, "No update of a table"),
        ("import not_installed_anywhere", 2, "not_installed_anywhere"),
    ],
    ids=["right", "wrong", "wrong, then a crash", "right, then a crash", "no steps", "a missing package"],
)
def test_exit_status(run, text, status, words):
    result = run(text)
    assert result[0] == status
    assert words in result[1]


def test_json_and_the_scripts_own_options(run):
    status, out, err = run(WRONG + "import sys; print(sys.argv[1:])", "--json", arguments=["--steps", "-h"])
    report = json.loads(out)
    assert (status, err) == (1, "['--steps', '-h']\n")
    assert (report["rule"], report["alpha"], report["gamma"]) == ("q-learning", 0.5, 0.9)
    assert 0 < report["findings"][0]["step"] <= report["judged"] <= report["steps"]
    assert {"kind", "step", "message", "mend", "expected", "actual"} <= report["findings"][0].keys()


def test_the_step_limit(run):
    status, out, _ = run(RIGHT.replace("range(10)", "range(10**9)"), "--json", "--steps", "2500")
    assert (status, json.loads(out)["steps"]) == (0, 2500)


def test_the_scripts_escape_codes_do_not_reach_the_terminal(run):
    assert run(r"print('\x1b[2J')")[2] == "?[2J\n"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--alpha", "7"], "alpha must be"),
        (["--algorithm", "ppo"], "q-learning, sarsa, expected-sarsa"),
        (["--steps", "0"], "--steps"),
        (["--q", "nothing"], "never named a table"),
    ],
)
def test_bad_options(run, options, words):
    status, out, err = run(RIGHT, *options)
    assert (status, out) == (2, "")
    assert words in err


def test_a_script_that_is_blocked_is_stopped(tmp_path):
    stubborn = "import threading\nprint('waiting')\nthreading.Event().wait()"
    status, report, _ = in_a_process(tmp_path, WRONG + stubborn, "--timeout", "3")
    assert (status, report["ending"]) == (1, "stopped")
    assert "--timeout" in report["notes"][0]


def test_a_busy_loop_is_stopped(run):
    status, out, _ = run("while True: pass", "--timeout", "0.2")
    assert (status, "limit of 0.2 seconds" in out) == (2, True)


def test_nothing_but_the_report_reaches_stdout(tmp_path):
    noise = "import os, sys\nos.write(1, b' x '); sys.__stdout__.write(' y '); print(input(), repr(input()))"
    status, report, err = in_a_process(tmp_path, RIGHT + noise, typed="piped\n")
    assert (status, report["verdict"], sorted(err.split())) == (0, "clean", ["''", "piped", "x", "y"])
