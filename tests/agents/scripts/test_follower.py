import queue
import sys
import threading
import time

import gymnasium
import numpy as np
import pytest

from qtui.agents.scripts import Watch, observe
from qtui.agents.scripts.probe.follower import Follower
from qtui.agents.scripts.probe.recorder import Stop
from qtui.envs.errors import InputError

from support import script_matrix as matrix
from support.script_runs import Followed, written

# On the cliff: up from the start, right, and down over the edge.
THREE_STEPS = """\
import gymnasium, numpy as np
env = gymnasium.make("CliffWalking-v1")
Q = np.zeros((48, 4))
s, _ = env.reset()
for a in (0, 1, 2):
    s2, r, *_ = env.step(a)
    Q[s, a] += 0.5 * r
    s = s2
"""
ENDLESS = THREE_STEPS.replace("for a in (0, 1, 2):", "for a in iter(int, 1):")


@pytest.mark.parametrize("every", [1, 2, None])
def test_each_step_has_its_transition_changes_and_line(tmp_path, every):
    file = str(tmp_path / "train.py")
    assert Followed(tmp_path, THREE_STEPS, every=every).steps == [
        (1, 1, 36, 0, -1, 24, False, False, [(36, 0, 0, -0.5)], file, 6),
        (2, 1, 24, 1, -1, 25, False, False, [(24, 1, 0, -0.5)], file, 6),
        (3, 1, 25, 2, -100, 36, False, False, [(25, 2, 0, -50)], file, 6),
    ]


def test_it_runs_as_python_would(tmp_path):
    written(tmp_path, "WHO = 'their envs'", "envs/__init__.py")
    written(tmp_path, "WHO = 'their agents'", "agents/__init__.py")
    before = sys.argv, sys.path[:], sys.stdout, sys.modules["__main__"], gymnasium.make, time.sleep
    script = """
        import pickle, sys, envs, agents
        class Mine: pass
        pickle.dumps(Mine())
        print(__name__, sys.argv[1:], envs.WHO, agents.WHO)
    """
    followed = Followed(tmp_path, script, ["--json", "7"])
    assert followed.printed == "__main__ ['--json', '7'] their envs their agents\n"
    assert before == (sys.argv, sys.path, sys.stdout, sys.modules["__main__"], gymnasium.make, time.sleep)
    assert "envs" not in sys.modules


@pytest.mark.parametrize(
    "style", ["lazy random table", "default pairs, Sarsa", "argmax, mixed form", "old gym"]
)
def test_results_are_the_same_as_without_qtui(tmp_path, style):
    style = matrix.STYLES[style]
    assert Followed(tmp_path, matrix.source(style, "cliff")).printed == matrix.printed_alone(style, "cliff")


def test_peeling_off_the_time_limit_still_removes_it(tmp_path):
    script = ENDLESS.replace('v1")', 'v1", max_episode_steps=2).env').replace("iter(int, 1)", "[0] * 5")
    steps = Followed(tmp_path, script).steps
    assert [step.truncated for step in steps] == [False] * 5


def test_a_copy_of_the_environment_moves_by_itself(tmp_path):
    script = THREE_STEPS + "import copy\ntwin = copy.deepcopy(env)\nprint(twin.step(0)[0], env.unwrapped.s)"
    followed = Followed(tmp_path, script)
    assert (followed.printed, len(followed.steps)) == ("24 36\n", 3)


def test_a_crash_keeps_the_steps_and_shows_only_the_scripts_frames(tmp_path):
    followed = Followed(tmp_path, THREE_STEPS + "1 / 0")
    assert followed.ending.message == "The script crashed at train.py:9: ZeroDivisionError: division by zero"
    assert followed.ending.traceback.count("File ") == 1
    assert followed.steps[-1].changes == [(25, 2, 0, -50)]


@pytest.mark.parametrize(
    ("text", "how", "words"),
    [
        ("import not_installed_anywhere", "crashed", "-m pip install not_installed_anywhere"),
        ("def (", "crashed", "SyntaxError"),
        ("raise SystemExit(3)", "crashed", "exited with 3"),
        ("raise SystemExit", "finished", ""),
    ],
)
def test_endings(tmp_path, text, how, words):
    ending = Followed(tmp_path, text).ending
    assert ending.how == how
    assert words in ending.message


def test_nothing_waits_for_a_person(tmp_path):
    script = THREE_STEPS.replace('v1")', 'v1", render_mode="human")') + (
        "import time, matplotlib.pyplot as plt\n"
        "env.render(); time.sleep(1000); plt.plot([1]); plt.show(); print(repr(input('Go on?')))"
    )
    followed = Followed(tmp_path, script)
    assert followed.ending.how == "finished"
    assert followed.printed.endswith("Go on?\n''\n")


def test_a_hook_can_pause_the_script_and_end_it(tmp_path):
    seen, orders = queue.Queue(), queue.Queue()

    def hook(steps):
        seen.put((steps.first, follower.world()))
        if orders.get(timeout=30) == "quit":
            raise Stop

    follower = Follower(written(tmp_path, ENDLESS), [], hook)
    follower.every = 1
    thread = threading.Thread(target=lambda: seen.put(follower.run()))
    thread.start()
    for number, order in [(1, "next"), (2, "quit")]:
        first, world = seen.get(timeout=30)
        assert (first, world.shape, follower.recorder.env.unwrapped.s) == (number, (48, 4), 36 - 12 * number)
        orders.put(order)
    assert seen.get(timeout=30).how == "stopped"
    thread.join()


def test_an_error_in_the_hook_is_not_blamed_on_the_script(tmp_path):
    with pytest.raises(ZeroDivisionError):
        Follower(written(tmp_path, THREE_STEPS), [], lambda steps: 1 / 0).run()


def test_a_missing_script_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="Cannot read the script"):
        Follower(tmp_path / "absent.py", [], print)


def test_watch_and_observe_do_nothing_outside_qtui():
    def never():
        raise AssertionError

    env = Watch(gymnasium.make("CliffWalking-v1").unwrapped, never)
    observe(never, 0, 0, 0, 0)
    assert (env.reset()[0], env.step(0)[:3], env.nS) == (36, (24, -1, False), 48)


def test_watch_shows_what_a_function_returns(tmp_path):
    script = THREE_STEPS.replace(
        "s, _ =", "from qtui.agents.scripts import Watch\nenv = Watch(env, lambda: 2 * Q)\ns, _ ="
    )
    assert [step.changes for step in Followed(tmp_path, script).steps] == [
        [(36, 0, 0, -1)],
        [(24, 1, 0, -1)],
        [(25, 2, 0, -100)],
    ]


def test_observe_needs_no_environment(tmp_path):
    script = """
        import pandas as pd
        from qtui.agents.scripts import observe
        for run in range(2):
            q = pd.DataFrame(1.0, ["a", "b"], ["left", "right"])
            q.loc["a", "right"] = 2
            observe(q, "a", "right", 0, "b")
            q.loc["b", "left"] = 3
            observe(q, "b", "left", 5, "terminal", True)
    """
    followed = Followed(tmp_path, script)
    assert [step[1:9] for step in followed.steps] == [
        step
        for episode in (1, 2)
        for step in [
            (episode, 0, 1, 0, 1, False, False, [(0, 1, 1, 2)]),
            (episode, 1, 0, 5, 2, True, False, [(1, 0, 1, 3)]),
        ]
    ]
    world = followed.follower.world()
    assert (world.state_names, world.actions[1].name) == (("a", "b", "terminal"), "right")
    assert np.isnan(followed.batches[-1].after[-1, 2]).all()
