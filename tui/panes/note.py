"""A lesson's page: a few sentences that stay on screen, under the top line."""

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext


def note_of(context: DrawContext) -> str:
    page = context.scene.page
    return f"{page.number}/{page.pages} {page.text}" if page else ""


def note_lines(canvas: Canvas, context: DrawContext) -> list[str]:
    """At most a sixth of the screen, and none while a pane is zoomed."""
    if context.view_state.zoomed or not (note := note_of(context)):
        return []
    lines, most = canvas.part(1, 0, canvas.width - 2).wrap(note), canvas.height // 6
    return lines if len(lines) <= most else [*lines[: most - 1], " ".join(lines[most - 1 :])]


def draw_note(canvas: Canvas, context: DrawContext) -> None:
    for y, line in enumerate(note_lines(canvas, context), 1):
        canvas.write(0, y, " " * canvas.width, "button")
        number = line.partition(" ")[0] if y == 1 else ""
        runs = [(number, "button bold"), (line.removeprefix(number), "button")]
        canvas.part(1, y, canvas.width - 2).write_runs(0, 0, runs)
