import gc
import itertools
import math
import weakref
from dataclasses import replace

import numpy as np
import pytest

from qtui.agents.exact.solver import Diverges, solve
from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError

from support.tiny_worlds import GOAL, HOLE, grid_world, random_states, tiny_world, value_iteration, winding


@pytest.mark.parametrize(
    ("name", "options", "gamma", "value"),
    [
        ("corridor", {}, 0.9, 0.6561),
        ("frozenlake", {}, 0.9, 0.068891),
        ("frozenlake", {}, 0.99, 0.542026),
        ("frozenlake", {}, 1, 0.823529),
        ("frozenlake", {"is_slippery": False}, 0.9, 0.59049),
        ("frozenlake8x8", {}, 0.99, 0.414640),
        ("cliffwalking", {}, 1, -13),
        ("cliffwalking", {}, 0.95, -9.733158),
        ("cliffwalking", {}, 0.9, -7.458134),
        ("cliffwalking", {}, 0, -1),
        ("cliffwalking-slippery", {}, 1, -64.709176),
        ("taxi", {}, 1, 7.93),
        ("taxi", {}, 0.99, 6.327464),
        ("windy", {}, 1, -15),
        ("maze", {}, 0.95, 0.513342),
        ("maximization-bias", {}, 1, 0),
    ],
)
def test_known_start_values(name, options, gamma, value):
    assert solve(open_world(name, options), gamma).start_value == pytest.approx(value, abs=5e-7)


@pytest.mark.parametrize(
    ("rows", "value"), [("SFFF FHFH FFFG", 0.6561), ("S F G", 0.9), ("SFFGFS", (0.81 + 0.9) / 2), ("SF#G", 0)]
)
def test_small_maps(rows, value):
    assert solve(grid_world(rows.split()), 0.9).start_value == pytest.approx(value, abs=1e-15)


def test_corridor_table():
    q = solve(open_world("corridor"), 0.9).q
    assert q[:, 1] == pytest.approx([0.6561, 0.729, 0.81, 0.9, 1, 0], abs=1e-15)


def test_four_by_three_values():
    expected = [0.8516, 0.9078, 0.9578, 0, 0.8016, 0, 0.7003, 0, 0.7453, 0.6953, 0.6514, 0.4279]
    assert solve(open_world("four-by-three"), 1).values == pytest.approx(expected, abs=5e-5)


def test_the_lake_is_won_14_times_in_17_to_the_last_digit():
    assert solve(open_world("frozenlake"), 1).start_value == pytest.approx(14 / 17, rel=5e-16, abs=0)


@pytest.mark.parametrize("gamma", [0, 0.3, 0.9, 0.999999, 1])
@pytest.mark.parametrize(
    ("name", "options"),
    [("frozenlake", {"is_slippery": False}), ("cliffwalking", {}), ("windy", {}), ("maze", {}), ("taxi", {})],
)
def test_deterministic_worlds_match_repeated_updates_bit_for_bit(name, options, gamma):
    world = open_world(name, options)
    model, q = world.model, np.zeros(world.shape)
    for _ in range(100):
        onwards = np.where(model.ends, 0, q.max(axis=1)[model.next_state])
        q = (model.reward + gamma * onwards)[:, :, 0] * world.acts[:, None]
    assert np.array_equal(solve(world, gamma).q, q)


@pytest.mark.parametrize(("gamma", "epsilon"), [(0, 0), (0.5, 0), (0.9, 0), (0.9, 0.2), (0.8, 1)])
def test_random_worlds_match_value_iteration(gamma, epsilon):
    for seed in range(40):
        states = random_states(seed)
        q, values = value_iteration(states, gamma, epsilon)
        solution = solve(tiny_world(*states), gamma, epsilon)
        assert solution.values == pytest.approx([*values, 0], abs=1e-12), seed
        for found, row in zip(solution.q, q, strict=False):
            assert found[: len(row)] == pytest.approx(row, abs=1e-12), seed
            assert np.isnan(found[len(row) :]).all()


def best_of_all_policies(states):
    """By state: the best total over 2²⁰ steps. It is in the thousands only if it grows without bound."""
    count, totals = len(states), []
    for policy in itertools.product(*states):
        step = np.zeros((count + 1, count + 1))
        step[count, count] = 1
        for state, outcomes in enumerate(policy):
            for chance, target, reward in outcomes:
                step[state, count] += chance * reward
                if target not in (GOAL, HOLE):
                    step[state, target] += chance
        totals.append(np.linalg.matrix_power(step, 2**20)[:count, count])
    return np.max(totals, axis=0)


@pytest.mark.parametrize("rewards", [(0, 0, -1), (0, 0, 0, 0, 1), (0, 0, 0, -math.pi, -math.e, 1)])
def test_undiscounted_random_worlds_match_trying_every_policy(rewards):
    verdicts = set()
    for seed in range(150):
        states = random_states(seed, rewards, most=4)
        world, expected = tiny_world(*states, start=range(len(states))), best_of_all_policies(states)
        verdicts.add(finite := bool(np.abs(expected).max() < 1000))
        if finite:
            assert solve(world, 1).values[:-1] == pytest.approx(expected, abs=1e-10), seed
        else:
            with pytest.raises(Diverges):
                solve(world, 1)
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("states", "first_row"),
    [
        pytest.param([[(0, 0), (GOAL, 1)]], [1, 1], id="a free loop beside a goal"),
        pytest.param([[(0, 0), (HOLE, -1)]], [0, -1], id="a free loop beats a bad end"),
        pytest.param([[(1, -2)], [(1, 0)]], [-2], id="a free loop with no exit"),
        pytest.param([[(0, -1), (HOLE, -50)]], [-51, -50], id="a costly loop with an exit"),
        pytest.param([[[(0.75, 0, 1), (0.25, HOLE, 0)]]], [3], id="a paying loop that leaks"),
        pytest.param([[(1, 1), (GOAL, 0)], [(0, -2)]], [-1, 0], id="a mixed loop that loses"),
        pytest.param([[(1, -1), (GOAL, 5)], [(0, 1)]], [5, 5], id="an even loop with a better exit"),
    ],
)
def test_undiscounted_loops_that_converge(states, first_row):
    assert solve(tiny_world(*states), 1).q[0].tolist() == first_row


@pytest.mark.parametrize(
    ("states", "reason"),
    [
        ([[(0, -1)]], "state 0 no policy is sure to end"),
        ([[(1, 0), (GOAL, 1)], [(1, -1)]], "state 1 no policy is sure to end"),
        ([[[(0.5, GOAL, 1), (0.5, 1, 0)]], [(1, -1)]], "state 0 no policy is sure to end"),
        ([[(1, 1)], [(0, -1)]], "no policy is sure to end"),
        ([[(0, 1e-6), (GOAL, 100)]], "a loop that pays"),
        ([[(1, 3), (GOAL, 100)], [(0, -2)]], "a loop that pays"),
        ([[(1, 1), (GOAL, -5)], [(0, -1)]], "never settle"),
    ],
)
def test_undiscounted_loops_that_diverge(states, reason):
    with pytest.raises(Diverges, match=f"{reason}.*γ below 1"):
        solve(tiny_world(*states), 1)


def test_states_out_of_reach_do_not_make_it_diverge():
    solution = solve(tiny_world([(GOAL, 2)], [(1, -1)], [(2, 1), (0, 0)], [(0, -1)], [(4, 1)]), 1)
    assert solution.values.tolist() == [2, -math.inf, math.inf, 1, math.inf, 0]
    assert solution.reachable.tolist() == [True, False, False, False, False, False]


def test_exploring_breaks_out_of_a_paying_loop():
    # It leaves with chance ε/2 = 0.1 a step, so it is paid 9 times on average.
    solution = solve(tiny_world([(0, 1), (GOAL, 0)]), 1, 0.2)
    assert solution.start_value == pytest.approx(9, rel=1e-15)
    assert solution.q[0] == pytest.approx([10, 0], rel=1e-15)


def test_the_best_exploring_policy_keeps_off_the_cliff_edge():
    world, up, right = open_world("cliffwalking"), 0, 1
    assert solve(world, 1).q[25].argmax() == right
    assert solve(world, 1, 0.1).q[25].argmax() == up


def test_a_discount_near_1_loses_no_digits():
    world = tiny_world([[(1 / 3, 0, -1), (2 / 3, 1, -1)]], [[(0.1, 0, -1), (0.9, 1, -1)]])
    assert solve(world, 0.999999).start_value == pytest.approx(-1 / (1 - 0.999999), rel=1e-15)


def test_episodes_too_long_to_add_up_are_refused_rather_than_wrong():
    uphill = [[[(0.9, max(state - 1, 0), 0), (0.1, state + 1, 0)]] for state in range(25)]
    with pytest.raises(InputError, match="lower γ"):
        solve(tiny_world(*uphill, [(GOAL, 1)]), 1)


def test_a_winding_maze_of_the_largest_size():
    steps = 128 * 255 + 127 * 2
    assert solve(grid_world(winding(256), step_reward=-1, goal_reward=-1), 1).start_value == -steps
    assert solve(grid_world(winding(256)), 0.999999).start_value == pytest.approx(0.999999 ** (steps - 1))


def test_a_large_slippery_map_matches_value_iteration_even_where_values_are_tiny():
    world = grid_world(["S" + "F" * 39, *["FFFFFFFH" * 5, "F" * 40, "F" * 40] * 13, "F" * 39 + "G"], slip=0.4)
    model, values = world.model, np.zeros(len(world.acts))
    for _ in range(300):
        q = (model.probability * (model.reward + 0.5 * ~model.ends * values[model.next_state])).sum(axis=2)
        values = q.max(axis=1) * world.acts
    assert 0 < values[0] < 1e-25
    assert solve(world, 0.5).values == pytest.approx(values, rel=1e-12, abs=0)


def test_the_progress_callback_can_cancel():
    def cancel():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(open_world("frozenlake"), 0.9, progress=cancel)


def test_a_world_without_a_model_is_refused():
    with pytest.raises(InputError, match="no transition table"):
        solve(replace(tiny_world([(GOAL, 1)]), model=None), 0.9)


@pytest.mark.parametrize(("gamma", "epsilon"), [(1.1, 0), (math.nan, 0), (0.9, -0.1)])
def test_settings_out_of_range_are_refused(gamma, epsilon):
    with pytest.raises(InputError, match="between 0 and 1"):
        solve(tiny_world([(GOAL, 1)]), gamma, epsilon)


def test_solving_does_not_keep_a_world_alive():
    world = tiny_world([(GOAL, 1)])
    solve(world, 0.9)
    reference = weakref.ref(world)
    del world
    gc.collect()
    assert reference() is None
