"""The whole main screen."""

from collections.abc import Callable, Sequence

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.bottom_lines import Hint, draw_bottom_lines
from qtui.tui.panes.control import draw_control
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.layout import SMALLEST, arrange
from qtui.tui.panes.script.output import draw_output
from qtui.tui.panes.table.pane import draw_table, wanted_size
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
    panes = canvas.part(0, 1, height=canvas.height - 3)
    if context.scene.script and not context.scene.script.begun:
        draw_top_line(canvas.part(0, 0, height=1), context, audience)
        draw_output(panes.box("Output", focused=True), context)
        draw_bottom_lines(canvas, context, hints)
        return
    places = arrange(panes.width, panes.height, context.world, wanted_size(context), len(context.sides) > 1)
    sheets = [sheet_of(context, side) for side in context.sides]
    draw_top_line(canvas.part(0, 0, height=1), context, audience)
    for box, side, sheet in zip(places.worlds, context.sides, sheets, strict=True):
        draw_world(panes.part(*box), context, side, sheet)
    if places.table:
        draw_table(panes.part(*places.table), context, sheets[0])
    draw_control(panes.part(*places.control), context, allowed)
    draw_bottom_lines(canvas, context, hints)
