"""The table laid over the grid: each cell's action values around its arrow."""

import numpy as np

from qtui.envs.world import Layout
from qtui.tui.drawing.arrows import arrows, sign
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.table.entries import entry
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.grid import viewport

NARROWEST, USUAL, _WIDEST = 12, 16, 18


def cell_height(context: DrawContext) -> int:
    """Actions that are not moves get a row of their own."""
    return 3 + any(action.move is None for action in context.world.actions)


def draw_map(canvas: Canvas, context: DrawContext, sheet: Sheet, layout: Layout) -> str:
    """Returns which part is on show, if not all."""
    _, rows, columns = layout.states.shape
    across = min(canvas.width // columns // 2 * 2, _WIDEST)
    across = (
        across
        if across >= NARROWEST
        else max(NARROWEST, canvas.width // max(canvas.width // USUAL, 3) // 2 * 2)
    )
    least = cell_height(context)
    down = least + (canvas.height >= rows * (least + 1) or (canvas.height + 1) // (least + 1) >= 4)
    port = viewport(canvas, context, layout, "map", context.sides[0].focus, (across, down))
    for y, row in enumerate(port.rows):
        for x, column in enumerate(port.columns):
            cell = port.canvas.part(x * across, y * down, across - 1, least)
            _draw_cell(
                cell, context, sheet, int(layout.states[port.layer, row, column]), layout.cells[row][column]
            )
    return port.extent(layout)


def _draw_cell(canvas: Canvas, context: DrawContext, sheet: Sheet, state: int, letter: str) -> None:
    world, middle = context.world, canvas.width // 2
    canvas.on_click(act("select", state))
    paper = "heat0" if world.acts[state] else {"G": "goal", "#": "wall", "C": "cliff"}.get(letter, "hole")
    if world.acts[state] and sheet.known[state].any():
        paper = sheet.heat.ink(float(np.fmax.reduce(sheet.hotness[state]))).split()[0]
    canvas.fill({"wall": "█", "cliff": "▒"}.get(paper, " "), paper)
    centre = "" if paper in ("wall", "cliff") else letter
    if world.acts[state]:
        canvas.write(
            0,
            0,
            str(state)[: middle // 2 + 1] if len(str(state)) <= middle // 2 + 1 else "",
            f"{paper} muted",
        )
        centre, others = arrows(world, state, sheet.ranks[state].tolist(), 1) or "·", 0
        for index, action in enumerate(world.actions_in(state)):
            if action.move:
                x, y = (0, (middle + 1) // 2, middle + 1)[action.move[1] + 1], action.move[0] + 1
            else:
                x, y, others = others * (middle + 1), 3, others + 1
            text, ink = entry(context, sheet, state, index, middle, paper)
            text = (
                text.strip().center(middle)
                if action.move
                else (sign(action) + text.strip()).center(middle)[:middle]
            )
            canvas.button(x, y, [(text, ink)], act("select", state, index))
    ink = "agent" if state == context.sides[0].agent else f"{paper} bold"
    canvas.write(middle, 1, centre, ink)
