"""Why is this value what it is? Its course over time, and the updates that wrote it."""

import math

from qtui.agents.notation import counted, number, symbol
from qtui.tui.debugger.insight import ValueHistory
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.plot import Series, draw_plot
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.tabs.listing import draw_list
from qtui.tui.panes.titles import whose
from qtui.tui.panes.view_state import act

_LIST_WIDTH = 42


def _value_history(context: DrawContext) -> ValueHistory | None:
    value_history = context.insight.value_history
    return value_history if value_history and value_history.cell == context.cell else None


def _draw_heading(canvas: Canvas, context: DrawContext) -> float | None:
    """It is about a state's value if the run keeps V, and else an action's. Returns the true value."""
    (state, action), frame, answer = context.cell, context.frame, context.insight.answer
    if frame.v is None:
        name, value = f"Q({state},{symbol(context.world, state, action)})", frame.q[state, action]
        true = answer and (answer.name, float(answer.q[state, action]))
        count = counted(int(frame.visits[state, action]), "visit")
    else:
        name, value = f"V({state})", frame.v[state]
        true = answer and (answer.v_name, float(answer.v[state]))
        visits = frame.visits[state]
        count = counted(int(visits[0]), "backup") if frame.sweeps else counted(int(visits.sum()), "visit")
    true = true if answer and answer.reachable[state] else None
    heading = [
        (f"{whose(context)}{name} = {number(value)}", "bold"),
        (f" · {count}" + (f" · {true[0]} {number(true[1])}" if true else ""), "muted"),
        (" · [ ] other action" if frame.v is None else "", "faint"),
    ]
    canvas.write_runs(1, 0, heading)
    return true[1] if true else None


def draw_history(canvas: Canvas, context: DrawContext) -> None:
    right = _draw_heading(canvas, context)
    if not (value_history := _value_history(context)):
        return
    width = max(_LIST_WIDTH, min(canvas.width // 2, 60))
    plot, listing = canvas.part(0, 1, canvas.width - width - 1), canvas.part(canvas.width - width, 1)
    draw_plot(
        plot,
        [Series(*value_history.past)],
        "step",
        level=right,
        on_click=lambda step: act("go_to_step", round(step)),
    )
    writes = value_history.writes
    if not len(writes):
        listing.write(1, 0, "No update has written it.", "muted")
        return
    steps = len(f"{writes[0]['step']:,}")

    def runs_of(row: int) -> list[TextRun]:
        write = writes[row]
        same_action = context.frame.v is not None or write["action"] == context.cell[1]
        own = write["state"] == context.cell[0] and same_action and write["new"] == write["watched"]
        cause = f"target {number(write['target'])}" if own else f"at state {write['state']}"
        if own and math.isnan(write["target"]):
            cause = f"reward {number(write['reward'])}"
        if context.frame.sweeps:
            cause = f"in sweep {write['episode']:,}"
        return [
            (f"{write['step']:>{max(steps, 4)},}", "muted"),
            (f"{number(write['watched']):>10}", ""),
            (f"  {cause}", "muted"),
        ]

    listing.write(
        1,
        0,
        f"{'step':>{steps}}{'became':>10}  {'' if value_history.all_writes else '(the latest)'}",
        "muted",
    )
    draw_list(listing.part(0, 1), context, len(writes), runs_of)


def write_actions(context: DrawContext) -> list[str]:
    value_history = _value_history(context)
    return (
        [act("go_to_step", step) for step in value_history.writes["step"].tolist()] if value_history else []
    )
