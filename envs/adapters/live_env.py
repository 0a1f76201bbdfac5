"""A Gymnasium environment as a `Live` one."""

import io
import math
from typing import Any

from qtui.envs.adapters.numbering import numberings
from qtui.envs.adapters.plain import plain_text
from qtui.envs.adapters.user_errors import reporting_errors
from qtui.envs.errors import InputError
from qtui.envs.options import brief


class LiveEnv:
    """A Gymnasium environment with numbered states and actions, whose results are checked."""

    def __init__(self, env: Any) -> None:
        self._env = env
        self._states, self._actions = numberings(env)
        self._started = False

    def reset(self, seed: int | None = None) -> int:
        with reporting_errors("The environment's reset()"):
            result = self._env.reset(seed=None if seed is None else int(seed))
        if not (isinstance(result, tuple) and len(result) == 2):
            raise InputError(f"reset() must return (observation, info), not {brief(result)}.")
        self._started = True
        return self._states.index(result[0])

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        with reporting_errors("The environment's step()"):
            result = self._env.step(self._actions.value(int(action)))
            if not (isinstance(result, tuple | list) and len(result) == 5):
                raise InputError(
                    "step() must return (observation, reward, terminated, truncated, info), "
                    f"not {brief(result)}."
                )
            observation, reward, terminated, truncated, _ = result
            if not math.isfinite(reward):
                raise InputError(f"step() returned the reward {reward}: rewards must be finite.")
            return self._states.index(observation), float(reward), bool(terminated), bool(truncated)

    def render(self) -> str:
        if not self._started or self._env.render_mode != "ansi":
            return ""
        try:
            with reporting_errors("The environment's render()"):
                text = self._env.render()
        except InputError as error:  # a broken picture is no reason to stop learning
            return str(error)
        text = text.getvalue() if isinstance(text, io.StringIO) else text
        return plain_text(text).strip("\n") if isinstance(text, str) else ""
