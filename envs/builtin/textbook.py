"""Built-in worlds that are maps. Each takes the rules of a map file as its options."""

from typing import Any

import msgspec

from qtui.envs.builtin.entry import Entry
from qtui.envs.maps.building import map_world
from qtui.envs.maps.grid import RULE_NAMES, GridMap, Rules
from qtui.envs.options import Side
from qtui.envs.world import World


class CorridorOptions(Rules, frozen=True, kw_only=True):
    """The options of `corridor`: a map's rules, and its length."""

    length: Side = 6


def _world(title: str, rows: str, rules: Rules) -> World:
    grid = GridMap(rows=tuple(rows.split()), **{name: getattr(rules, name) for name in RULE_NAMES})
    return map_world(grid, title=title)


def _corridor(options: CorridorOptions) -> World:
    return _world("Corridor", "S" + "F" * (options.length - 2) + "G", options)


def _map_entry(title: str, summary: str, rows: str, **defaults: Any) -> Entry:
    types = {field.name: field.type for field in msgspec.structs.fields(Rules)}
    fields = [(name, types[name], value) for name, value in defaults.items()]
    options: Any = msgspec.defstruct("MapOptions", fields, bases=(Rules,), kw_only=True)
    return Entry(summary, options, lambda rules: _world(title, rows, rules))


CORRIDOR = Entry("Six cells in a row, with treasure at the right-hand end", CorridorOptions, _corridor)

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
)

FOUR_BY_THREE = _map_entry(
    "Four by three",
    "A goal, a pit and a floor that slips one time in five (Russell & Norvig)",
    """
    FFFG
    F#FH
    SFFF
    """,
    slip=0.2,
    step_reward=-0.04,
    hole_reward=-1.0,
)
