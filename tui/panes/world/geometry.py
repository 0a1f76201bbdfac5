"""How large a grid's tiles are, and which of them are on show."""

from typing import NamedTuple

from qtui.envs.world import Ints, Layout, World
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext

TALLEST_TILE = 11

Place = tuple[int, int]  # row and column


def grid_shape(world: World) -> tuple[int, int]:
    """Rows and columns; a world with no grid gets the room of a small one."""
    return (world.layout.states.shape[1], world.layout.states.shape[2]) if world.layout else (3, 5)


def extra_rows(world: World) -> int:
    """Under the grid: for the wind, or a corridor in the tutorials' spelling."""
    layout = world.layout
    return 0 if not layout else 1 if any(layout.wind) else 2 if len(layout.cells) == 1 else 0


def tile_size(world: World, width: int, height: int, tallest: int = TALLEST_TILE) -> tuple[int, int]:
    """The largest that fits, and is about as tall as it is wide; never less than one character."""
    rows, columns = grid_shape(world)
    across, down = max(width // columns, 1), max((height - extra_rows(world)) // rows, 1)
    down = min(down, tallest, (across + 1) // 2 if across > 6 else (1, 1, 1, 2, 2, 3)[across - 1])
    return min(across, 2 * down + 3 if down < 5 else 5 * down // 2 + 1), down


def place_of(layout: Layout, state: int) -> Place:
    _, row, column = layout.places[state].tolist()
    return row, column


class Viewport(NamedTuple):
    """The part of a grid that is on show."""

    canvas: Canvas  # just what it covers
    layout: Layout
    layer: int
    rows: range
    columns: range
    across: int  # a tile's size
    down: int

    @property
    def states(self) -> Ints:
        rows, columns = self.rows, self.columns
        return self.layout.states[self.layer, rows.start : rows.stop, columns.start : columns.stop].astype(
            int
        )

    @property
    def extent(self) -> str:
        """Which part this is; empty if it is the whole."""
        spans = zip(("rows", "columns"), (self.rows, self.columns), self.layout.states.shape[1:], strict=True)
        parts = [(f"{name} {span[0]}–{span[-1]}", len(span) < total) for name, span, total in spans]
        return ", ".join(text for text, _ in parts) if any(cut for _, cut in parts) else ""

    def corner(self, row: float, column: float) -> tuple[int, int]:
        """The top left pixel of the tile at this place, which may lie between tiles."""
        return round((column - self.columns.start) * self.across), round(
            (row - self.rows.start) * 2 * self.down
        )

    def tile_at(self, place: Place) -> Canvas:
        """Empty if it is not on show."""
        x, y = self.corner(*place)
        return self.canvas.part(x, y // 2, self.across, self.down)


def viewport(
    canvas: Canvas, context: DrawContext, layout: Layout, name: str, state: int, size: tuple[int, int]
) -> Viewport:
    """Centred, and around `state` or the selection."""
    followed = context.following(state)
    layer, row, column = layout.places[state if followed is None else followed].tolist()
    spans = []
    for axis, place, room in ((1, row, canvas.height // size[1]), (2, column, canvas.width // size[0])):
        total = layout.states.shape[axis]
        shown = max(min(room, total), 1)
        first = context.view_state.scroll(f"{name} {axis}", None if followed is None else place, shown, total)
        spans.append(range(first, first + shown))
    width, height = len(spans[1]) * size[0], len(spans[0]) * size[1]
    covered = canvas.part(
        max(canvas.width - width, 0) // 2, max(canvas.height - height, 0) // 2, width, height
    )
    return Viewport(covered, layout, layer, spans[0], spans[1], *size)
