"""How far the table is from the right answer, over time."""

from qtui.agents.notation import number
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.plot import Series, draw_empty_plot, draw_plot
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.titles import whose
from qtui.tui.panes.view_state import act


def draw_error(canvas: Canvas, context: DrawContext) -> None:
    insight = context.insight
    if not insight.answer or insight.error is None:
        canvas.part(1, 0, canvas.width - 2).write_paragraph(0, insight.obstacle or "Solving…", "muted")
        return
    aim = (
        f" · {context.frame.algorithm} heads for the best ε-greedy policy, not Q*"
        if insight.answer.epsilon
        else ""
    )
    if context.frame.gamma_note:
        aim = f" · at the {context.frame.gamma_note}{aim}"
    gap = f"Q − {insight.answer.name}" if context.frame.v is None else f"V − {insight.answer.v_name}"
    canvas.write_runs(
        1,
        0,
        [
            (f"{whose(context)}RMS of {gap}: {number(insight.error)}", "bold"),
            (aim, "muted"),
        ],
    )
    if insight.errors:
        draw_plot(
            canvas.part(0, 1, canvas.width - 1),
            [Series(*insight.errors)],
            "step",
            level=0.0,
            on_click=lambda step: act("go_to_step", round(step)),
        )
    else:
        draw_empty_plot(canvas.part(0, 1, canvas.width - 1), "step", "The curve is not worked out yet.")
