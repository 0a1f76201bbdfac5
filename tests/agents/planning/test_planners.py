"""The expected values are the book's, CS188's, or from the separate code below."""

from pathlib import Path

import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.algorithms import PLANNERS
from qtui.envs.errors import InputError

MDPS = Path(__file__).parent


@pytest.mark.parametrize(
    ("sweeps", "row"),
    [
        (1, [0, -1, -1, -1]),
        (2, [0, -1.75, -2, -2]),
        (3, [0, -2.4375, -2.9375, -3]),
        (10, [0, -6.1380, -8.3524, -8.9673]),
        (None, [0, -14, -20, -22]),
    ],
)
def test_the_books_grid_under_the_random_policy(sweeps, row):
    run = train("four-by-four", algorithm="policy-evaluation", sweeps=sweeps)
    assert run.v[:4] == pytest.approx(row, abs=5e-5)


@pytest.mark.parametrize(
    ("sweeps", "row"),
    [
        (2, [0, 0, 0.72, 1]),
        (3, [0, 0.5184, 0.7848, 1]),
        (5, [0.5076, 0.7155, 0.8409, 1]),
        (100, [0.6450, 0.7444, 0.8478, 1]),
    ],
)
def test_cs188s_grid(sweeps, row):
    run = train("cs188-grid", algorithm="value-iteration", sweeps=sweeps)
    assert (run.episodes, run.v[:4]) == (sweeps, pytest.approx(row, abs=5e-5))


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration"])
@pytest.mark.parametrize("in_place", [False, True])
def test_the_optimal_values(algorithm, in_place):
    def values(world, **more):
        run = train(world, algorithm=algorithm, in_place=in_place, **more)
        assert run.frame().sweeps.converged
        return run.v

    bridge = [1, -17.28, -30.4416, -36.5587, -25.776, -10.8, 10]
    assert values("cs188-bridge")[7:14] == pytest.approx(bridge, abs=5e-5)
    assert values("cs188-bridge", options={"slip": 0})[8] == pytest.approx(5.9049)
    assert values(MDPS / "student.toml", gamma=1)[:4] == pytest.approx([6, 6, 8, 10])
    assert values(MDPS / "robot.toml") == pytest.approx([25.4237, 22.8814], abs=5e-5)
    assert values("frozenlake", gamma=0.9)[0] == pytest.approx(0.068891, abs=5e-7)
    assert values("cliffwalking", gamma=0.9)[36] == pytest.approx(-7.458134, abs=5e-7)


def test_the_random_policy_in_other_worlds():
    def values(world, **more):
        return train(world, algorithm="policy-evaluation", **more).v

    student = [-2.3077, -1.3077, 2.6923, 7.3846]
    assert values(MDPS / "student.toml", gamma=1)[:4] == pytest.approx(student, abs=5e-5)
    assert values(MDPS / "robot.toml") == pytest.approx([17.4925, 14.7065], abs=5e-5)
    assert values("random-walk")[1:6] == pytest.approx(np.arange(1, 6) / 6)


@pytest.mark.parametrize("in_place", [False, True])
def test_against_separate_code_on_gymnasiums_table(in_place):
    import gymnasium

    table, v = gymnasium.make("FrozenLake8x8-v1").unwrapped.P, np.zeros(64)
    for _ in range(12):
        read = v if in_place else v.copy()
        for s, actions in table.items():
            v[s] = max(
                sum(p * (r + 0.95 * read[t] * (not end)) for p, t, r, end in a) for a in actions.values()
            )
    run = train("frozenlake8x8", algorithm="value-iteration", gamma=0.95, in_place=in_place, sweeps=12)
    assert run.v == pytest.approx(v, abs=1e-15)


def test_compiled_sweeps_give_the_same_numbers():
    slow = train("four-by-three", algorithm="policy-iteration", gamma=0.5)
    fast = start("four-by-three", algorithm="policy-iteration", gamma=0.5)
    fast.warm_up()
    fast.advance(until_settled=True)
    assert (fast.step, fast.v.tolist()) == (slow.step, slow.v.tolist())


def test_the_greedy_arrows_of_figure_4_1():
    def arrows(sweeps):
        frame = train("four-by-four", algorithm="policy-evaluation", sweeps=sweeps).frame()
        names = [action.name[0] for action in frame.world.actions]
        return ["".join(sorted(np.compress(frame.ranks[s] == 1, names))) for s in range(1, 8)]

    assert arrows(1) == ["l", "dlru", "dlru", "u", "dlru", "dlru", "dlru"]
    assert arrows(3) == arrows(None) == ["l", "l", "dl", "u", "lu", "dl", "d"]


def test_a_backup_is_explained_with_its_numbers():
    run = train("cs188-grid", algorithm="value-iteration", sweeps=2)
    run.advance(steps=3)
    text = run.explain()
    assert "Q(s,→) = 0.8 × (0 + 0.9 × 1) + 0.1 × (0 + 0.9 × 0" in text
    assert "0.72) + 0.1 × (0 + 0.9 × 0) = 0.7848" in text or "0) + 0.1 × (0 + 0.9 × 0.72) = 0.7848" in text
    assert text.endswith(" = 0.7848  was 0.72")
    assert {state for state, _ in run.frame().effects.whole.read} == {2, 3, 6}


def test_an_improvement_lists_its_flips_and_the_last_has_none():
    run = start("corridor", algorithm="policy-iteration")
    run.break_on("flipped")
    run.advance(until_settled=True)
    assert run.explain().endswith("= →  flipped from ← →")
    run.breakpoints = ()
    run.advance(episodes=1)
    assert run.frame().sweeps.flipped.tolist() == [True] * 5 + [False]
    run.advance(until_settled=True)
    status = run.frame().sweeps
    assert (status.converged, status.improvements, status.flips) == (True, 2, 0)


@pytest.mark.parametrize(
    ("algorithm", "more"),
    [
        ("value-iteration", {"options": {"step_reward": 0.1}}),
        ("policy-evaluation", {"policy": np.tile([1, 0, 0, 0], (12, 1))}),
        ("policy-iteration", {"policy": np.tile([1, 0, 0, 0], (12, 1))}),
    ],
)
def test_sweeps_that_do_not_converge_say_so(algorithm, more):
    status = train("four-by-three", algorithm=algorithm, gamma=1, **more).frame().sweeps
    assert not status.converged
    assert status.verdict.startswith("The sweeps do not converge")


def test_a_long_wait_is_not_taken_for_divergence():
    run = train(
        "four-by-three", algorithm="value-iteration", gamma=1, options={"goal_reward": -5, "hole_reward": -5}
    )
    assert run.frame().sweeps.converged
    assert run.episodes > 100


def test_a_value_smaller_than_theta_still_reaches_the_start():
    run = train("corridor", algorithm="value-iteration", gamma=0.001)
    assert run.v[0] == pytest.approx(1e-12, rel=1e-9, abs=0)


def test_v_begins_at_0_where_a_learner_would_be_optimistic():
    assert start("randomlake", options={"size": 10}).v.max() == 1
    assert start("randomlake", options={"size": 10}, algorithm="value-iteration").v.max() == 0
    assert start("corridor", algorithm="value-iteration", initial_q=2).v.tolist() == [2] * 5 + [0]


@pytest.mark.parametrize("algorithm", PLANNERS)
def test_a_planner_needs_a_model(algorithm):
    with pytest.raises(InputError, match="needs a transition table"):
        start("taxi", algorithm=algorithm, options={"fickle_passenger": True})
