"""A chart on a canvas."""

import numpy as np

from qtui.agents.experiments.charts import Chart
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.plot import Series, draw_plot, legend


def draw_chart(canvas: Canvas, chart: Chart) -> None:
    """A heading, the plot, and as many lines of legend as it takes."""
    series = [
        Series(np.log10(x) if chart.log_x else x, y, label, (y - margin, y + margin))
        for label, x, y, margin, *_ in chart.lines
    ]
    names = legend(canvas, series)
    if chart.level:
        names.append((f"{'..' if canvas.ascii_only else '⠂⠂'} {chart.level[0]}", "muted"))
    rows = _in_rows(canvas.part(5, 0), names)
    canvas.write_runs(0, 0, [(chart.y_label, "bold"), (f"  {chart.note}", "muted")])
    draw_plot(
        canvas.part(0, 1, height=canvas.height - 1 - len(rows)),
        series,
        f"log10 {chart.x_label}" if chart.log_x else chart.x_label,
        level=chart.level[1] if chart.level else None,
        x_range=chart.x_range,
        y_range=chart.y_range or _with_bands(series),
    )
    for y, row in enumerate(rows, canvas.height - len(rows)):
        canvas.write_runs(5, y, row)


def _in_rows(canvas: Canvas, names: list[TextRun]) -> list[list[TextRun]]:
    rows: list[list[TextRun]] = []
    for name in names:
        if not rows or canvas.measure(name[0], *(text for text, _ in rows[-1])) > canvas.width:
            rows.append([])
        rows[-1].append(name)
    return rows


def _with_bands(series: list[Series]) -> tuple[float, float] | None:
    """A range that holds a sweep's intervals, lest noise look like a slope."""
    edges = np.concatenate([[np.nan], *(edge for line in series for edge in line.band or ())])
    edges = edges[np.isfinite(edges)]
    return (float(edges.min()), float(edges.max())) if len(edges) else None
