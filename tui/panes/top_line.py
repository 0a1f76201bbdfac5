"""The top line: where the run stands, and how good its policy is."""

import math

import numpy as np

from qtui.agents.algorithms import predicts
from qtui.agents.greedy import preferred_actions
from qtui.agents.notation import number
from qtui.agents.timeline.frame import Frame
from qtui.tui.debugger.insight import Insight
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import act

_NOTICEABLE = 0.05  # the share of a value that is lost to the time limit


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


def _greedy(insight: Insight, timed: str) -> list[TextRun]:
    """Green is for a policy that is the best, and loses little to the time limit."""
    runs: list[TextRun] = []
    for value, in_time in zip(insight.greedy, insight.in_time or insight.greedy, strict=True):
        late = in_time < value - _NOTICEABLE * abs(value)
        optimal = insight.best is not None and math.isclose(value, insight.best, rel_tol=1e-9)
        text = "-∞" if value == -math.inf else _value(value)
        runs += [(" v " if runs else "", "muted"), (text, "good" if optimal and not late else "")]
        runs.append((timed.format(_value(in_time)) if late else "", "muted"))
    return runs


def _still_blank(frame: Frame) -> bool:
    """Whether the greedy policy is still mostly a random walk, whose value would only puzzle."""
    if frame.cursor.episodes or (frame.step and frame.agent is None):
        return False
    with_arrows = np.count_nonzero(preferred_actions(frame.ranks, frame.world.legal).any(axis=1))
    return bool(2 * with_arrows < np.count_nonzero(frame.world.acts))


def _errors(context: DrawContext) -> list[list[TextRun]]:
    """How far V is from the true values. A policy that is only evaluated has no greedy one to score."""
    insights = [context.insight_of(side) for side in context.sides]
    errors = [number(float(f"{each.error:.3g}")) for each in insights if each.error is not None]
    if len(errors) < len(insights):
        return []
    choices: list[list[TextRun]] = [
        [(name, "muted"), (" v ".join(errors), "")] for name in ("RMS error ", "error ")
    ]
    v, answer, model = context.frame.v, context.insight.answer, context.world.model
    if len(insights) == 1 and v is not None and answer and model:
        start = model.start > 0
        now, true = (_value(float(model.start[start] @ each[start])) for each in (v, answer.v))
        values = [(now, "good" if now == true else ""), (" · true ", "muted"), (true, "")]
        choices[:0] = [
            [("the start's value ", "muted"), *values, (" · ", "muted"), *choices[0]],
            [("start ", "muted"), *values, (" · ", "muted"), *choices[1]],
        ]
    return choices


def _verdicts(context: DrawContext) -> list[list[TextRun]]:
    """The start's exact value under the greedy policy and under the best, from long to short."""
    insight, frame = context.insight, context.frame
    if frame.gamma_origin == "unknown" and context.world.model:
        return [[("no Q* while γ is unknown", "muted")], [("γ unknown", "muted")]]
    if any(predicts(side.settings) for side in frame.sides):
        return _errors(context)
    if not insight.greedy:
        return []
    best = "diverges" if insight.best is None else _value(insight.best)
    if all(_still_blank(side) for side in frame.sides):
        return [[("best possible ", "muted"), (best, "")], [("best ", "muted"), (best, "")]]
    long, brief = (
        (f" at {frame.gamma_note}", f" at γ {frame.settings.gamma:g}") if frame.gamma_note else ("", "")
    )
    return [
        [(before, "muted"), *_greedy(insight, timed), (between, "muted"), (best, ""), (after, "muted")]
        for before, timed, between, after in (
            ("greedy policy's value ", " ({} within the time limit)", " · best possible ", long),
            ("greedy ", " ({} within the time limit)", " · best ", long),
            ("greedy ", " ({} in time)", " · best ", long),
            ("greedy ", " ({} in time)", " · best ", brief),
            ("greedy ", " ({} in time)", " · best ", ""),
            ("", " ({} in time)", " · best ", ""),
            ("greedy ", "", " · best ", ""),
            ("", "", " · best ", ""),
        )
    ]
