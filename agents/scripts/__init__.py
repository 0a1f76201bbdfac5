"""Following someone's own script. `Watch` and `observe` are for scripts that qtui cannot follow unaided."""

import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qtui.agents.scripts.watch import Watch

__all__ = ["Watch", "observe"]


def observe(
    q: Any,
    state: Hashable,
    action: Hashable,
    reward: float,
    next_state: Hashable,
    terminated: bool = False,
    truncated: bool = False,
) -> None:
    """Tell qtui of a step, after its update. `q` is the table, or a function that returns it."""
    if hints := sys.modules.get("qtui_probe.hints"):
        hints.observe(q, state, action, reward, next_state, terminated, truncated)


def __getattr__(name: str) -> Any:
    if name != "Watch":
        raise AttributeError(name)
    from qtui.agents.scripts.watch import Watch  # imports Gymnasium

    return Watch
