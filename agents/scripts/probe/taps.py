"""Listening to an environment's `step` and `reset`.

No wrapper is added, since scripts peel wrappers off with `.env` and `.unwrapped`. Every layer is tapped,
and the outermost one that the script calls is the one that counts.
"""

import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from qtui.agents.scripts.probe.numbering import axes_of_spaces

if TYPE_CHECKING:
    from qtui.agents.scripts.probe.recorder import Recorder


class Followed:
    """One environment, and where it stands."""

    def __init__(self, env: Any) -> None:
        self.env = env
        self.axes = axes_of_spaces(env.observation_space, env.action_space)
        self.state: Any = None
        self.episode = 0  # until the first step after a reset


def tap(env: Any, recorder: "Recorder") -> None:
    followed = Followed(env)
    for layer in _layers(env):
        layer.step = _StepTap(layer, "step", followed, recorder)
        layer.reset = _ResetTap(layer, "reset", followed, recorder)


def _layers(env: Any) -> list[Any]:
    return [env] if env is env.unwrapped else [env, *_layers(env.env)]


class _Tap:
    def __init__(self, layer: Any, method: str, followed: Followed, recorder: "Recorder") -> None:
        self.layer, self.method, self.followed, self.recorder = layer, method, followed, recorder
        self.inner = getattr(type(layer), method).__get__(layer)
        self.outermost = False

    def take_over(self) -> None:
        self.outermost = True
        for layer in _layers(self.layer)[1:]:
            vars(layer).pop(self.method, None)

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of the environment steps itself, and is not followed.
        return partial, (getattr(type(self.layer), self.method), self.layer)


class _StepTap(_Tap):
    def __call__(self, action: Any) -> Any:
        if not self.outermost:
            self.take_over()
        return self.recorder.step(self.followed, self.inner, action, sys._getframe(1))


class _ResetTap(_Tap):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if not self.outermost:
            self.take_over()
        self.recorder.settle()
        result = self.inner(*arguments, **options)
        self.followed.state, self.followed.episode = frozen(result[0]), 0
        return result


def frozen(state: Any) -> Any:
    """Some environments return one array again and again, changed in place."""
    return state.tolist() if hasattr(state, "tolist") else state
