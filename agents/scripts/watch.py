"""The wrapper by which a script points out its table."""

import sys
from typing import Any

import gymnasium


class Watch(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Tell qtui of the table that is learnt in `env`. `q` is the table, or a function that returns it."""

    def __init__(self, env: gymnasium.Env[Any, Any], q: Any = None) -> None:
        if not isinstance(env, gymnasium.Env):
            raise TypeError(
                f"Watch needs a gymnasium.Env, and {type(env).__name__} is not one. Derive it from that "
                "class, or drop Watch and call observe(...) after each update."
            )
        super().__init__(env)
        if q is not None and (hints := sys.modules.get("qtui_probe.hints")):
            hints.give(q)

    def __getattr__(self, name: str) -> Any:
        # Gymnasium's wrappers hide an environment's own attributes; adding this one must break nothing.
        if name == "env" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.env, name)
