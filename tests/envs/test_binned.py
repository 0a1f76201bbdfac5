"""Continuous observations, cut into bins."""

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from qtui.agents import start, train
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.saving.tables import load_table
from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError


class Tank(gymnasium.Env):
    """Its level goes up or down by 1, and is seen as a column of two numbers, one of them unbounded."""

    observation_space = Box(np.array([[0.0], [-np.inf]]), np.array([[4.0], [np.inf]]), dtype=float)
    action_space = Discrete(2, start=1)

    def __init__(self, leak=0.0):
        self.leak = leak

    def reset(self, *, seed=None, options=None):
        self.level = 1.5
        return np.array([[self.level], [0.0]]), {}

    def step(self, action):
        self.level += 2 * action - 3 - self.leak
        return (
            np.array([[self.level], [2 * action - 3]]),
            float(self.level > 4),
            not 0 < self.level < 4,
            False,
            {},
        )


class OwnBins(gymnasium.Env):
    action_space = Discrete(2)

    def __init__(self, bins=2):
        self.observation_space = Discrete(bins)

    def reset(self, *, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return 1, 0.0, True, False, {}


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    for kind in Tank, OwnBins:
        name = f"{kind.__name__}-v0"
        monkeypatch.setitem(gymnasium.registry, name, gymnasium.envs.registration.EnvSpec(name, kind))


@pytest.mark.parametrize(
    ("name", "env_id", "options", "shape"),
    [
        ("mountaincar", "MountainCar-v0", {}, (400, 3)),
        ("cartpole", "CartPole-v1", {"bins": [1, 2, 6, 12], "bounds": [[], [], [-0.1, 0.1], []]}, (144, 2)),
        ("Acrobot-v1", "Acrobot-v1", {"bins": 3}, (729, 3)),
        ("Pendulum-v1", "Pendulum-v1", {"bins": [5, 6, 7], "action_levels": 5}, (210, 5)),
        ("MountainCarContinuous-v0", "MountainCarContinuous-v0", {"bins": 9}, (81, 3)),
    ],
)
def test_states_are_the_bins_of_gymnasiums_observations(name, env_id, options, shape):
    world, theirs = open_world(name, options), gymnasium.make(env_id)
    assert world.shape == shape
    ours, space = world.live(), theirs.action_space
    _, low, high, counts = map(np.array, zip(*world.bins.dimensions, strict=True))
    ours.reset(seed=1), theirs.reset(seed=1)
    for action in np.random.default_rng(0).integers(shape[1], size=150).tolist():
        level = (
            action if isinstance(space, Discrete) else np.linspace(space.low, space.high, shape[1])[action]
        )
        (state, *rest), (seen, *expected) = ours.step(action), theirs.step(level)
        place = np.clip((seen - low) / (high - low) * counts, 0, counts - 1).astype(int)
        assert (world.place(state), rest[:2]) == (",".join(map(str, place)), expected[:2])
        if rest[1]:
            ours.reset(), theirs.reset()


@pytest.mark.parametrize("source", ["Tank-v0", Tank()], ids=["by id", "as an object"])
def test_an_environment_of_ones_own_is_learned(source):
    run = train(source, options={"bins": [4, 1]}, episodes=60)
    assert (run.q[1:].argmax(axis=1).tolist(), run.q[3, 1]) == ([1, 1, 1], pytest.approx(1, abs=0.01))


def test_an_environment_that_takes_bins_itself_gets_them():
    world = open_world("OwnBins-v0", {"bins": 7})
    assert (world.shape, world.bins) == ((7, 2), None)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("Tank-v0", {}, "--set bins=10"),
        ("Tank-v0", {"bins": 4}, r"x1 runs from -inf to inf.*bounds=\[\[\],\[-3,3\]\]"),
        ("Tank-v0", {"bins": [4, 1], "leak": float("nan")}, "has no bin"),
        ("mountaincar", {"bins": [4]}, r"each dimension \(position, velocity\): 2, not 1"),
        ("mountaincar", {"bins": 0}, "bins must be a whole number from 1"),
        ("mountaincar", {"bins": 1000}, "1000 × 1000 bins are more than"),
        ("mountaincar", {"bounds": [[1, 0], []]}, "position must be .* low below high"),
        ("cartpole", {"bounds": [[]] * 5}, "4, not 5"),
        ("mountaincar", {"axes": [1, 1]}, "two different dimensions"),
        ("mountaincar", {"action_levels": 5}, "is for continuous actions"),
        ("OwnBins-v0", {"bounds": []}, "bounds"),
    ],
)
def test_refusals(name, options, cause):
    with pytest.raises(InputError, match=cause):
        open_world(name, options)


def test_a_built_in_one_reopens_without_being_named_and_no_other_does(tmp_path):
    path, run = tmp_path / "run.qtui", train("mountaincar", options={"bins": [6, 8]}, steps=50)
    save_run(run, path)
    assert (open_run(path).q.tolist(), open_run(path).world.bins) == (run.q.tolist(), run.world.bins)
    save_run(start(gymnasium.make("MountainCar-v0"), options={"bins": 5}), path)
    with pytest.raises(InputError, match="name the world yourself"):
        open_run(path)


def test_a_table_with_an_axis_for_each_dimension_loads(tmp_path):
    world, table = open_world("mountaincar", {"bins": [4, 5]}), np.arange(60.0).reshape(4, 5, 3)
    np.save(tmp_path / "q.npy", table)
    assert load_table(tmp_path / "q.npy", world)[world.state_names.index("2,3")].tolist() == [39, 40, 41]
