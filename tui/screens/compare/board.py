"""Drawing the screen that compares many seeds."""

from typing import NamedTuple

from qtui.agents.experiments.charts import usual_charts
from qtui.agents.experiments.plan import COARSE
from qtui.agents.experiments.results import Results
from qtui.agents.notation import counted
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.chart import draw_chart
from qtui.tui.screens.compare.summary import findings, how_it_did, table

_BAR_WIDTH = 16
_HEADINGS = 2


class CompareView(NamedTuple):
    """All that the comparison screen draws: the results so far, and what the user has chosen."""

    results: Results
    lists: str  # as typed
    chosen: int  # variant
    chart: int
    problem: str


def draw_board(canvas: Canvas, view: CompareView) -> None:
    results, plan = view.results, view.results.plan
    _draw_top(canvas.part(1, 0, canvas.width - 2, 1), results)
    fields = [("r", counted(plan.runs, "run"), "runs"), ("e", counted(plan.episodes, plan.unit), "episodes")]
    _draw_keys(canvas.part(1, 1, canvas.width - 2, 1), [*fields, ("l", view.lists, "lists")], "")

    rows = min(len(plan.variants), max(2, canvas.height // 6))
    found = findings([results])
    height = 2 + _HEADINGS + rows + (3 if len(plan.variants) > 1 else 0)
    charts = usual_charts([results], COARSE)
    top = canvas.part(0, 2, height=canvas.height - 3 - height)
    if results.runs:
        chart = charts[view.chart % len(charts)]
        draw_chart(top.part(1, 0, top.width - 2), chart)
    elif not view.problem:
        top.write_centred(top.height // 2, "Waiting for the first run…", "muted")
    if view.problem:
        top.part(1, 0, top.width - 2).write_paragraph(0, view.problem, "bad")

    frame = canvas.part(0, canvas.height - 1 - height, height=height)
    inside = frame.box("Summary", "± is a 95% interval")
    _draw_table(inside.part(0, 0, height=_HEADINGS + rows), view)
    width = max((len(finding.subject) for finding in found), default=0) + 2
    for y, (subject, text, ink) in enumerate(found, _HEADINGS + rows):
        inside.write_runs(1, y, [(subject.ljust(width), "muted"), (text, ink)])
    if summary := results.summaries.get(view.chosen):
        worst, best = summary.worst, summary.best
        ends = f"worst run {worst.k} ({how_it_did(results, worst)}), best run {best.k}"
        frame.caption((f"{plan.label(view.chosen)}: {ends}", "muted"))

    keys = [("↑↓", "choose", "move(1)"), ("w", "open worst", "open('worst')"), ("b", "best", "open('best')")]
    keys += [
        ("k", "run k", "run"),
        *([("v", "next plot", "chart")] if len(charts) > 1 else []),
        ("esc", "close", "close"),
    ]
    _draw_keys(canvas.part(1, canvas.height - 1), keys, "muted")


def _draw_top(canvas: Canvas, results: Results) -> None:
    plan = results.plan
    total = plan.runs * len(plan.variants)
    filled = _BAR_WIDTH * results.runs // total
    bar = [("█" * filled, "accent"), ("░" * (_BAR_WIDTH - filled) + "  ", "faint")]
    status = [
        *(bar if results.runs < total else []),
        (f"{results.runs:,} of {counted(total, 'run')}", "muted"),
    ]
    start = canvas.width - canvas.measure(*(text for text, _ in status))
    canvas.part(0, 0, start - 1).write_runs(0, 0, [("Many seeds   ", "key"), (plan.world.title, "bold")])
    canvas.write_runs(start, 0, status)


def _draw_table(canvas: Canvas, view: CompareView) -> None:
    """It scrolls to keep the chosen variant in sight."""
    lines, rows = table([view.results], canvas.part(1, 0), fit=True), canvas.height - _HEADINGS
    first = max(0, min(view.chosen - rows // 2, len(lines) - _HEADINGS - rows))
    for y, line in enumerate(lines[:_HEADINGS]):
        canvas.write_runs(1, y, line)
    if rows < len(lines) - _HEADINGS:
        canvas.write(1, 1, f"{view.chosen + 1} of {len(lines) - _HEADINGS}", "muted")
    for y, variant in enumerate(range(first, first + rows), _HEADINGS):
        marker = ("▶" if variant == view.chosen else " ", "key")
        canvas.button(0, y, [marker, *lines[_HEADINGS + variant]], f"choose({variant})")


def _draw_keys(canvas: Canvas, keys: list[tuple[str, str, str]], ink: str) -> None:
    x = 0
    for key, label, action in keys:
        x = canvas.button(x, 0, [(key, "key"), (f" {label}", ink)], action) + 2
