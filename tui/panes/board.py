"""The whole main screen."""

from collections.abc import Callable, Sequence

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.bottom_lines import Hint, draw_bottom_lines
from qtui.tui.panes.control import draw_control
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.layout import SMALLEST, Box, PaneBoxes, arrange
from qtui.tui.panes.note import draw_note, note_lines
from qtui.tui.panes.script.output import draw_output
from qtui.tui.panes.table.pane import draw_table
from qtui.tui.panes.top_line import draw_top_line
from qtui.tui.panes.views import sheet_of
from qtui.tui.panes.world.pane import draw_world


def draw_board(
    canvas: Canvas,
    context: DrawContext,
    hints: Sequence[Hint],
    allowed: Callable[[str], bool],
    audience: str = "",
) -> None:
    if canvas.width < SMALLEST[0] or canvas.height < SMALLEST[1]:
        needs = (
            f"qtui needs {SMALLEST[0]}×{SMALLEST[1]}, and this terminal is {canvas.width}×{canvas.height}."
        )
        canvas.write_paragraph(max(canvas.height // 2 - 1, 0), f"{needs} Enlarge it, or press q to quit.")
        return
    draw_top_line(canvas.part(0, 0, height=1), context, audience)
    if context.scene.script and not context.scene.script.begun:
        draw_output(canvas.part(*_room(canvas, context)).box("Output", focused=True), context)
    else:
        draw_note(canvas, context)
        _draw_panes(canvas, context, allowed)
    draw_bottom_lines(canvas, context, hints)


def pane_boxes(canvas: Canvas, context: DrawContext) -> PaneBoxes:
    return arrange(_room(canvas, context), context)


def _room(canvas: Canvas, context: DrawContext) -> Box:
    """Between the note and the last two lines."""
    top = 1 + len(note_lines(canvas, context))
    return Box(0, top, canvas.width, canvas.height - top - 2)


def _draw_panes(canvas: Canvas, context: DrawContext, allowed: Callable[[str], bool]) -> None:
    places = pane_boxes(canvas, context)
    sheets = [sheet_of(context, side) for side in context.sides]
    for box, side, sheet in zip(places.worlds, context.sides, sheets, strict=False):
        draw_world(canvas.part(*box), context, side, sheet)
    for box, sheet in zip(places.tables, sheets, strict=False):
        draw_table(canvas.part(*box), context, sheet)
    if places.control:
        draw_control(canvas.part(*places.control), context, allowed)
