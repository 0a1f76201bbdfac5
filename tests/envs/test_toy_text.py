"""Gymnasium's own worlds, checked against Gymnasium."""

import gymnasium
import numpy as np
import pytest

from qtui.envs.catalog import open_world
from qtui.envs.maps.building import map_world
from qtui.envs.maps.reading import parse_map
from qtui.envs.world import Event, Marker

from support.world_values import chances, outcomes

GRIDS = [
    ("FrozenLake-v1", {}),
    ("FrozenLake-v1", {"is_slippery": False}),
    ("FrozenLake-v1", {"success_rate": 0.8, "reward_schedule": (10, -5, -1), "max_episode_steps": 7}),
    ("FrozenLake-v1", {"success_rate": 0}),
    ("FrozenLake-v1", {"desc": ["HSFSG"]}),
    ("FrozenLake-v1", {"desc": ["SF", "FG"], "map_name": "8x8"}),
    ("FrozenLake8x8-v1", {}),
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
]
TAXIS = [("Taxi-v4", {}), ("Taxi-v4", {"is_rainy": True})]


def reached(env):
    states = np.flatnonzero(env.initial_state_distrib).tolist()
    for state in states:
        for listed in env.P[state].values():
            states += {after for chance, after, _, ends in listed if chance and not ends} - set(states)
    return states


@pytest.mark.parametrize(("env_id", "options"), GRIDS + TAXIS)
def test_the_table_agrees_with_step(env_id, options):
    world, env = open_world(env_id, options), gymnasium.make(env_id, **options)
    assert world.time_limit == (env.spec.max_episode_steps or 500)
    state, _ = env.reset(seed=0)
    for action in np.random.default_rng(0).integers(env.action_space.n, size=2000):
        after, reward, terminated, truncated, _ = env.step(action)
        assert (after, reward, terminated) in outcomes(world, state, action)
        state = env.reset()[0] if terminated or truncated else after


@pytest.mark.parametrize(("env_id", "options"), GRIDS + TAXIS)
def test_the_world_and_its_map_have_gymnasiums_chances_from_every_reachable_state(env_id, options):
    world, env = open_world(env_id, options), gymnasium.make(env_id, **options).unwrapped
    drawn = [] if "Taxi" in env_id else [map_world(parse_map(world.map_text))]
    for each in world, *drawn:
        assert (each.actions, each.time_limit) == (world.actions, world.time_limit)
        assert each.model.start == pytest.approx(env.initial_state_distrib)
        for state in reached(env):
            for action, listed in env.P[state].items():
                assert outcomes(each, state, action) == pytest.approx(chances(listed), abs=1e-15)


@pytest.mark.parametrize(("env_id", "options"), GRIDS + TAXIS)
def test_the_agent_goes_where_moved_says_or_stays(env_id, options):
    world = open_world(env_id, options)
    model, places = world.model, world.layout.places[:, 1:]
    for outcome in zip(*np.nonzero((model.probability > 0) & (model.event != Event.CLIFF)), strict=True):
        went = tuple(places[model.next_state[outcome]] - places[outcome[0]])
        assert went in ((0, 0), world.actions[model.moved[outcome]].move)


def test_deterministic_worlds_have_one_outcome():
    for name, options in ("frozenlake", {"success_rate": 1}), ("cliffwalking", {}), ("taxi", {}):
        model = open_world(name, options).model
        assert (model.probability.shape[2], model.stochastic) == (1, False)


def test_events():
    lake = open_world("frozenlake", {"is_slippery": False}).model.event[..., 0]
    assert (lake[14, 2], lake[1, 1], lake[0, 0]) == (Event.GOAL, Event.HOLE, Event.NOTHING)
    cliff = open_world("cliffwalking").model.event[..., 0]
    assert np.argwhere(cliff == Event.CLIFF).tolist() == [*([state, 2] for state in range(25, 35)), [36, 1]]
    assert np.argwhere(cliff == Event.GOAL).tolist() == [[35, 2]]
    assert (open_world("taxi").model.event == Event.GOAL).sum() == 4


def test_taxi_is_drawn_with_its_walls_passenger_and_destination():
    world, env = open_world("taxi"), gymnasium.make("Taxi-v4").unwrapped
    layout = world.layout
    assert layout.fences == {(0, 1), (1, 1), (3, 0), (4, 0), (3, 2), (4, 2)}
    waiting, aboard = env.encode(2, 3, 0, 3), env.encode(2, 3, 4, 1)
    layer, row, column = layout.places[waiting]
    assert (row, column, world.place(waiting)) == (2, 3, "2,3 R→B")
    assert layout.markers[layer] == (Marker(0, 0, "P"), Marker(4, 3, "D"))
    assert layout.captions[layer] == "P at R, D at B"
    assert layout.markers[layout.places[aboard][0]] == (Marker(0, 4, "D"),)
    assert np.flatnonzero(world.acts).tolist() == sorted(reached(env))


def test_a_fickle_passenger_is_stepped_and_rendered_as_plain_text():
    world = open_world("taxi", {"fickle_passenger": True})
    assert world.model is None
    assert "fickle" in world.notes[0]
    env = world.live()
    env.reset(seed=0)
    assert env.render().splitlines()[:2] == ["+---------+", "|R: | : :G|"]
    assert not any(env.step(0)[3] for _ in range(201)), "the run applies the time limit, so it can be changed"
