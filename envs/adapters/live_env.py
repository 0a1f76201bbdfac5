"""A Gymnasium environment as a `Live` one."""

import io
from collections.abc import Callable
from math import isfinite
from typing import Any

from gymnasium.wrappers import OrderEnforcing

from qtui.envs.adapters.numbering import numberings
from qtui.envs.adapters.plain import plain_text
from qtui.envs.adapters.user_errors import report, reporting_errors
from qtui.envs.errors import InputError
from qtui.envs.options import brief

_SEQUENCES = tuple, list


class LiveEnv:
    """A Gymnasium environment with numbered states and actions, whose results are checked."""

    def __init__(self, env: Any, numbered: tuple[Any, Any] | None = None) -> None:
        """`numbered` stands in for its `numberings`."""
        self._env = env
        # This wrapper only checks that reset comes before step, which it always does here.
        self._step = (env.env if type(env) is OrderEnforcing else env).step
        self.observation: Any = None
        states, actions = numbered or numberings(env)
        self._state_of: Callable[[Any], int] = states.index
        # An array is made anew for each step, since the environment may write to it.
        whole = type(actions.value(0)) is int
        self._action_of = (
            list(map(actions.value, range(actions.size))).__getitem__ if whole else actions.value
        )

    def reset(self, seed: int | None = None) -> int:
        try:
            result = self._env.reset(seed=None if seed is None else int(seed))
        except (Exception, SystemExit) as error:
            report("The environment's reset()", error)
        if not (isinstance(result, tuple) and len(result) == 2):
            raise InputError(f"reset() must return (observation, info), not {brief(result)}.")
        self.observation = result[0]
        return self._state_of(result[0])

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        try:  # `reporting_errors` would cost as much as all the rest
            result = self._step(self._action_of(action))
            if not (isinstance(result, _SEQUENCES) and len(result) == 5):
                raise InputError(
                    "step() must return (observation, reward, terminated, truncated, info), "
                    f"not {brief(result)}."
                )
            self.observation, reward, terminated, truncated, _ = result
            if not isfinite(reward):
                raise InputError(f"step() returned the reward {reward}: rewards must be finite.")
            return self._state_of(self.observation), float(reward), bool(terminated), bool(truncated)
        except (Exception, SystemExit) as error:
            report("The environment's step()", error)

    def render(self) -> str:
        if self.observation is None or self._env.render_mode != "ansi":
            return ""
        try:
            with reporting_errors("The environment's render()"):
                text = self._env.render()
        except InputError as error:  # a broken picture is no reason to stop learning
            return str(error)
        text = text.getvalue() if isinstance(text, io.StringIO) else text
        return plain_text(text).strip("\n") if isinstance(text, str) else ""
