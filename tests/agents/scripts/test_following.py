import ast
import json
import subprocess
import sys
import venv
from contextlib import closing
from pathlib import Path

import gymnasium
import psutil
import pytest

from qtui.agents.scripts import Watch, observe, probe
from qtui.agents.scripts.checker.check import check
from qtui.agents.scripts.following.follower import Follower
from qtui.agents.scripts.following.process import python_to_use
from qtui.envs.errors import InputError

from support.script_gallery_rules import ONE_STEP, YardScript, episodes
from support.script_runs import Followed, checked, kinds, written

# Three moves along a line, each paying ten times where it leads.
WALK = """
from collections import defaultdict
def step(s, a):
    return s + 1, 10 * (s + 1)
{setup}
s = 0
for a in (0, 1, 0):
    s2, r = step(s, a)
    {update}
    s = s2
"""
MOVES = [(0, 0, 10, 1, 5), (1, 1, 20, 2, 10), (2, 0, 30, 3, 15)]
NUMPY = "import numpy as np; "
TABLES = [
    ("t = [[0] * 2 for _ in range(4)]", "t[s][a] += 0.5 * (r + max(t[s2]) - t[s][a])"),
    ("t = {}", "t[s, a] = 0.5 * (r + max(t.get((s2, b), 0) for b in (0, 1)))"),
    ("t = defaultdict(dict)", "t[s][a] = 0.5 * (r + max(t[s2].values(), default=0))"),
    ("class A: t = defaultdict(float)", "A.t[s, a] += 0.5 * (r + A.t[s2, a])"),
    ("import store", "store.t[s][a] += 0.5 * (r + max(store.t[s2]))"),
    (NUMPY + "t = np.zeros((4, 2), np.float32)", "t[s][a] += 0.5 * (r + t[s2, :].max() - t[s][a])"),
    (NUMPY + "t = np.zeros((2, 4))", "t[a, s] += 0.5 * (r + t[:, s2].max())"),
    (NUMPY + "t = np.zeros((4, 2))", "t = t.copy(); t[s, a] += 0.5 * (r + t[s2].max())"),
    (
        "import pandas; t = pandas.DataFrame(0.0, range(4), [0, 1])",
        "t.iloc[s, a] += 0.5 * (r + t.loc[s2].max())",
    ),
]


def walk(setup=TABLES[0][0], update=TABLES[0][1]):
    return WALK.format(setup=setup, update=update)


@pytest.mark.parametrize(("setup", "update"), TABLES)
def test_the_table_is_what_gets_the_updates(tmp_path, setup, update):
    written(tmp_path, "t = [[0] * 2 for _ in range(4)]", "store.py")
    assert Followed(tmp_path, walk(setup, update)).moves() == MOVES


TWINS = walk(
    NUMPY + "one, two = np.zeros((2, 4, 2))",
    "one[s, a] += 0.5 * (r + one[s2].max()); two[s, a] += 1.0 * (r + two[s2].max())",
)


def test_tables_that_learn_side_by_side_are_two_runs(tmp_path):
    followed = Followed(tmp_path, TWINS)
    assert followed.moves(run=1) == MOVES
    assert [move[-1] for move in followed.moves(run=2)] == [10, 20, 30]


def test_q_picks_one_table(tmp_path):
    assert [move[-1] for move in Followed(tmp_path, TWINS, q="two").moves()] == [10, 20, 30]


def test_q_may_be_an_expression(tmp_path):
    script = """
        import gymnasium, numpy as np
        env, (one, two) = gymnasium.make("CliffWalking-v1"), np.zeros((2, 48, 4))
        s, _ = env.reset()
        for a in (0, 1, 2):
            s2, r, *_ = env.step(a)
            one[s, a], two[s, a], s = r, 3 * r, s2
    """
    assert Followed(tmp_path, script, q="two - one").moves()[:2] == [(36, 0, -1, 24, -2), (24, 1, -1, 25, -2)]


def test_it_runs_as_python_would(tmp_path):
    for package in ("envs", "agents", "tables", "events"):
        written(tmp_path, f"WHO = 'their {package}'", f"{package}/__init__.py")
    script = """
        import pickle, sys, threading, envs, tables
        class Mine: pass
        pickle.dumps(Mine())
        print(__name__, sys.argv[1:], envs.WHO, tables.WHO, threading.active_count())
    """
    printed = Followed(tmp_path, script, ["--json", "7"]).printed
    assert printed == "__main__ ['--json', '7'] their envs their tables 1\n"


def test_a_crash_keeps_the_steps_and_shows_only_the_scripts_frames(tmp_path):
    followed = Followed(tmp_path, walk() + "t[9][0] += 1.5 * max(t[0])")
    assert followed.ending.message == "The script crashed at train.py:11: IndexError: list index out of range"
    assert (followed.ending.traceback.count("File "), followed.moves()) == (1, MOVES)


@pytest.mark.parametrize(
    ("text", "how", "words"),
    [
        ("import not_installed_anywhere", "crashed", "-m pip install not_installed_anywhere"),
        ("\ndef (", "crashed", "at train.py:2: SyntaxError"),
        ("raise SystemExit(3)", "crashed", "exited with 3"),
        ("raise SystemExit", "finished", ""),
        ("import os; os._exit(0)", "finished", ""),
        ("import os; os.kill(os.getpid(), 9)", "crashed", "ended abruptly"),
        ("s = 0, {}\n{}[s]", "crashed", "Unpack it: s, info = env.reset()"),
    ],
)
def test_endings(tmp_path, text, how, words):
    ending = Followed(tmp_path, text).ending
    assert (ending.how, words in ending.message) == (how, True)


def test_nothing_waits_for_a_person(tmp_path):
    script = """
        import time, gymnasium, matplotlib
        from IPython.display import clear_output
        matplotlib.use("TkAgg")
        env = gymnasium.make("CliffWalking-v1", render_mode="human")
        env.reset(); env.render(); time.sleep(1000); clear_output(wait=True)
        print(matplotlib.get_backend(), repr(input("Go on?")))
    """
    assert Followed(tmp_path, script).printed == "Go on?agg ''\n"


def test_closing_leaves_no_process_behind(tmp_path):
    script = """
        import os, subprocess, sys
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        os.write(2, f"{os.getpid()} {child.pid}\\n".encode())
        sum(range(10**14))
    """
    said = []
    with closing(Follower(written(tmp_path, script), output=lambda text, _: said.append(text))) as follower:
        while not "".join(said).endswith("\n"):
            follower.listen(0.05)
        processes = [psutil.Process(int(pid)) for pid in "".join(said).split()]
        follower.stop()
    _, alive = psutil.wait_procs(processes, 0.5)
    assert follower.ending.how == "stopped"
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def notebook(*cells):
    kinds = ["markdown" if cell.startswith("# ") else "code" for cell in cells]
    listed = [
        {"cell_type": kind, "source": cell.splitlines(True)} for kind, cell in zip(kinds, cells, strict=True)
    ]
    return json.dumps({"cells": listed})


def test_a_notebook_runs_cell_by_cell_and_findings_are_placed_by_cell(tmp_path):
    setup = YardScript("", "").source()
    training = "%%time" + episodes(ONE_STEP.replace("- Q[s][a]", "")).replace("\n\n", "\n", 1)
    magics = "%matplotlib inline\n!pip install gym \\\n  numpy\nx = (7\n% 4)\nif x:\n    !ls\ndisplay(x)"
    text = notebook("# Title", magics, "%%bash\nexit 1", setup, training, "\n1 / 0")
    printed = []
    report, ending, _ = check(written(tmp_path, text, "lab.ipynb"), output=printed.append)
    (finding,) = report.findings
    line = next(number for number, text in enumerate(training.split("\n"), 1) if "+=" in text)
    assert (finding.kind, finding.file, finding.cell, finding.line) == (
        "wrong-formula",
        str(tmp_path / "lab.ipynb"),
        5,
        line,
    )
    assert ("".join(printed), "at lab.ipynb, cell 6, line 2" in ending.message) == ("3\n", True)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("absent.py", {}, "Cannot read the script"),
        ("bad.ipynb", {}, "is not a notebook"),
        ("train.py", {"q": "one["}, "not a Python expression"),
        ("train.py", {"python": "no-such-python"}, "neither a Python nor"),
    ],
)
def test_bad_input(tmp_path, name, options, words):
    written(tmp_path, "[1]", "bad.ipynb"), written(tmp_path, "")
    with pytest.raises(InputError, match=words):
        Follower(tmp_path / name, **options)


def test_the_activated_environment_is_used_and_needs_nothing_installed(tmp_path, monkeypatch):
    venv.create(tmp_path / "course", symlinks=sys.platform != "win32")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "course"))
    python = python_to_use(None)
    assert subprocess.run([python, "-c", "import numpy"], capture_output=True).returncode == 1
    body = "from qtui.agents.scripts import observe" + episodes(ONE_STEP + "\nobserve(Q, s, a, r, s2, done)")
    report, _, used = checked(tmp_path, YardScript(body, "").source())
    assert (report.verdict, kinds(report), used) == ("clean", [], python)
    assert python.startswith(str(tmp_path))


def test_the_probe_needs_only_the_standard_library_of_python_3_9():
    files = sorted(Path(probe.__file__).parent.glob("*.py"))
    trees = [ast.parse(file.read_text(encoding="utf-8"), feature_version=(3, 9)) for file in files]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert "ast" in names
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names


def test_watch_and_observe_do_nothing_outside_qtui():
    def never():
        raise AssertionError

    env = Watch(gymnasium.make("CliffWalking-v1").unwrapped, never)
    observe(never, 0, 0, 0, 0)
    assert (env.reset()[0], env.step(0)[:3], env.nS) == (36, (24, -1, False), 48)


def test_watch_shows_what_a_function_returns(tmp_path):
    script = """
        import gymnasium, numpy as np
        from qtui.agents.scripts import Watch
        weights = np.zeros((48, 4))
        env = Watch(gymnasium.make("CliffWalking-v1"), lambda: 2 * weights)
        s, _ = env.reset()
        for a in (0, 1, 2):
            s2, r, *_ = env.step(a)
            weights[s, a] += 0.5 * r
            s = s2
    """
    assert Followed(tmp_path, script).moves() == [
        (36, 0, -1, 24, -1),
        (24, 1, -1, 25, -1),
        (25, 2, -100, 36, -100),
    ]
