"""Where the panes go, for a terminal's size and a world's."""

from typing import NamedTuple

from qtui.envs.world import World
from qtui.tui.panes.world.graph_layout import MOST_STATES
from qtui.tui.panes.world.mdp import mdp_height

SMALLEST = 80, 24

_CONTROL_WIDTH, _CONTROL_HEIGHT, _CONTROL_WITH_CURVE = 76, 11, 17
_SMALLEST_PANE = 10
_WIDEST_TILE, _TALLEST_TILE = 16, 7


class Box(NamedTuple):
    """A rectangle of the screen, in cells."""

    x: int
    y: int
    width: int
    height: int


class PaneBoxes(NamedTuple):
    """The rectangle of each pane."""

    worlds: list[Box]
    table: Box | None
    control: Box


def grid_shape(world: World) -> tuple[int, int]:
    """Rows and columns; a world with no grid gets the room of a small one."""
    return (world.layout.states.shape[1], world.layout.states.shape[2]) if world.layout else (3, 5)


def extra_rows(world: World) -> int:
    """Under the grid: for the wind, or a corridor in the tutorials' spelling."""
    layout = world.layout
    return 0 if not layout else 1 if any(layout.wind) else 2 if len(layout.cells) == 1 else 0


def tile_size(world: World, width: int, height: int) -> tuple[int, int]:
    """The largest that fits, and is about as tall as it is wide; never less than one character."""
    rows, columns = grid_shape(world)
    across, down = max(width // columns, 1), max((height - extra_rows(world)) // rows, 1)
    down = min(down, _TALLEST_TILE, across // 2 if across > 6 else (1, 1, 1, 2, 2, 3)[across - 1])
    return min(across, _WIDEST_TILE, 2 * down + 3 if down < 3 else 5 * down // 2 + 2), down


def _world_size(world: World, width: int, height: int) -> tuple[int, int]:
    """The pane that the world would fill, within these limits."""
    if world.is_graph:
        return width, mdp_height(world, width - 2, height - 2) + 2
    (rows, columns), (across, down) = grid_shape(world), tile_size(world, width - 2, height - 2)
    return min(columns * across + 2, width), min(rows * down + extra_rows(world) + 2, height)


def arrange(width: int, height: int, world: World, table: tuple[int, int], split: bool) -> PaneBoxes:
    """Lay out the panes. `table` is the size that the table would like."""
    if split:
        return _side_by_side(width, height, world, table)
    if world.is_graph and (boxes := _beside_a_graph(width, height, world, table)):
        return boxes
    if (
        height >= 27
        and width - _CONTROL_WIDTH >= 0.8 * table[0]
        and table[1] > height - _CONTROL_WITH_CURVE + 3
    ):
        return _table_at_the_side(width, height, world, table)
    room = height - (_CONTROL_HEIGHT if height < 30 else _CONTROL_WITH_CURVE - 3)
    least = min(grid_shape(world)[1] * (5 if world.layout else 7) + 2, width - 40)
    table_width = min(max(table[0], 40), max(width // 2, width - least))
    across, down = _world_size(world, width - table_width, room)
    down = down if world.layout else min(world.shape[1] + 4, 14)
    table_width = max(table_width, min(width - across - 8, width * 2 // 5))
    top = min(max(down + 2, table[1], _SMALLEST_PANE), room)
    left = width - table_width
    return PaneBoxes([Box(0, 0, left, top)], Box(left, 0, table_width, top), Box(0, top, width, height - top))


def _beside_a_graph(width: int, height: int, world: World, table: tuple[int, int]) -> PaneBoxes | None:
    """A graph needs width, so the table gets only what it asks for. None if the table is long as well."""
    room = height - (_CONTROL_HEIGHT if height < 30 else _CONTROL_WITH_CURVE - 3)
    if table[1] > room and height >= 27 and world.shape[0] > MOST_STATES:
        return None
    left = width - min(max(table[0], width // 4), width // 2)
    top = min(max(_world_size(world, left, room)[1] + 2, table[1], _SMALLEST_PANE), room)
    return PaneBoxes(
        [Box(0, 0, left, top)], Box(left, 0, width - left, top), Box(0, top, width, height - top)
    )


def _table_at_the_side(width: int, height: int, world: World, table: tuple[int, int]) -> PaneBoxes:
    left = max(width - max(table[0], width * 3 // 10), _CONTROL_WIDTH)
    room = height - _CONTROL_HEIGHT - (height >= 30)
    _, roomy = _world_size(world, left, height - _CONTROL_WITH_CURVE)
    top = roomy if roomy - 2 >= grid_shape(world)[0] * 2 else _world_size(world, left, room)[1]
    top = min(max(top + (height - top > _CONTROL_WITH_CURVE), _SMALLEST_PANE), room)
    return PaneBoxes(
        [Box(0, 0, left, top)], Box(left, 0, width - left, height), Box(0, top, left, height - top)
    )


def _side_by_side(width: int, height: int, world: World, table: tuple[int, int]) -> PaneBoxes:
    half = width // 2
    top = max(
        _world_size(world, half, height - (_CONTROL_HEIGHT if height < 30 else _CONTROL_WITH_CURVE + 1))[1], 6
    )
    worlds = [Box(0, 0, half, top), Box(half, 0, width - half, top)]
    table_width = min(max(table[0], 40), width - _CONTROL_WIDTH)
    if width - _CONTROL_WIDTH < 40:
        return PaneBoxes(worlds, None, Box(0, top, width, height - top))
    left = width - table_width
    return PaneBoxes(worlds, Box(left, top, table_width, height - top), Box(0, top, left, height - top))
