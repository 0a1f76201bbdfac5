"""Whether an environment's wrappers make it differ from its transition table."""

from collections.abc import Iterator
from typing import Any

import gymnasium
from gymnasium import wrappers
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from qtui.envs.adapters.table import UnusableTable
from qtui.envs.adapters.world_env import WorldEnv

_ONLY_WATCH = {
    gymnasium.Wrapper,
    wrappers.HumanRendering,
    wrappers.OrderEnforcing,
    wrappers.PassiveEnvChecker,
    wrappers.RecordEpisodeStatistics,
    wrappers.RecordVideo,
    wrappers.RenderCollection,
    wrappers.TimeLimit,
}
_MADE_TO_CHANGE = gymnasium.RewardWrapper, wrappers.Autoreset, wrappers.NormalizeReward
_STEP_BY_TABLE = {FrozenLakeEnv, CliffWalkingEnv, TaxiEnv, WorldEnv}


def wrappers_to_check(env: Any, may_step: bool) -> list[str]:
    """The names of those that may only watch, which sampling has to show. Any other is a `UnusableTable`."""
    unknown = [wrapper for wrapper in _layers(env) if not _stepped_by(wrapper) <= _ONLY_WATCH]
    for wrapper in unknown:
        if not may_step or isinstance(wrapper, _MADE_TO_CHANGE) or renumbers(wrapper):
            raise UnusableTable(f"the wrapper {type(wrapper).__name__} may change what P says")
    return [type(wrapper).__name__ for wrapper in unknown]


def follows_table(inner: Any) -> bool:
    """Whether its `step` and `reset` are ones known to do nothing but sample the table."""
    return _stepped_by(inner) <= _STEP_BY_TABLE


def renumbers(env: Any) -> bool:
    """Whether states or actions may mean something else outside the wrappers than inside."""
    inner = env.unwrapped
    return any(
        isinstance(wrapper, gymnasium.ObservationWrapper | gymnasium.ActionWrapper)
        or (wrapper.observation_space, wrapper.action_space) != (inner.observation_space, inner.action_space)
        for wrapper in _layers(env)
    )


def time_limits(env: Any) -> list[int]:
    limits = [layer._max_episode_steps for layer in _layers(env) if isinstance(layer, wrappers.TimeLimit)]
    return limits + ([env.unwrapped.world.time_limit] if isinstance(env.unwrapped, WorldEnv) else [])


def _layers(env: Any) -> Iterator[Any]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def _stepped_by(layer: Any) -> set[type]:
    """The classes that supply its `step` and its `reset`."""
    return {next(kind for kind in type(layer).__mro__ if name in vars(kind)) for name in ("step", "reset")}
