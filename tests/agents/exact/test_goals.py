import numpy as np
import pytest

from qtui.agents.exact.goals import best_success_rate, has_goal, shortest_path
from qtui.envs.catalog import open_world

from support.tiny_worlds import GOAL, HOLE, grid_world, tiny_world


@pytest.mark.parametrize(
    ("name", "limit", "rate"),
    [
        ("frozenlake", 100, 0.7442),
        ("frozenlake", 0, 14 / 17),
        ("frozenlake", 10**15, 14 / 17),
        ("frozenlake8x8", 200, 0.9132),
        ("cliffwalking", 12, 0),
        ("cliffwalking", 13, 1),
        ("cliffwalking", 0, 1),
    ],
)
def test_best_success_rates(name, limit, rate):
    assert best_success_rate(open_world(name), limit) == pytest.approx(rate, abs=5e-5)


def test_the_best_agent_gambles_only_when_time_runs_out():
    world = tiny_world([[(0.5, GOAL, 1), (0.5, HOLE, 0)], (1, 0)], [(GOAL, 1)])
    assert [best_success_rate(world, limit) for limit in (1, 2)] == [0.5, 1]


def test_a_large_map_with_a_tight_limit_matches_backward_induction():
    world = grid_world(["S" + "F" * 99, *["F" * 100] * 98, "F" * 99 + "G"], slip=0.3)
    model, chances = world.model, np.zeros(10_000)
    for _ in range(280):
        chances = (model.probability * np.where(model.ends, 1, chances[model.next_state])).sum(2).max(1)
    assert 0.1 < chances[0] < 0.9
    assert best_success_rate(world, 280) == pytest.approx(chances[0], rel=1e-12)


@pytest.mark.parametrize(
    ("name", "steps"), [("corridor", 5), ("frozenlake", 6), ("cliffwalking", 13), ("windy", 15), ("maze", 14)]
)
def test_shortest_paths(name, steps):
    assert shortest_path(open_world(name)) == steps


def test_several_starts():
    world = grid_world(["SFFGFS"])
    assert (shortest_path(world), best_success_rate(world, 2)) == (2, 0.5)


@pytest.mark.parametrize("slip", [0, 0.5])
def test_a_goal_behind_a_wall(slip):
    world = grid_world(["SF#G", "FF##"], slip=slip)
    assert (has_goal(world), shortest_path(world), best_success_rate(world, 0)) == (True, None, 0)


def test_a_world_with_no_goal():
    world = grid_world(["SFH"])
    assert (has_goal(world), shortest_path(world), best_success_rate(world, 9)) == (False, None, None)
