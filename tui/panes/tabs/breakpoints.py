"""The breakpoints and their hits."""

from qtui.agents.notation import counted
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.tabs.listing import draw_list
from qtui.tui.panes.view_state import act


def draw_breakpoints(canvas: Canvas, context: DrawContext) -> None:
    points = context.scene.breakpoints
    if not points:
        canvas.write(1, 0, "None yet. b adds one; B breaks on the selected cell.", "muted")
        return

    def runs_of(row: int) -> list[TextRun]:
        text, enabled, hits = points[row]
        switch = ("● on  ", "good") if enabled else ("○ off ", "muted")
        return [switch, (f"{counted(hits, 'hit'):>10}  ", "muted"), (text, "" if enabled else "muted")]

    canvas.write(1, 0, "enter: on or off · delete: remove · c: next hit · C: the one before", "muted")
    draw_list(canvas.part(0, 1), context, len(points), runs_of)


def breakpoint_actions(context: DrawContext) -> list[str]:
    return [act("switch_breakpoint", row) for row in range(len(context.scene.breakpoints))]
