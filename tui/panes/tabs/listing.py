"""A list with a cursor, as several tabs have."""

from collections.abc import Callable

from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import act


def cursor_in(context: DrawContext, count: int) -> int:
    return max(0, min(context.view_state.row, count - 1))


def draw_list(
    canvas: Canvas, context: DrawContext, count: int, runs_of: Callable[[int], list[TextRun]]
) -> None:
    cursor = cursor_in(context, count)
    first = context.view_state.scroll("list", cursor, canvas.height, count)
    for y, row in enumerate(range(first, min(first + canvas.height, count))):
        chosen = row == cursor and context.view_state.pane == "control"
        canvas.write_runs(
            0,
            y,
            [
                ("▶" if chosen else " ", "key"),
                *((text, f"{ink} bold" if chosen else ink) for text, ink in runs_of(row)),
            ],
        )
        canvas.part(0, y, height=1).on_click(act("choose_row", row))
