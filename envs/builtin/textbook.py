"""Built-in worlds that are maps. Each takes the rules of a map file as its options."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec

from qtui.envs.builtin.entry import Entry
from qtui.envs.chapters import Chapter
from qtui.envs.maps.building import map_world
from qtui.envs.maps.grid import RULE_NAMES, CellRules, GridMap, MapRules
from qtui.envs.options import SideLength
from qtui.envs.world import World


class CorridorOptions(MapRules, frozen=True, kw_only=True):
    """The options of `corridor`: a map's rules, and its length."""

    length: SideLength = 6


def grid_world(title: str, rows: str, rules: MapRules, cells: Mapping[str, CellRules] = {}) -> World:
    """`rows` are separated by white space."""
    chosen = {name: getattr(rules, name) for name in RULE_NAMES}
    return map_world(GridMap(rows=tuple(rows.split()), cells=cells, **chosen), title=title)


def _corridor(options: CorridorOptions) -> World:
    return grid_world("Corridor", "S" + "F" * (options.length - 2) + "G", options)


def _map_entry(
    title: str,
    summary: str,
    rows: str,
    chapter: Chapter,
    cells: Mapping[str, CellRules] = {},
    gamma: float | None = None,
    **defaults: Any,
) -> Entry:
    types = {field.name: field.type for field in msgspec.structs.fields(MapRules)}
    fields = [(name, types[name], value) for name, value in defaults.items()]
    options: Any = msgspec.defstruct("MapOptions", fields, bases=(MapRules,), kw_only=True)
    return Entry(
        summary,
        options,
        lambda rules: replace(grid_world(title, rows, rules, cells), gamma=gamma),
        chapter=chapter,
    )


CORRIDOR = Entry(
    "Six cells in a row, with treasure at the right-hand end",
    CorridorOptions,
    _corridor,
    chapter=Chapter.MARKOV_DECISION_PROCESSES,
)

WINDY = _map_entry(
    "Windy gridworld",
    "A crosswind pushes the agent up (Sutton & Barto, Example 6.5)",
    """
    FFFFFFFFFF
    FFFFFFFFFF
    FFFFFFFFFF
    SFFFFFFGFF
    FFFFFFFFFF
    FFFFFFFFFF
    FFFFFFFFFF
    """,
    Chapter.TEMPORAL_DIFFERENCE,
    wind=(0, 0, 0, 1, 1, 1, 2, 2, 1, 0),
    step_reward=-1.0,
    goal_reward=-1.0,
)

MAZE = _map_entry(
    "Maze",
    "The maze in which planning pays (Sutton & Barto, Figure 8.2)",
    """
    FFFFFFF#G
    FF#FFFF#F
    SF#FFFF#F
    FF#FFFFFF
    FFFFF#FFF
    FFFFFFFFF
    """,
    Chapter.PLANNING,
)

FOUR_BY_THREE = _map_entry(
    "Four by three",
    "A goal, a pit and a floor that slips one time in five (Russell & Norvig)",
    """
    FFFG
    F#FH
    SFFF
    """,
    Chapter.DYNAMIC_PROGRAMMING,
    slip=0.2,
    step_reward=-0.04,
    hole_reward=-1.0,
)

FOUR_BY_FOUR = _map_entry(
    "Four by four",
    "Two corners end it, and each step costs 1 (Sutton & Barto, Example 4.1)",
    """
    GFFF
    FFFF
    FFFF
    SFFG
    """,
    Chapter.DYNAMIC_PROGRAMMING,
    gamma=1.0,
    step_reward=-1.0,
    goal_reward=-1.0,
)

_CS188: dict[str, Any] = {"chapter": Chapter.DYNAMIC_PROGRAMMING, "gamma": 0.9, "exit": True, "slip": 0.2}
_NEAR_EXIT = {"X": CellRules(reward=1.0, ends=True)}

CS188_GRID = _map_entry(
    "CS188 grid",
    "Four by three, where an exit pays on leaving it (Berkeley's CS188)",
    """
    FFFG
    F#FH
    SFFF
    """,
    hole_reward=-1.0,
    **_CS188,
)

CS188_BRIDGE = _map_entry(
    "CS188 bridge",
    "A safe 1, or 10 across a narrow bridge (Berkeley's CS188)",
    """
    #HHHHH#
    XSFFFFG
    #HHHHH#
    """,
    cells=_NEAR_EXIT,
    goal_reward=10.0,
    hole_reward=-100.0,
    **_CS188,
)

CS188_DISCOUNT = _map_entry(
    "CS188 discount grid",
    "A near 1 or a far 10, by a risky path or a safe one (Berkeley's CS188)",
    """
    FFFFF
    F#FFF
    F#X#G
    SFFFF
    HHHHH
    """,
    cells=_NEAR_EXIT,
    goal_reward=10.0,
    hole_reward=-10.0,
    **_CS188,
)
