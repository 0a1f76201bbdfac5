"""`import gym`, served by Gymnasium: the old calls, and the classes that old scripts derive from."""

from __future__ import annotations

import importlib
import sys
from importlib.abc import Loader
from types import ModuleType
from typing import Any

from .gyms import expects_four_values

_SIZES = {"nS": "observation_space", "nA": "action_space"}


class OpenWrapper:
    """A wrapper as Gym had it: every attribute of what it wraps shows through."""

    def __init__(self, env: Any, *_: Any, **__: Any) -> None:
        vars(self)["env"] = env

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "env":
            raise AttributeError(name)
        return getattr(self.env, name)

    def reset(self, **options: Any) -> Any:
        return self.observation(self.env.reset(**options))

    def step(self, action: Any) -> Any:
        state, reward, *rest = self.env.step(self.action(action))
        return (self.observation(state), self.reward(reward), *rest)

    def observation(self, value: Any) -> Any:
        return value

    action = reward = observation


class _OldTimeLimit(OpenWrapper):
    """Old Gym's time limit, for a `step` that returns four values."""

    def __init__(self, env: Any, max_episode_steps: int) -> None:
        super().__init__(env)
        self._max_episode_steps, self._elapsed_steps = max_episode_steps, 0

    def reset(self, **options: Any) -> Any:
        self._elapsed_steps = 0
        return self.env.reset(**options)

    def step(self, action: Any) -> Any:
        state, reward, done, info = self.env.step(action)
        self._elapsed_steps += 1
        if self._elapsed_steps >= self._max_episode_steps:
            return state, reward, True, {**info, "TimeLimit.truncated": not done}
        return state, reward, done, info


class OldEnv:
    """A new environment with the calls of Gym before 0.26: one value from `reset`, and four from `step`."""

    def __init__(self, env: Any) -> None:
        vars(self).update(_env=env, _seed=None, _begun=False)
        vars(self).update(action_space=env.action_space, observation_space=env.observation_space)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_env":
            raise AttributeError(name)
        if name in ("env", "unwrapped"):
            return OldEnv(getattr(self._env, name, self._env))
        if name in _SIZES:
            return int(getattr(self._env, _SIZES[name]).n)
        if name == "s":
            self._begin()
        return getattr(_owner(self._env, name), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "s":
            self._begin()
        setattr(_owner(self._env, name), name, value)

    def __enter__(self) -> OldEnv:
        return self

    def __exit__(self, *_: object) -> None:
        self._env.close()

    def _begin(self) -> None:
        """Old environments had a state from the moment that they were made."""
        inner = self._env.unwrapped
        if not self._begun and not hasattr(inner, "s") and getattr(inner, "state", None) is None:
            self._env.reset()
        vars(self)["_begun"] = True

    def seed(self, seed: int | None = None) -> list[int | None]:
        vars(self)["_seed"] = seed
        return [seed]

    def reset(self, *, seed: int | None = None, return_info: bool = False, options: Any = None) -> Any:
        seed = self._seed if seed is None else seed
        result = self._env.reset(seed=None if seed is None else int(seed), options=options)
        vars(self).update(_seed=None, _begun=True)
        return result if return_info else result[0]

    def step(self, action: Any) -> Any:
        if not self._begun:
            self._begin()
        state, reward, terminated, truncated, info = self._env.step(action)
        if truncated:
            info = {**info, "TimeLimit.truncated": not terminated}
        return state, reward, terminated or truncated, info

    def render(self, mode: str = "human", **_: Any) -> Any:
        self._begin()
        inner = self._env.unwrapped
        if inner.render_mode is not None:
            return inner.render()
        wanted = "rgb_array" if mode == "rgb_array" else "ansi"
        if wanted not in inner.metadata["render_modes"]:
            return None
        inner.render_mode = wanted
        try:
            picture = inner.render()
        finally:
            inner.render_mode = None
        if mode != "human":
            return picture
        sys.stdout.write(picture)
        return None


def _owner(env: Any, name: str) -> Any:
    """The outermost layer that has the attribute, or else the innermost."""
    while name not in vars(env) and not hasattr(type(env), name) and "env" in vars(env):
        env = env.env
    return env


def _discrete_env(package: str) -> type:
    """Gym's base class for an environment that is given by its table P."""
    gym: Any = importlib.import_module(package)
    utils = importlib.import_module(f"{package}.envs.toy_text.utils")

    class DiscreteEnv(gym.Env):  # type: ignore[misc]
        """Old Gym's base class for an environment that is a table of transitions."""

        def __init__(self, nS: int, nA: int, P: Any, isd: Any) -> None:
            self.nS, self.nA, self.P, self.isd = nS, nA, P, isd
            self.lastaction: int | None = None
            self.observation_space, self.action_space = map(gym.spaces.Discrete, (nS, nA))
            self.s = self._drawn(isd)

        def _drawn(self, chances: Any) -> int:
            return int(utils.categorical_sample(chances, self.np_random))

        def seed(self, seed: int | None = None) -> list[int | None]:
            gym.Env.reset(self, seed=seed)
            return [seed]

        def reset(self) -> int:
            self.s, self.lastaction = self._drawn(self.isd), None
            return self.s

        def step(self, a: int) -> tuple[Any, ...]:
            outcomes = self.P[self.s][a]
            chance, self.s, reward, done = outcomes[self._drawn([outcome[0] for outcome in outcomes])]
            self.lastaction = a
            return self.s, reward, done, {"prob": chance}

    return DiscreteEnv


class ServedDiscrete(Loader):
    """A loader for the module that held `DiscreteEnv` until Gym dropped it. It builds on `package`."""

    def __init__(self, package: str) -> None:
        self._package = package

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["DiscreteEnv"] = _discrete_env(self._package)


class ServedGym(Loader):
    """A loader that gives each `gym` module the contents of its namesake in Gymnasium."""

    def exec_module(self, module: ModuleType) -> None:
        name, old = module.__name__, expects_four_values()
        real = importlib.import_module("gymnasium" + name.removeprefix("gym"))

        def attribute(part: str) -> Any:
            if part in ("wrappers", "discrete") and name in ("gym", "gym.envs.toy_text"):
                return importlib.import_module(f"{name}.{part}")
            return getattr(real, part)

        vars(module)["__getattr__"] = attribute
        if name in ("gym", "gym.envs.registration"):
            vars(module)["make"] = _make
        if name in ("gym", "gym.core") and old:
            kinds = ("", "Observation", "Reward", "Action")
            vars(module).update({f"{kind}Wrapper": OpenWrapper for kind in kinds})
        if name == "gym.wrappers":
            vars(module).update(Monitor=OpenWrapper, RecordVideo=OpenWrapper)
            vars(module).update({"TimeLimit": _OldTimeLimit} if old else {})


def _make(id: Any, *arguments: Any, new_step_api: bool = False, **options: Any) -> Any:
    gymnasium: Any = importlib.import_module("gymnasium")
    if not expects_four_values():
        return _opened(gymnasium.make(id, *arguments, **options))
    spec = gymnasium.registry.get(id)
    if spec and not str(spec.entry_point).startswith(("gym.", "gymnasium.")):  # the user's own, old too
        maker = spec.entry_point
        maker = maker if callable(maker) else gymnasium.envs.registration.load_env_creator(maker)
        env = maker(**{**spec.kwargs, **options})
        return _OldTimeLimit(env, spec.max_episode_steps) if spec.max_episode_steps else env
    return OldEnv(gymnasium.make(id, *arguments, **options))


def _opened(env: Any) -> Any:
    """Gym 0.26 had today's calls, but its wrappers still let attributes through."""
    wrapper: Any = importlib.import_module("gymnasium").Wrapper
    wrapper.__getattr__ = OpenWrapper.__getattr__
    return env
