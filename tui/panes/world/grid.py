"""A world with a grid: tiles as large as fit, scrolled to follow the agent."""

from functools import partial
from typing import NamedTuple

import numpy as np

from qtui.envs.world import Layout
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.layout import extra_rows, tile_size
from qtui.tui.panes.side import Side
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.tiles import Tiler, draw_tile


class Viewport(NamedTuple):
    """The part of a grid that is on show."""

    canvas: Canvas  # just what it covers
    layer: int
    rows: range
    columns: range
    across: int  # a tile's size
    down: int

    def extent(self, layout: Layout) -> str:
        """Which part this is; empty if it is the whole."""
        spans = zip(("rows", "columns"), (self.rows, self.columns), layout.states.shape[1:], strict=True)
        parts = [(f"{name} {span[0]}–{span[-1]}", len(span) < total) for name, span, total in spans]
        return ", ".join(text for text, _ in parts) if any(cut for _, cut in parts) else ""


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
        max(canvas.width - width + 1, 0) // 2, max(canvas.height - height, 0) // 2, width, height
    )
    return Viewport(covered, layer, spans[0], spans[1], *size)


def draw_grid(
    canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet, layout: Layout, name: str
) -> Viewport:
    size, below = tile_size(context.world, canvas.width, canvas.height), extra_rows(context.world)
    followed = side.focus if side.agent is None else side.agent
    port = viewport(canvas.part(0, 0, height=canvas.height - below), context, layout, name, followed, size)
    area, layer, rows, columns, across, down = port
    states = layout.states[layer, rows.start : rows.stop, columns.start : columns.stop]
    tiler = Tiler(context, side, sheet, layout, layer, across)

    def draw_row(row: int, line: Canvas) -> None:
        shown = states[row - rows.start]
        hottest = np.fmax.reduce(sheet.hotness[shown], axis=1).astype(object)
        hottest[~sheet.known[shown].any(axis=1)] = None
        by_cell = shown, context.world.acts[shown], sheet.ranks[shown], hottest
        for x, cell in enumerate(zip(*(column.tolist() for column in by_cell), strict=True)):
            draw_tile(line, x * across, 0, across, down, tiler.tile(row, columns[x], *cell))

    for y, row in enumerate(rows):
        other = None if tiler.other is None else tiler.other[states[y]].tobytes()
        cache_key = (
            None
            if row in tiler.lit_rows
            else (tiler.cache_key(row), row, columns, other, sheet.cache_key(states[y]))
        )
        context.view_state.draw_cache.draw(
            area.part(0, y * down, height=down), cache_key, partial(draw_row, row)
        )
    for row, column in layout.fences:
        area.part((column - columns.start + 1) * across - 1, (row - rows.start) * down, 1, down).fill(
            "┃", "bold"
        )
    area.on_click(lambda x, y: act("select", int(states[y // down, x // across])))

    under = canvas.part(
        (canvas.width - area.width + 1) // 2, (canvas.height - below + area.height) // 2, area.width
    )
    if any(layout.wind):
        for x, column in enumerate(columns):
            wind = layout.wind[column]
            push = f"{'↑' if wind > 0 else '↓'}{abs(wind)}"[-across:] if wind else ""
            under.part(x * across, 0, across - (down >= 3)).write_centred(0, push, "accent")
    elif below:
        _spell_corridor(under, layout, side.agent, columns)
    return port


def _spell_corridor(canvas: Canvas, layout: Layout, agent: int | None, columns: range) -> None:
    letters = layout.cells[0].translate(str.maketrans("SFG", "--T"))
    text = "".join("o" if column == agent else letters[column] for column in columns)
    canvas.write_centred(1, text, "bold")
