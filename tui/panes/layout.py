"""Where the panes go. Of a few arrangements, the one that makes the world's tiles largest is taken."""

from typing import NamedTuple

from qtui.envs.world import World
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.table.map import NUMBERED
from qtui.tui.panes.table.pane import wanted_size
from qtui.tui.panes.views import current_view
from qtui.tui.panes.world.diagrams import has_diagram
from qtui.tui.panes.world.geometry import extra_rows, grid_shape, tile_size
from qtui.tui.panes.world.graph_layout import MOST_STATES
from qtui.tui.panes.world.mdp import mdp_height

SMALLEST = 80, 24

# Rows of the control pane: a strip for two runs, an update, an update and a curve, and all that it can use.
_CONTROL_STRIP, _CONTROL, _CONTROL_WITH_CURVE, _ROOMY_CONTROL = 4, 11, 15, 17
_CONTROL_WIDTH, _CURVE_BESIDE = 76, 110  # columns
_TABLE_WIDTH, _NARROW_TABLE, _SHORT_TABLE = 40, 34, 7
_SMALLEST_PANE = 10
_DIAGRAM_ROWS = 28
_TALL = 27  # rows, from which panes other than Control can be one above another
_WORTH_IT = 1.4  # how much larger tiles must be, for the table or Control to give up room


class Box(NamedTuple):
    """A rectangle of the screen, in cells."""

    x: int
    y: int
    width: int
    height: int

    def cut_across(self, rows: int) -> tuple["Box", "Box"]:
        """The first so many rows, and the rest."""
        return self._replace(height=rows), self._replace(y=self.y + rows, height=self.height - rows)

    def cut_down(self, columns: int) -> tuple["Box", "Box"]:
        """The first so many columns, and the rest."""
        return self._replace(width=columns), self._replace(x=self.x + columns, width=self.width - columns)


class PaneBoxes(NamedTuple):
    """The rectangle of each pane that is on show. There is a world and a table for each run, or none."""

    worlds: tuple[Box, ...] = ()
    tables: tuple[Box, ...] = ()
    control: Box | None = None


def arrange(room: Box, context: DrawContext) -> PaneBoxes:
    world, split, in_tabs = context.world, len(context.sides) > 1, context.view_state.needs_tall_control
    if context.view_state.zoomed:
        return _zoomed(room, context)
    if split:
        return _first_unless_outdone(world, _side_by_side(room, world, wanted_size(context)[0], in_tabs))
    table = wanted_size(context)
    if context.frame.sweeps and 2 * grid_shape(world)[0] + 2 <= room.height - _CONTROL < _SMALLEST_PANE:
        in_tabs = True  # a backup's lines cannot share rows, and the grid keeps its numbers without more
    wide = room.height >= _TALL and room.width >= _CONTROL_WIDTH + _TABLE_WIDTH
    if current_view(context) == "map":
        if wide and _map_needs_the_width(room, world):
            return _map_on_top(room, in_tabs)
        return _table_beside_world(
            room, world, (min(max(table[0], room.width // 2), room.width * 3 // 5), table[1]), in_tabs
        )
    if has_diagram(world):
        return _table_beside_diagram(room, world, table[0], in_tabs)
    choices = [_table_beside_world(room, world, table, in_tabs)]
    if room.height >= _TALL and room.width - _CONTROL_WIDTH >= 0.8 * table[0]:
        is_long = table[1] > choices[0].tables[0].height
        if is_long and not (world.is_graph and world.shape[0] <= MOST_STATES):  # a graph needs the width
            choices.insert(0, _table_at_the_side(room, world, table[0], in_tabs))
        choices.append(_world_on_top(room, world, table[0], in_tabs))
    return _first_unless_outdone(world, choices)


def _first_unless_outdone(world: World, choices: list[PaneBoxes]) -> PaneBoxes:
    areas = [_tile_area(world, choice.worlds[0]) for choice in choices]
    return next(choice for choice, area in zip(choices, areas, strict=True) if area * _WORTH_IT >= max(areas))


def _tile_area(world: World, box: Box) -> int:
    across, down = tile_size(world, box.width - 2, box.height - 2)
    return across * down if world.layout else 0


def _world_rows(world: World, width: int, height: int) -> int:
    """The height of the pane that the world would fill, within these limits."""
    if has_diagram(world):
        return min(height, _DIAGRAM_ROWS)
    if world.is_graph:
        return min(mdp_height(world, width - 2, height - 2) + 4, height)
    if not world.layout:
        return min(world.shape[1] + 6, 16, height)
    _, down = tile_size(world, width - 2, height - 2)
    return min(grid_shape(world)[0] * down + extra_rows(world) + 2, height)


def _above_control(room: Box, world: World, widths: tuple[int, int], in_tabs: bool, wanted: int = 0) -> int:
    """The rows above Control, given the world's width and Control's. Spare ones go to a grid."""
    if room.height < _TALL:
        squeezed = 0 if in_tabs else 2  # under a note, an update's lines can share rows
        return max(room.height - _CONTROL, min(_SMALLEST_PANE, room.height - _CONTROL + squeezed))
    least = _CONTROL_WITH_CURVE if in_tabs or widths[1] < _CURVE_BESIDE else _CONTROL
    most = max(room.height - least, _SMALLEST_PANE + 4)
    enough = max(_ROOMY_CONTROL, room.height * 2 // 5 if world.layout else room.height)
    return min(max(_world_rows(world, widths[0], most), wanted, room.height - enough, _SMALLEST_PANE), most)


def _table_beside_world(room: Box, world: World, table: tuple[int, int], in_tabs: bool) -> PaneBoxes:
    narrowest_world = min(grid_shape(world)[1] * (3 if world.layout else 7) + 2, room.width // 2)
    usual = room.width // 4 if world.is_graph else max(min(_TABLE_WIDTH, table[0] + 4), room.width // 4)
    most = room.width // 2 if not world.layout else room.width - max(narrowest_world, 30)
    left = room.width - min(max(table[0], usual), most)
    top, control = room.cut_across(_above_control(room, world, (left, room.width), in_tabs, table[1]))
    here, beside = top.cut_down(left)
    return PaneBoxes((here,), (beside,), control)


def _table_beside_diagram(room: Box, world: World, table_width: int, in_tabs: bool) -> PaneBoxes:
    """The diagram shows the whole table at once, so the table's own pane is narrow."""
    left = room.width - min(table_width, max(room.width // 4, _NARROW_TABLE))
    top, control = room.cut_across(_above_control(room, world, (left, room.width), in_tabs))
    here, beside = top.cut_down(left)
    return PaneBoxes((here,), (beside,), control)


def _cut_for_a_table(box: Box, table_width: int) -> tuple[Box, Box]:
    return box.cut_down(max(box.width - max(table_width, box.width // 4), _CONTROL_WIDTH))


def _table_at_the_side(room: Box, world: World, table_width: int, in_tabs: bool) -> PaneBoxes:
    left, table = _cut_for_a_table(room, table_width)
    top, control = left.cut_across(_above_control(room, world, (left.width, left.width), in_tabs))
    return PaneBoxes((top,), (table,), control)


def _world_on_top(room: Box, world: World, table_width: int, in_tabs: bool) -> PaneBoxes:
    widths = room.width, _CONTROL_WIDTH  # the table below needs as many rows as a narrow Control
    top, below = room.cut_across(_above_control(room, world, widths, in_tabs))
    control, table = _cut_for_a_table(below, table_width)
    return PaneBoxes((top,), (table,), control)


def _map_needs_the_width(room: Box, world: World) -> bool:
    rows, columns = grid_shape(world)
    gains_numbers = (
        room.width * 3 // 5 < NUMBERED[0] * columns + 2 <= room.width
        and NUMBERED[1] * rows < room.height // 2
    )
    return gains_numbers or 7 * columns > room.width // 2


def _map_on_top(room: Box, in_tabs: bool) -> PaneBoxes:
    """The table's map needs the whole width, and shows the agent too, so the world takes the corner."""
    top, below = room.cut_across(
        room.height - max(_CONTROL_WITH_CURVE if in_tabs else _CONTROL, room.height // 3)
    )
    control, corner = _cut_for_a_table(below, _TABLE_WIDTH)
    return PaneBoxes((corner,), (top,), control)


def _side_by_side(room: Box, world: World, table_width: int, in_tabs: bool) -> list[PaneBoxes]:
    half = room.width // 2
    if room.height < _TALL:
        top, control = room.cut_across(max(_world_rows(world, half, room.height - _CONTROL), 6))
        return [PaneBoxes(top.cut_down(half), (), control)]
    least = _CONTROL_WITH_CURVE if in_tabs else _CONTROL
    top, control = room.cut_across(room.height - max(least, room.height // 3))
    worlds, tables = top.cut_across(max(_world_rows(world, half, top.height - _SHORT_TABLE), 6))
    choices = [PaneBoxes(worlds.cut_down(half), tables.cut_down(half), control)]
    if room.width >= _CURVE_BESIDE:
        for rows in (control.height, *([] if in_tabs else [_CONTROL, _CONTROL_STRIP])):
            choices.append(_one_above_the_other(room, world, table_width, rows))
    return choices


def _one_above_the_other(room: Box, world: World, table_width: int, control_rows: int) -> PaneBoxes:
    """Each run has a row, with its world on the left and its table on the right."""
    widest = room.width - _NARROW_TABLE
    each = _world_rows(world, widest, (room.height - control_rows) // 2)
    across, _ = tile_size(world, widest - 2, each - 2)
    left = max(grid_shape(world)[1] * across + 2, room.width - max(table_width, room.width // 3))
    top, control = room.cut_across(2 * each)
    worlds, tables = top.cut_down(min(left, widest))
    return PaneBoxes(worlds.cut_across(each), tables.cut_across(each), control)


def _zoomed(room: Box, context: DrawContext) -> PaneBoxes:
    pane, boxes = context.view_state.pane, (room,)
    if pane == "control":
        return PaneBoxes(control=room)
    if len(context.sides) == 1:
        return PaneBoxes(worlds=boxes) if pane == "world" else PaneBoxes(tables=boxes)
    halves = [room.cut_down(room.width // 2)]
    if pane == "world" or current_view(context) == "map":
        halves.append(room._replace(height=room.height // 2 * 2).cut_across(room.height // 2))
    best = max(halves, key=lambda pair: _tile_area(context.world, pair[0]))
    return PaneBoxes(worlds=best) if pane == "world" else PaneBoxes(tables=best)
