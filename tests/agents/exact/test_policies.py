import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from qtui.agents.exact.policies import Assessment, assess, policy_value
from qtui.agents.exact.solver import solve
from qtui.envs.catalog import open_world

from support.tiny_worlds import GOAL, HOLE, backed_up, grid_world, random_states, tiny_world, winding


def ties(world):
    return np.where(world.legal, 0.0, np.nan)


def stepped(world, q, limit):
    """Success, return and steps, by pushing chances through the model one step at a time."""
    model, greedy = world.model, q == np.nanmax(q, axis=1, keepdims=True)
    chances = (greedy / greedy.sum(axis=1, keepdims=True))[:, :, None] * model.probability
    possible = chances > 0
    source, chances, going_on = possible.nonzero()[0], chances[possible], ~model.ends[possible]
    counted = np.stack([model.event[possible] == 1, model.reward[possible], np.ones(len(source))])
    where, totals, following = model.start, np.zeros(3), model.next_state[possible]
    for _ in range(limit):
        flow = where[source] * chances
        totals += counted @ flow
        where = np.bincount(following, flow * going_on, len(where))
    return totals


@pytest.mark.parametrize("epsilon", [0, 0.3])
def test_policy_values_match_iterative_evaluation(epsilon):
    for seed in range(40):
        states = random_states(seed)
        world = tiny_world(*states)
        q = ties(world) + np.random.default_rng(seed).integers(2, size=world.shape)
        values = np.zeros(len(states))
        for _ in range(160):
            for state, row in enumerate(backed_up(states, values, 0.8)):
                best = [
                    value for value, own in zip(row, q[state], strict=False) if own == np.nanmax(q[state])
                ]
                values[state] = (1 - epsilon) * sum(best) / len(best) + epsilon * sum(row) / len(row)
        assert policy_value(world, q, 0.8, epsilon) == pytest.approx(values[0], abs=1e-12), seed


@pytest.mark.parametrize(
    ("states", "value"),
    [
        ([[(0, 0)]], 0),
        ([[(1, 5)], [(1, 0)]], 5),
        ([[(0, -1)]], -math.inf),
        ([[(GOAL, 100), (1, 0)], [(1, -1)]], -math.inf),
        ([[(1, -9)], [(1, 1)]], math.inf),
        ([[(1, 3)], [(0, -2)]], math.inf),
        ([[(1, 2)], [(0, -3)]], -math.inf),
        ([[(1, 1)], [(0, -1)]], math.nan),
        ([[(1, 0), (2, 0)], [(1, 1)], [(2, -1)]], math.nan),
        ([[(GOAL, 1)], [(1, -1)]], 1),
    ],
)
def test_undiscounted_loops(states, value):
    world = tiny_world(*states)
    assert policy_value(world, ties(world), 1) == pytest.approx(value, nan_ok=True)


def test_a_policy_that_heads_away_from_the_goal_still_has_an_exact_value():
    world = grid_world(["S" + "F" * 19 + "G"], step_reward=-1, goal_reward=-1)
    q = np.tile([1.0, 0.0], (21, 1))
    right, to_next_cell, total = Fraction(1, 20), 0, 0
    for _ in range(20):
        to_next_cell = (1 + (1 - right) * to_next_cell) / right
        total += to_next_cell
    assert total > 1e25
    assert policy_value(world, q, 1, 0.1) == pytest.approx(-float(total), rel=1e-12)


def test_a_value_too_far_off_to_add_up_is_nan_rather_than_wrong():
    assert math.isnan(policy_value(grid_world(["S" + "F" * 99 + "G"]), np.tile([1.0, 0.0], (101, 1)), 1, 0.1))


def test_random_moves_on_the_lake():
    world = open_world("frozenlake")
    assert assess(world, ties(world), 100).success_rate == pytest.approx(0.0139, abs=5e-5)


def test_the_optimal_policy_can_be_too_slow_for_the_time_limit():
    world = open_world("frozenlake8x8")
    assert assess(world, solve(world, 0.99).q, 200).success_rate == pytest.approx(0.863, abs=5e-4)


@pytest.mark.parametrize(
    ("limit", "success", "steps"), [(12, 0, 12), (13, 1, 13), (10**15, 1, 13), (0, 1, 13)]
)
def test_the_best_path_along_the_cliff(limit, success, steps):
    world = open_world("cliffwalking")
    assert assess(world, solve(world, 1).q, limit) == Assessment(
        False, success, -steps, steps, True, 1 - success
    )


@pytest.mark.parametrize(("limit", "total"), [(7, 6), (10**15 + 1, 5 * 10**14 + 3), (0, math.inf)])
def test_a_loop_in_a_world_with_no_goal(limit, total):
    world = tiny_world([(1, 3)], [(0, -2)])
    assert assess(world, ties(world), limit) == Assessment(
        True, None, total, limit or math.inf, True, 1 if limit else 0
    )


def test_a_policy_loops_if_only_some_episodes_do():
    world = tiny_world([[(0.75, GOAL, 1), (0.25, 1, 0)]], [(1, 0)])
    assert assess(world, ties(world), 9) == Assessment(True, 0.75, 0.75, 3, False, 0.25)


def test_rounding_does_not_build_up_over_a_huge_limit():
    world = tiny_world([[(0.1, 0, -1), (0.9, 1, -1)]], [[(1 / 3, 0, -1), (2 / 3, 1, -1)]])
    assert assess(world, ties(world), 10**15).mean_steps == pytest.approx(1e15, rel=1e-13)


def test_what_counts_as_one_path():
    def certain(*states, start=(0,)):
        world = tiny_world(*states, start=start)
        return assess(world, ties(world), 10).certain

    assert certain([[(0.5, GOAL, 1), (0.5, GOAL, 1)]], [(0, 0), (HOLE, 0)])
    assert not certain([[(0.5, GOAL, 1), (0.5, GOAL, 2)]])
    assert not certain([(GOAL, 1), (HOLE, 0)])
    assert not certain([(GOAL, 1)], [(GOAL, 1)], start=(0, 1))


def test_random_worlds_match_stepping():
    for seed in range(60):
        world = tiny_world(*random_states(seed))
        q = ties(world) + np.random.default_rng(seed).integers(2, size=world.shape)
        _, success, *rest = assess(world, q, seed + 1)
        assert [success or 0, *rest[:2]] == pytest.approx(stepped(world, q, seed + 1), abs=1e-11), seed


@pytest.mark.parametrize("limit", [100, 2049, 2100, 9000])
@pytest.mark.parametrize("table", ["ties", "one trap", "random"])
def test_a_large_map_matches_stepping(table, limit):
    world = grid_world(["S" + "F" * 39, *["F" * 40] * 38, "C" + "F" * 38 + "G"], slip=0.2, step_reward=-1)
    q = np.random.default_rng(0).random(world.shape) if table == "random" else ties(world)
    q[38:40, 2:] += 1
    if table == "one trap":
        q[[38, 39, 78, 79]] = np.eye(4)[[2, 3, 2, 3]]
    assert assess(world, q, limit)[1:4] == pytest.approx(stepped(world, q, limit), rel=1e-9, abs=1e-10)


def test_a_long_slippery_walk_that_ends_near_the_limit():
    rows = [*winding(250)[:30], "G" + "F" * 249]
    world = grid_world(rows, slip=0.5, step_reward=-1)
    q = solve(world, 1).q
    expected = stepped(world, q, 8100)
    assert 0.01 < expected[0] < 0.99
    assert assess(world, q, 8100)[1:4] == pytest.approx(expected, rel=1e-8)


def test_a_random_walk_with_a_huge_limit():
    # From the wall, a walk takes n(n + 1) steps to get n cells away.
    world = grid_world(["S" + "F" * 249 + "G"])
    assert assess(world, ties(world), 10**15)[1:4] == pytest.approx((1, 1, 250 * 251), rel=1e-9)


@pytest.mark.parametrize("limit", [10**6, 10**10, 10**15])
def test_a_walk_between_a_goal_and_a_trap(limit):
    # Gambler's ruin on the columns: a start 10 from the trap and 30 from the goal wins 1 time in 4.
    rows = ["F" * 40 + "G"] * 39 + ["F" * 10 + "S" + "F" * 29 + "G"]
    world = grid_world(rows, step_reward=-1, goal_reward=-1)
    q = ties(world)
    q[::41] = [1, 0, 0, 0]
    # On average a win takes (40² − 10²) / 3 sideways moves, and half of all moves are sideways.
    steps = 0.25 * 2 * 500 + 0.75 * limit
    assert assess(world, q, limit)[:4] == pytest.approx((True, 0.25, -steps, steps), rel=1e-9)


def test_a_table_that_has_blown_up_is_still_judged():
    world = tiny_world([(HOLE, -1), (GOAL, 1)])
    assert policy_value(world, np.array([[np.nan, -5], [0, 0]]), 1) == 1
    assert policy_value(world, np.full((2, 2), np.nan), 1) == 0


def test_small_worlds_are_judged_without_scipy():
    script = """
import sys, numpy
from qtui.agents.exact import arrows, policies
from qtui.envs.catalog import open_world
world = open_world("maze")
policies.policy_value(world, numpy.zeros(world.shape), 1)
policies.assess(world, numpy.zeros(world.shape), 500)
print("scipy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
