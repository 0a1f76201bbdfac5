"""Sutton & Barto, Examples 8.2 and 8.3: mazes whose wall changes while the agent learns."""

from dataclasses import replace
from typing import Annotated, Any

import msgspec

from qtui.envs.builtin.entry import Entry
from qtui.envs.builtin.textbook import grid_world
from qtui.envs.chapters import Chapter
from qtui.envs.maps.grid import MapRules
from qtui.envs.options import whole
from qtui.envs.world import WallChange, World

_ROWS = "FFFFFFFFG FFFFFFFFF FFFFFFFFF {wall} FFFFFFFFF FFFSFFFFF"


def _changing_maze(title: str, summary: str, before: str, after: str, step: int) -> Entry:
    def build(options: Any) -> World:
        first, second = (grid_world(title, _ROWS.format(wall=wall), options) for wall in (before, after))
        return replace(first, change=WallChange(options.change_at, second))

    field: Any = "change_at", Annotated[int, whole(1, 10**9)], step
    options: Any = msgspec.defstruct("MazeOptions", [field], bases=(MapRules,), kw_only=True)
    return Entry(summary, options, build, chapter=Chapter.PLANNING)


BLOCKING_MAZE = _changing_maze(
    "Blocking maze",
    "The short way closes at step 1,000 (Sutton & Barto, Figure 8.4)",
    "########F",
    "F########",
    1000,
)

SHORTCUT_MAZE = _changing_maze(
    "Shortcut maze",
    "A shorter way opens at step 3,000 (Sutton & Barto, Figure 8.5)",
    "F########",
    "F#######F",
    3000,
)
