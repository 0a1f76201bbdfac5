"""A script in a line: how it learns, and what there is to say of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qtui.agents.notation import counted
from qtui.tui.debugger.scene import Notice, Scene
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.view_state import act

if TYPE_CHECKING:
    from qtui.agents.scripts.timeline.account import Account


def verdict_of(script: Account) -> TextRun:
    report = script.report
    if report.findings:
        return f"✗ {counted(len(report.findings), 'mistake')}", "bad"
    if not report.runs or len(report.not_judged) > len(report.problems):
        return "not judged" if script.ending else "not judged yet", "muted"
    if script.ending and script.ending.how != "finished":
        return "right until it stopped", "muted"
    return "✓ no mistakes" if script.ending else "✓ right so far", "good"


def draw_learning(canvas: Canvas, script: Account) -> None:
    """In place of the settings, which only the script can change."""
    from qtui.agents.scripts.checker.findings import RULES

    learning, intent, verdict = script.run.learning, script.intent, verdict_of(script)
    runs = [("inferred ", "muted"), (RULES.get(learning.rule or "", "rule ?"), "bold")]
    for name, value, stated in (("α", learning.alpha, intent.alpha), ("γ", learning.gamma, intent.gamma)):
        runs += [(f"  {name} ", "muted"), ("?" if value is None else f"{value:g}", "")]
        runs.append(("↓" if name == "α" and learning.alpha_decays else "", "muted"))
        runs.append(("" if stated in (None, value) else f" (stated {stated:g})", "muted"))
    room = canvas.width - canvas.measure(verdict[0])
    table = [("  table ", "muted"), (script.run.table, "")]
    if script.run.table and canvas.measure(*(text for text, _ in runs + table)) < room:
        runs += table
    canvas.part(0, 0, room - 1).write_runs(0, 0, runs)
    canvas.button(room, 0, [verdict], act("show_checker"))


def ending_word(script: Account | None) -> str:
    return f"script {script.ending.how}" if script and script.ending and script.at_end else ""


def notice_of(script: Account, scene: Scene) -> Notice | None:
    step, ending = scene.latest.step, script.ending
    if script.finding and not scene.moving:
        return Notice(f"✗ {script.finding.kind}: {script.finding.message}", "bad")
    if ending and script.at_end and ending.message:
        back = " N goes back." if script.begun else ""
        return Notice(f"{ending.message[:300].rstrip('.')}.{back}", "bad")
    if ending and script.at_end and script.begun:
        return _at_the_end(script, step)
    if ending and not script.begun:
        return Notice(" ".join(script.report.problems), "bad")
    if script.question:
        return Notice("The script is waiting for its input: n asks again.")
    if not script.begun:
        return Notice(f"Waiting for the first step of {script.name}.")
    remarks = script.report.remarks
    return Notice(" ".join(remarks)) if remarks and step == 0 else None


def _at_the_end(script: Account, step: int) -> Notice:
    """A finding about choices stops nothing, so it may not have been seen yet."""
    ended, report = f"The script has ended, after {counted(step, 'step')}.", script.report
    if report.findings:
        return Notice(f"{ended} 8 shows its {counted(len(report.findings), 'mistake')}.", "bad")
    if report.not_judged:
        return Notice(f"{ended} 8 says why it was not judged.")
    if report.last.headline:
        return Notice(f"{ended} {report.last.headline}")
    return Notice(f"{ended} N and g go back; q quits.")
