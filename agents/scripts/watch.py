"""The wrapper for an environment that a script builds by hand."""

from typing import Any

import gymnasium

from qtui.agents.scripts.probe import current
from qtui.agents.scripts.probe.taps import tap


class Watch(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Have qtui follow `env`. `q` is the table, or a function that returns it; without it, qtui searches."""

    def __init__(self, env: gymnasium.Env[Any, Any], q: Any = None) -> None:
        if not isinstance(env, gymnasium.Env):
            raise TypeError(
                f"Watch needs a gymnasium.Env, and {type(env).__name__} is not one. Derive it from that "
                "class, or drop Watch and call observe(...) after each update."
            )
        super().__init__(env)
        if current.recorder is not None:
            tap(self, current.recorder)
            if q is not None:
                current.recorder.finder.give(q)

    def __getattr__(self, name: str) -> Any:
        # Gymnasium's wrappers hide an environment's own attributes; adding this one must break nothing.
        if name == "env" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.env, name)
