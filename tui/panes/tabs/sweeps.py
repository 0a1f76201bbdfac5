"""A planner's sweeps: the curve of their largest change, and a list of the latest."""

import numpy as np

from qtui.agents.notation import counted, number, state_name
from qtui.agents.timeline.sweeps import SweepStatus
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.numbers import short
from qtui.tui.drawing.plot import Series, draw_empty_plot, draw_plot, legend
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.tabs.listing import draw_list
from qtui.tui.panes.titles import side_name, whose
from qtui.tui.panes.view_state import act

_WIDE_RANGE = 1000  # from the largest change to the least, past which the scale is logarithmic
_SMALLEST = 1e-12  # of the largest; a logarithmic scale puts anything less, and 0, here


def change_curves(context: DrawContext) -> tuple[list[Series], bool]:
    """Each planner's largest changes, and whether they are given as powers of ten."""
    lines = [
        Series(
            np.minimum(np.arange(1.0, len(sweeps.changes) + 1) * sweeps.width, side.frame.cursor.episodes),
            sweeps.changes,
            side_name(context, side),
        )
        for side in context.sides
        if (sweeps := side.frame.sweeps)
    ]
    changes = np.concatenate([line.y for line in lines])
    changes = changes[changes > 0]
    if not len(changes) or context.view_state.curve_of_steps == (changes.max() > _WIDE_RANGE * changes.min()):
        return lines, False
    least = max(changes.min(), _SMALLEST * changes.max())
    return [line._replace(y=np.log10(np.maximum(line.y, least))) for line in lines], True


def draw_changes(canvas: Canvas, context: DrawContext) -> None:
    lines, logarithmic = change_curves(context)
    title = "largest change" + (", log scale" if logarithmic else "")
    x = canvas.button(1, 0, [(f"{title}  ", "muted")], act("switch_curve"))
    plot = canvas.part(0, 1, canvas.width - 1)
    if min(len(line.y) for line in lines) < 2:
        draw_empty_plot(plot, "sweep", "The curve begins after two sweeps.")
        return
    if len(lines) > 1:
        keys = legend(canvas, lines)  # without room for it, the runs' colours say enough
        if x + canvas.measure(*(text for text, _ in keys)) <= canvas.width:
            canvas.write_runs(x, 0, keys)
    else:
        canvas.write(x, 0, f"now {short(latest_changes(context)[0])}", "series0")
    draw_plot(
        plot,
        lines,
        "sweep",
        y_range=None if logarithmic else (0, max(line.y.max() for line in lines)),
        y_text=(lambda power: short(float(f"{10**power:.1g}"))) if logarithmic else short,
        on_click=lambda sweep: act("go_to_sweep", round(sweep)),
    )


def latest_changes(context: DrawContext) -> list[float]:
    """The largest change in each planner's last whole sweep."""
    return [float(side.frame.sweeps.recent["change"][0]) for side in context.sides if side.frame.sweeps]


def draw_sweeps(canvas: Canvas, context: DrawContext, sweeps: SweepStatus) -> None:
    if not len(sweeps.recent):
        canvas.write(1, 0, "No sweep has ended yet: e runs to the end of this one.", "muted")
        return
    canvas.write(1, 0, f"{'sweep':>7}{'largest change':>17}   at state", "muted")
    canvas.write_right(0, f"{whose(context).removesuffix(': ')} ", "series0")

    def runs_of(row: int) -> list[TextRun]:
        sweep, change, flips, state, improving = sweeps.recent[row].item()
        where = state_name(context.world, state)[:18] if change else ""
        flipped = f"{counted(flips, 'arrow')} flipped" if flips or improving else ""
        return [
            (f"{sweep:>7,}{number(change):>17}   {where:<20}", ""),
            (f"improvement: {flipped}" if improving else flipped, "good" if improving else "muted"),
        ]

    draw_list(canvas.part(0, 1), context, len(sweeps.recent), runs_of)
