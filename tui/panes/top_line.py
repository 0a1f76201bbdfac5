"""The top line: where the run stands, and how good its policy is."""

import math

from qtui.agents.notation import number
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import act


def draw_top_line(canvas: Canvas, context: DrawContext, audience: str) -> None:
    frame = context.frame
    algorithms = " v ".join(dict.fromkeys(side.frame.algorithm for side in context.sides))
    step = f"step {frame.step:,}"
    title = canvas.spell(context.world.title)[: max(canvas.width - canvas.measure(algorithms, step) - 14, 8)]
    x = canvas.write(0, 0, " qtui ", "chosen") + 2
    x = canvas.button(x, 0, [(title, "bold")], act("choose_world")) + 2
    x = canvas.button(x, 0, [(algorithms, "")], act("parameters", "algorithm")) + 2
    x = canvas.button(x, 0, [(step, "bold")], act("go_to")) + 2
    x = canvas.write(x, 0, f"{audience}  " if audience else "", "accent")
    for runs in _verdicts(context):
        width = canvas.measure(*(text for text, _ in runs))
        if x + width < canvas.width:
            canvas.button(canvas.width - width - 1, 0, runs, act("show_tab", 6))
            return


def _value(value: float) -> str:
    return "undefined" if math.isnan(value) else number(float(f"{value:.4g}"))


def _verdicts(context: DrawContext) -> list[list[TextRun]]:
    """The start's exact value under the greedy policy and under the best, from long to short."""
    insight, frame = context.insight, context.frame
    if frame.gamma_origin == "unknown" and context.world.model:
        return [[("no Q* while γ is unknown", "muted")], [("γ unknown", "muted")]]
    if not insight.greedy:
        return []
    best = "diverges" if insight.best is None else _value(insight.best)
    greedy: list[TextRun] = []
    for value in insight.greedy:
        optimal = insight.best is not None and math.isclose(value, insight.best, rel_tol=1e-9)
        greedy += [(" v " if greedy else "", ""), (_value(value), "good" if optimal else "")]
    long, brief = (
        (f" at {frame.gamma_note}", f" at γ {frame.settings.gamma:g}") if frame.gamma_note else ("", "")
    )
    return [
        [(before, "muted"), *greedy, (between, "muted"), (best, ""), (after, "muted")]
        for before, between, after in (
            ("greedy policy's value ", " · best possible ", long),
            ("greedy ", " · best ", long),
            ("greedy ", " · best ", brief),
            ("greedy ", " · best ", ""),
            ("", " · best ", ""),
        )
    ]
