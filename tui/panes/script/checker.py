"""The checker's verdict, its findings, and what it could not judge."""

from typing import NamedTuple

from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.script.status import verdict_of
from qtui.tui.panes.tabs.listing import cursor_in
from qtui.tui.panes.view_state import act


class CheckerRow(NamedTuple):
    """One entry of the Checker tab, and what Enter does on it."""

    heading: list[TextRun]
    paragraphs: list[TextRun]
    action: str = act("focus", "control")


def _entries(context: DrawContext) -> list[CheckerRow]:
    if not (script := context.scene.script):
        return []
    report, entries = script.report, []
    for found in report.findings:
        where = f"  first at step {found.step:,}, {found.place}"
        paragraphs = [(found.message, ""), (f"Mend: {found.mend}", "good")]
        entries.append(
            CheckerRow(
                [(found.kind, "bad bold"), (where, "muted")], paragraphs, act("go_to_finding", found.step)
            )
        )
    run = script.run
    entries += [CheckerRow([], [(run.headline, "bad")])] if run.headline else []
    entries += [CheckerRow([], [(f"Not judged: {doubt}", "")]) for doubt in report.not_judged]
    entries += [CheckerRow([], [(f"{subject.capitalize()}: {fact}.", "") for subject, fact in run.facts])]
    notes = (*report.remarks, *run.notes, f"It runs in {script.python}.")
    return entries + [CheckerRow([], [(f"Note: {note}", "muted")]) for note in notes]


def draw_checker(canvas: Canvas, context: DrawContext) -> None:
    if not (script := context.scene.script):
        return
    report, entries, (verdict, ink) = script.report, _entries(context), verdict_of(script)
    body = canvas.part(1, 1, canvas.width - 2)
    cursor, rows = cursor_in(context, len(entries)), []
    for index, (heading, paragraphs, _) in enumerate(entries):
        lines = [[(line, ink)] for text, ink in paragraphs for line in body.wrap(text)]
        rows += [(index, runs) for runs in (heading, *lines) if runs]
        if body.height > 8:
            rows.append((index, []))
    own = [y for y, (index, _) in enumerate(rows) if index == cursor] or [0]
    first = min(own[0], max(own[-1] + 1 - body.height, 0))
    hints = " · enter goes to its step" if report.findings else ""
    hints += " · ↑↓" if len(rows) > body.height else ""
    judged = f" · {script.run.judged:,} of {script.run.steps:,} steps judged"
    canvas.write_runs(1, 0, [(verdict, f"{ink} bold"), (judged, "muted"), (hints, "faint")])
    for y, (index, runs) in enumerate(rows[first : first + body.height]):
        body.write_runs(0, y, runs)
        body.part(0, y, height=1).on_click(act("choose_row", index))
        if first + y == own[0] and context.view_state.pane == "control":
            canvas.write(0, y + 1, "▶", "key")


def checker_actions(context: DrawContext) -> list[str]:
    return [entry.action for entry in _entries(context)]
