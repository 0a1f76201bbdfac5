"""The worlds of the planning and prediction lectures give those lectures' numbers."""

import numpy as np
import pytest

from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError
from qtui.envs.maps.building import map_world
from qtui.envs.maps.reading import parse_map
from qtui.envs.world import Event


def swept(world, sweeps, combine=np.nanmax):
    """V after synchronous sweeps from 0, in the grid's shape."""
    model, values = world.model, np.zeros(world.shape[0])
    for _ in range(sweeps):
        q = (model.probability * (model.reward + world.gamma * values[model.next_state] * ~model.ends)).sum(2)
        values = combine(np.where(world.legal, q, np.nan), axis=1)
    return values.reshape(world.layout.states.shape[1:])


@pytest.mark.parametrize(
    ("sweeps", "top"), [(2, [0, -1.75, -2, -2]), (3, [0, -2.4375, -2.9375, -3]), (500, [0, -14, -20, -22])]
)
def test_four_by_four_under_the_random_policy(sweeps, top):
    assert swept(open_world("four-by-four"), sweeps, np.nanmean)[0] == pytest.approx(top)


@pytest.mark.parametrize(
    ("sweeps", "top"), [(2, [0, 0, 0.72, 1]), (3, [0, 0.5184, 0.7848, 1]), (100, [0.6450, 0.7444, 0.8478, 1])]
)
def test_the_cs188_grid(sweeps, top):
    assert swept(open_world("cs188-grid"), sweeps)[0] == pytest.approx(top, abs=5e-5)


def test_the_bridge():
    bridge = [1, -17.28, -30.4416, -36.5587, -25.776, -10.8, 10]
    assert swept(open_world("cs188-bridge"), 100)[1] == pytest.approx(bridge, abs=5e-5)
    assert swept(open_world("cs188-bridge", {"slip": 0}), 100)[1, 1] == pytest.approx(5.9049)


def test_the_discount_grid_without_slips():
    values = swept(open_world("cs188-discount", {"slip": 0}), 20)
    assert values[3] == pytest.approx([10 * 0.9**steps for steps in (5, 4, 3, 2, 1)])
    assert (values[2, 2], values[4, 0]) == (1, -10)


def test_an_exit_has_one_action_which_pays_and_ends():
    world = map_world(parse_map("SG", {"exit": True, "step_reward": -0.5, "goal_reward": 3}))
    model = world.model
    assert [action.name for action in world.actions_in(1)] == ["exit"]
    assert (model.reward[0, 1, 0], model.ends[0, 1, 0], model.event[0, 1, 0]) == (-0.5, False, Event.NOTHING)
    assert (model.reward[1, 0, 0], model.ends[1, 0, 0], model.event[1, 0, 0]) == (3, True, Event.GOAL)
    assert parse_map(world.map_text).exit


@pytest.mark.parametrize("states", [1, 5, 19])
def test_the_random_walk(states):
    world = open_world("random-walk", {"states": states})
    assert swept(world, 2000, np.nanmean)[0, 1:-1] == pytest.approx(np.arange(1, states + 1) / (states + 1))
    assert world.model.start[(states + 1) // 2] == 1


def test_a_walk_needs_a_middle():
    with pytest.raises(InputError, match="must be odd"):
        open_world("random-walk", {"states": 4})
