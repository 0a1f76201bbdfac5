import os
import signal
from pathlib import Path

import numpy as np
import pytest

from qtui.agents import train
from qtui.agents.run.duel import Duel
from qtui.agents.saving.run_file import open_run, save_run
from qtui.envs.catalog import BUILT_IN
from qtui.envs.errors import InputError

from support.command_line import caller, launch
from support.platforms import needs_unix


@pytest.fixture
def qtui(capsys, monkeypatch, tmp_path):
    return caller(capsys, monkeypatch, tmp_path)


EXACT = "train corridor --set length=3 --alpha 1 --gamma 0.5 --epsilon 1 --episodes 40"


def test_it_prints_the_table_the_arrows_and_the_test(qtui):
    status, out, err = qtui(EXACT)
    assert (status, err) == (0, "")
    assert out.splitlines()[:2] == ["Corridor · Q-learning", "α 1 · γ 0.5 · ε 1 · seed 0"]
    assert out.splitlines()[4:] == [
        "s  cell        ←        →",
        "0  0,0    0.2500   0.5000  →",
        "1  0,1    0.2500   1.0000  →",
        "2  0,2      goal",
        "",
        "S→   →   G",
        "",
        "Test: reached the goal in 2 steps, return 1. Best possible: 2 steps; return 1.",
    ]


def test_json_and_csv(qtui):
    result = qtui(EXACT, "--json", "--csv", "q.csv").json
    assert (result["episodes"], result["actions"]) == (40, ["left", "right"])
    assert result["q"] == [[0.25, 0.5], [0.25, 1], [0, 0]]
    assert (result["test"]["mean_steps"], result["breakpoint"]) == (2, None)
    assert Path("q.csv").read_text().splitlines()[:2] == ["state,place,left,right", '0,"(0,0)",0.25,0.5']
    assert qtui("train corridor --set length=3 --load-q q.csv --steps 0 --json").json["q"] == result["q"]


def test_json_has_null_for_an_action_that_does_not_exist(qtui):
    assert qtui("train maximization-bias --steps 0 --json").json["q"][0] == [0, 0, *[None] * 8]


def test_counts(qtui):
    assert qtui("train --json").json["episodes"] == 30
    result = qtui("train cliffwalking --steps 0.3k --seed 4 --json").json
    assert (result["steps"], result["q"]) == (300, train("cliffwalking", steps=300, seed=4).q.tolist())


@pytest.mark.parametrize("world", BUILT_IN)
def test_each_world_fits_80_columns(qtui, world):
    status, out, _ = qtui(f"train {world} --steps 50")
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80
    assert len(out.splitlines()) < 100
    assert "Test: " in out


def test_an_untouched_table_shows_no_arrows(qtui):
    assert "S·   ·   ·   ·   ·   G" in qtui("train --steps 0").out


def test_a_huge_map_is_abridged(qtui):
    Path("wide.txt").write_text("S" + "F" * 150 + "G")
    out = qtui("train wide.txt --steps 20").out
    assert "20 of 152 states" in out
    assert "too large to print" in out


def test_a_breakpoint_prints_its_update(qtui):
    status, out, _ = qtui("train --alpha 0.5 --break terminated")
    assert status == 0
    assert "in episode 1: terminated" in out
    assert out.splitlines()[-1] == "  update   Q(s,→) = 0 + 0.5 × (1 - 0) = 0.5"
    result = qtui("train --json --break", "step == 7").json
    assert (result["steps"], result["breakpoint"]["conditions"]) == (7, ["step == 7"])


def test_resuming_equals_an_unbroken_run(qtui):
    qtui("train windy --algorithm sarsa-lambda --steps 120 --save run.qtui")
    qtui("train --resume run.qtui --steps 50 --save run.qtui")
    resumed = qtui("train --resume run.qtui --steps 30 --json").json
    assert (resumed["steps"], resumed["q"]) == (
        200,
        train("windy", algorithm="sarsa-lambda", steps=200).q.tolist(),
    )


def test_settings_given_on_resuming_apply_from_there(qtui):
    before = qtui("train cliffwalking --steps 50 --save run.qtui --json").json
    after = qtui("train --resume run.qtui --steps 50 --alpha 0 --json").json
    assert (after["steps"], after["q"]) == (100, before["q"])


def test_saved_breakpoints_hold_unless_switched_off(qtui):
    qtui("train --break terminated --save run.qtui")
    assert qtui("train --resume run.qtui --episodes 5 --json").json["episodes"] == 2
    assert (
        qtui("train --resume run.qtui --episodes 5 --no-break --save run.qtui --json").json["episodes"] == 6
    )
    assert open_run(Path("run.qtui")).breakpoints == (("terminated", True, 1),)


def test_of_two_runs_side_by_side_the_first_goes_on(qtui):
    save_run(Duel.split(train(steps=5)), Path("two.qtui"))
    result = qtui("train --resume two.qtui --steps 5 --json")
    assert "Only the first, Q-learning, goes on" in result.err
    assert result.json["q"] == train(steps=10).q.tolist()


def test_a_live_world_must_be_named_again(qtui):
    assert qtui("train Acrobot-v1 --set bins=2 --steps 5 --save run.qtui").status == 0
    assert "name the world yourself: Acrobot-v1 --set bins=2" in qtui("train --resume run.qtui").refusal
    assert qtui("train Acrobot-v1 --set bins=2 --resume run.qtui --steps 5 --json").json["steps"] == 10


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--alpha nan", "alpha must be a number from 0 to 1"),
        ("--episodes -1", "episodes must be a whole number"),
        ("--episodes 1 --steps 1", "not both"),
        ("clifwalking", "Did you mean 'cliffwalking'"),
        ("--break rewad<0", "Did you mean 'reward'"),
        ("--steps 1e15 --save gone/run.qtui", "there is no folder gone"),
        ("--steps 1e15 --csv .", "it is a folder"),
        ("--save same --csv ./same", "--csv would write over the saved run"),
        ("--resume run.qtui --csv run.qtui", "run.qtui exists, and is not a table"),
        ("map.txt --csv map.txt", "map.txt exists, and is not a table"),
        ("--resume run.qtui --seed 5", "began with seed 0"),
        ("--resume run.qtui --preset treasure", "--preset starts a new run"),
        ("--resume run.qtui --set length=9", "--set starts a new run"),
        ("--resume gone.qtui", "no such file"),
        ("--resume ~no-such-user/run.qtui", "no such file"),
        ("--load-q ~no-such-user/q.csv", "no such file"),
        ("--csv ~no-such-user/q.csv", "there is no folder"),
        ("~no-such-user/map.txt", "No such file"),
        ("run.qtui", "use --resume run.qtui"),
    ],
)
def test_bad_input_is_refused_before_any_learning(qtui, line, cause):
    save_run(train(steps=1), Path("run.qtui"))
    Path("map.txt").write_text("SFG")
    assert cause in qtui(f"train {line}").refusal


def test_if_saving_fails_the_table_still_comes_out(qtui, monkeypatch):
    def fail(run, path):
        raise InputError("The disk is full.")

    monkeypatch.setattr("qtui.tui.cli.train.save_run", fail)
    status, out, err = qtui(EXACT, "--save", "run.qtui", "--csv", "q.npy")
    assert (status, err) == (2, "qtui: The disk is full.\n")
    assert "S→   →   G" in out
    assert np.load("q.npy")[1, 1] == 1


@needs_unix("a pseudo-terminal")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_sees_progress_and_a_signal_loses_nothing(tmp_path, stop):
    screen, terminal = os.openpty()
    with launch("train --steps 1e15 --save run.qtui", stderr=terminal, cwd=tmp_path) as process:
        try:
            os.close(terminal)
            assert b" steps/s" in os.read(screen, 1000)
            process.send_signal(stop)
            out = process.communicate(timeout=120)[0].decode()
        finally:
            process.kill()
            os.close(screen)
    run = open_run(tmp_path / "run.qtui")
    assert process.returncode == 128 + stop
    assert f" {run.step:,} steps" in out
    np.testing.assert_array_equal(run.q, train(steps=run.step).q)


CHATTY = """
import gymnasium

print("imported")


class Chatty(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        print("stepped")
        return 1, 1.0, True, False, {}


gymnasium.register("Chatty-v0", Chatty)
"""


def test_what_an_environment_prints_does_not_spoil_the_json(qtui):
    Path("chatty_world.py").write_text(CHATTY)
    result = qtui("train chatty_world:Chatty-v0 --episodes 2 --json")
    assert result.json["steps"] == 2
    assert "stepped" in result.err
