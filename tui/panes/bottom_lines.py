"""The last two lines: a message, and the keys."""

from collections.abc import Sequence
from typing import NamedTuple

from qtui.agents.notation import action_symbol, counted
from qtui.agents.timeline.sweeps import SweepStatus
from qtui.tui.debugger.scene import Activity, Notice
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.script.status import notice_of
from qtui.tui.panes.titles import side_name, whose
from qtui.tui.panes.view_state import act


class Hint(NamedTuple):
    """A key and its label, on the last line."""

    key: str
    label: str
    command: str
    rank: int  # the lowest stay when there is little room


def message_of(context: DrawContext) -> Notice:
    for notice in (context.view_state.notice, context.scene.notice):
        if notice.text:
            return notice
    if context.scene.activity is Activity.BY_HAND and context.view_state.steers:
        return Notice(_how_to_steer(context))
    if (
        (script := context.scene.script)
        and not context.scene.inside
        and (from_script := notice_of(script, context.scene))
    ):
        return from_script
    if from_sweeps := _about_sweeps(context):
        return from_sweeps
    return Notice(context.insight.diagnosis and whose(context) + context.insight.diagnosis, "muted")


def _about_sweeps(context: DrawContext) -> Notice | None:
    """That the sweeps have settled, or that a stage of policy iteration has just ended."""
    texts, ink = [], "good"
    for side in context.sides:
        if (sweeps := side.frame.sweeps) and (text := sweeps.verdict or _about_stage(context, sweeps)):
            brief = f"{side_name(context, side)}: {text[0].lower()}{text[1:].split(':')[0].rstrip('.')}."
            texts.append(brief if context.frame.rival else text)
            ink = "bad" if sweeps.verdict and not sweeps.converged else ink
    return Notice(" ".join(texts), ink) if texts else None


def _about_stage(context: DrawContext, sweeps: SweepStatus) -> str:
    if context.scene.moving or context.scene.inside or sweeps.done < sweeps.length:
        return ""
    if sweeps.improving:
        flips = counted(sweeps.flips, "arrow")
        return f"Improvement {sweeps.improvements:,} flipped {flips}: i evaluates the new policy."
    return (
        "V has settled for this policy: i improves it, or n one state at a time."
        if sweeps.next_stage == "improve"
        else ""
    )


def _how_to_steer(context: DrawContext) -> str:
    actions = context.world.actions_in(context.scene.latest.cursor.state)
    keys = ["Arrow keys move"] if any(action.move for action in actions) else []
    keys += [
        f"{(index + 1) % 10} {action_symbol(action)}"
        for index, action in enumerate(actions[:10])
        if not action.move
    ]
    waiting = (
        f" {context.frame.algorithm} updates once it knows your next move." if context.scene.inside else ""
    )
    return f"{', '.join(keys)}; m or esc stops.{waiting}"


def draw_bottom_lines(canvas: Canvas, context: DrawContext, hints: Sequence[Hint]) -> None:
    """A long message takes the keys' line, and a longer one covers the panes' last rows."""
    text, ink = message_of(context)
    area = canvas.part(1, 0, canvas.width - 2)
    lines = area.wrap(text)[:6]
    top = canvas.height - max(len(lines), 2)
    canvas.part(0, top).fill(" ")
    for row, line in enumerate(lines):
        area.write(0, top + row, line, ink)
    if len(lines) <= 1:
        draw_keys(area.part(0, canvas.height - 1), hints)


def draw_keys(canvas: Canvas, hints: Sequence[Hint]) -> None:
    shown, x = list(hints), 0
    while sum(len(hint.key) + len(hint.label) + 3 for hint in shown) - 2 > canvas.width:
        shown.remove(max(shown, key=lambda hint: hint.rank))
    for hint in shown:
        x = canvas.button(x, 0, [(hint.key, "key"), (f" {hint.label}", "muted")], act(hint.command)) + 2
