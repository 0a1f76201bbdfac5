import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

from qtui.envs.catalog import BUILT_IN, open_world, parse_option
from qtui.envs.errors import InputError
from qtui.envs.maps.building import map_world
from qtui.envs.maps.reading import parse_map
from qtui.envs.world import Event

from support.world_values import optimal_values, outcomes, start_value

EXAMPLES = sorted(map(str, (Path(__file__).parents[2] / "examples" / "maps").iterdir()))


@pytest.mark.parametrize("name", [*BUILT_IN, *EXAMPLES], ids=lambda name: Path(name).name)
def test_every_world_keeps_the_contract(name):
    world = open_world(name)
    states, actions = world.shape
    assert world.name == name
    assert world.time_limit > 0
    assert len(world.state_names) in (0, states)
    assert (world.model is None) != (world.live is None)
    if layout := world.layout:
        assert sorted(layout.states.ravel()) == list(range(states))
        assert layout.states.shape[1:] == (len(layout.cells), len(layout.cells[0]))
    if world.model is None:
        env = world.live()
        assert world.acts[env.reset(seed=0)]
        return
    model = world.model
    possible = model.probability > 0
    for array in model.next_state, model.reward, model.spread, model.ends, model.event, model.moved:
        assert array.shape == (states, actions, possible.shape[2])
        assert array.flags.c_contiguous
    assert (model.probability >= 0).all()
    assert possible[..., -1].any()
    assert model.probability.sum(axis=2) == pytest.approx(1, abs=1e-15)
    assert model.start.sum() == pytest.approx(1)
    assert world.acts[model.start > 0].all()
    assert world.acts[model.next_state[possible & ~model.ends]].all()
    assert model.ends[~world.acts].all()
    assert not model.reward[~world.acts].any()
    assert ((model.moved >= 0) & (model.moved < actions)).all()
    real = possible & (world.acts[:, None] & world.legal)[..., None]
    assert (np.isin(model.event, [Event.GOAL, Event.HOLE, Event.END]) == model.ends)[real].all()
    assert world.notes == ()
    assert bool(world.map_text) == (name not in ("taxi", "maximization-bias", "blackjack"))
    if world.map_text:
        drawn = map_world(parse_map(world.map_text))
        assert (drawn.actions, drawn.time_limit) == (world.actions, world.time_limit)
        assert drawn.layout.cells == layout.cells
        for field in "next_state", "reward", "ends", "event", "moved", "probability":
            np.testing.assert_allclose(getattr(drawn.model, field), getattr(model, field), atol=1e-15)


@pytest.mark.parametrize(
    ("name", "options", "gamma", "value"),
    [
        ("corridor", {}, 0.9, 0.6561),
        ("corridor", {"length": 3}, 0.9, 0.9),
        ("frozenlake", {}, 0.9, 0.068891),
        ("frozenlake", {}, 0.99, 0.542026),
        ("frozenlake", {}, 1, 0.823529),
        ("frozenlake", {"is_slippery": False}, 0.9, 0.59049),
        ("frozenlake", {"success_rate": 1}, 0.9, 0.59049),
        ("frozenlake", {"desc": ["sf", "hg"], "is_slippery": False}, 0.9, 0.9),
        ("frozenlake8x8", {}, 0.99, 0.414640),
        ("cliffwalking", {}, 1, -13),
        ("cliffwalking", {}, 0.95, -9.733158),
        ("cliffwalking", {}, 0.9, -7.458134),
        ("cliffwalking-slippery", {}, 1, -64.709176),
        ("taxi", {}, 1, 7.93),
        ("taxi", {}, 0.99, 6.327464),
        ("windy", {}, 1, -15),
        ("windy", {"wind": []}, 1, -7),
        ("maze", {}, 0.95, 0.513342),
        ("maximization-bias", {}, 1, 0),
        ("maximization-bias", {"mean": 2}, 0.5, 1),
    ],
)
def test_optimal_value_of_the_start(name, options, gamma, value):
    assert start_value(open_world(name, options), gamma) == pytest.approx(value, abs=1e-6)


@pytest.mark.parametrize(("name", "success"), [("frozenlake", 0.7442), ("frozenlake8x8", 0.9132)])
def test_best_success_within_the_time_limit(name, success):
    world = open_world(name)
    assert start_value(world, 1, horizon=world.time_limit) == pytest.approx(success, abs=5e-5)


def test_four_by_three_has_the_textbook_values():
    values = [0.8516, 0.9078, 0.9578, 0, 0.8016, 0, 0.7003, 0, 0.7453, 0.6953, 0.6514, 0.4279]
    assert optimal_values(open_world("four-by-three"), 1) == pytest.approx(values, abs=5e-5)


def test_windy_follows_the_textbook_formula():
    world = open_world("windy")
    wind = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]
    for state in np.flatnonzero(world.acts):
        row, column = divmod(state, 10)
        for action, (_, (down, right)) in enumerate(world.actions):
            after = min(max(row + down - wind[column], 0), 6) * 10 + min(max(column + right, 0), 9)
            assert outcomes(world, state, action) == {(after, -1, after == 37): 1}


def test_maximization_bias_has_two_actions_in_a_and_many_noisy_ones_in_b():
    world = open_world("maximization-bias", {"actions": 4})
    assert [action.name for action in world.actions_in(0)] == ["left", "right"]
    assert world.legal[:2].sum(axis=1).tolist() == [2, 4]
    assert outcomes(world, 0, 0) == {(1, 0, False): 1}
    assert outcomes(world, 0, 1) == {(2, 0, True): 1}
    assert outcomes(world, 1, 3) == {(2, -0.1, True): 1}
    assert world.model.spread[..., 0].tolist() == [[0] * 4, [1] * 4, [0] * 4]


@pytest.mark.parametrize("seed", range(5))
def test_a_random_lake_is_gymnasiums_and_can_be_solved(seed):
    world = open_world("randomlake", {"size": 12, "seed": seed, "is_slippery": False})
    assert list(world.layout.cells) == generate_random_map(12, seed=seed)
    assert start_value(world, 1) == 1


@pytest.mark.parametrize(
    ("typed", "name", "today"),
    [
        ("FrozenLake-v1", "frozenlake", None),
        ("FROZENLAKE8X8-V1", "frozenlake8x8", None),
        ("CliffWalkingSlippery", "cliffwalking-slippery", None),
        (" Four_by_Three ", "four-by-three", None),
        ("FrozenLake-v0", "frozenlake", "FrozenLake-v1"),
        ("cliffwalking-v0", "cliffwalking", "CliffWalking-v1"),
        ("Taxi-v3", "taxi", "Taxi-v4"),
    ],
)
def test_ids_open_the_built_in_world(typed, name, today):
    world = open_world(typed, trusted=False)
    assert world.name == name
    assert world.notes == ((f"{typed} is retired: this is {today}.",) if today else ())


def test_built_in_ids_are_the_installed_ones():
    assert all(entry.gymnasium_id in gymnasium.registry for entry in BUILT_IN.values() if entry.gymnasium_id)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("frozenlak", {}, "Did you mean 'frozenlake'"),
        ("FrozenLake-v9", {}, "Unknown world"),
        ("zzz", {}, "Choose from: corridor"),
        ("", {}, "Unknown world"),
        ("a:b:c", {}, "not a module's name"),
        ("missing.txt", {}, "Cannot read 'missing.txt'"),
        ("Acrobot-v1", {}, "observations are continuous"),
        ("frozenlake", {"is_slipery": False}, "Did you mean 'is_slippery'"),
        ("frozenlake", {"is_slippery": "no"}, "is_slippery must be true or false, not 'no'"),
        ("frozenlake", {"success_rate": 1.5}, "success_rate must be a number from 0 to 1, not 1.5"),
        ("frozenlake", {"success_rate": float("nan")}, "from 0 to 1, not nan"),
        ("frozenlake", {"reward_schedule": [1, 0]}, "three rewards"),
        ("frozenlake", {"reward_schedule": [1, 0, float("inf")]}, "three rewards"),
        ("frozenlake", {"map_name": "5x5"}, "4x4 or 8x8"),
        ("frozenlake", {"desc": ["SF", "G"]}, "desc: line 2"),
        ("frozenlake", {"desc": ["S#G"]}, "only S, F, H and G"),
        ("frozenlake", {"max_episode_steps": 0}, "from 1 to"),
        ("corridor", {"slip": 16**5000}, "from 0 to 1"),
        ("corridor", {"length": 1}, "from 2 to 256"),
        ("corridor", {"length": True}, "from 2 to 256"),
        ("corridor", {"wind": [1]}, "wind has 1 numbers but the map has 6 columns"),
        ("randomlake", {"size": 257}, "from 2 to 256"),
        ("randomlake", {"p": 0.1}, "from 0.6 to 1"),
    ],
)
def test_bad_input_names_its_cause(name, options, message):
    with pytest.raises(InputError, match=message):
        open_world(name, options)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (EXAMPLES[0], {}, "Only built-in"),
        (Path(EXAMPLES[0]), {}, "Only built-in"),
        ("this:Zen-v0", {}, "Only built-in"),
        ("Acrobot-v1", {}, "Only built-in"),
        ("mountaincar", {"bins": 150}, "at most 20,000 states"),
        ("randomlake", {"size": 33}, "at most 32"),
        ("frozenlake", {"desc": ["S" * 64] * 64}, "at most 1,500 characters"),
    ],
)
def test_guests_get_only_small_built_in_worlds(name, options, message):
    with pytest.raises(InputError, match=message):
        open_world(name, options, trusted=False)
    assert "this" not in sys.modules


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("x=false", False),
        ("x = False", False),
        ("x=12", 12),
        ("x=-0.5", -0.5),
        ("x=.5", 0.5),
        ("x=8x8", "8x8"),
        ("x='12'", "12"),
        ('x=["SF", "FG"]', ["SF", "FG"]),
        ("x=a=b", "a=b"),
        ("x=1#2", "1#2"),
    ],
)
def test_parse_option(text, value):
    name, parsed = parse_option(text)
    assert (name, parsed, type(parsed)) == ("x", value, type(value))


@pytest.mark.parametrize("text", ["size", "=3", "size="])
def test_an_option_needs_a_name_and_a_value(text):
    with pytest.raises(InputError, match="NAME=VALUE"):
        parse_option(text)


def test_the_corridor_and_maps_open_without_importing_gymnasium():
    code = (
        "import sys; from qtui.envs.catalog import open_world; "
        "open_world('corridor'); open_world(sys.argv[1]); print('gymnasium' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", code, EXAMPLES[0]], capture_output=True, text=True)
    assert result.stdout == "False\n", result.stderr
