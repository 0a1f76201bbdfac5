"""What the script has printed. What it printed after the step on show is faint."""

from rich.cells import chop_cells

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.tabs.listing import cursor_in
from qtui.tui.panes.view_state import act


def draw_output(canvas: Canvas, context: DrawContext) -> None:
    script = context.scene.script
    if not script or not script.output:
        canvas.write(1, 0, "The script has printed nothing.", "muted")
        return
    lines = script.output
    cursor = len(lines) - 1 - cursor_in(context, len(lines))
    end = max(cursor + 1, min(canvas.height, len(lines)))
    rows = [
        (index, piece)
        for index in range(max(end - canvas.height, 0), end)
        for piece in chop_cells(canvas.spell(lines[index].text), canvas.width - 2) or [""]
    ]
    first = min(max(len(rows) - canvas.height, 0), [index for index, _ in rows].index(cursor))
    for y, (index, piece) in enumerate(rows[first : first + canvas.height]):
        line = lines[index]
        if index == cursor and context.view_state.row and context.view_state.pane == "control":
            canvas.write(0, y, "▶", "key")
        canvas.write(
            1, y, piece, "bad" if line.traceback else "faint" if line.step > context.frame.step else ""
        )


def output_actions(context: DrawContext) -> list[str]:
    script = context.scene.script
    return [act("go_to_step", line.step) for line in reversed(script.output)] if script else []
