"""The learning curve."""

import numpy as np

from qtui.agents.timeline.frame import Curve
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.numbers import short
from qtui.tui.drawing.plot import Series, draw_plot, legend
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.titles import side_name, whose
from qtui.tui.panes.view_state import act

_WINDOWS = 15  # that the smoothing divides the curve into
_SPARK_WIDTH = 24


def smoothed(curve: Curve, of_steps: bool, label: str = "") -> tuple[Series, int]:
    """The trailing mean, and the number of episodes that it is over."""
    means, counts = curve.steps if of_steps else curve.returns, curve.counts
    window = max(1, len(means) // _WINDOWS)
    totals, episodes = (
        np.convolve(column, np.ones(window))[: len(means)] for column in (means * counts, counts)
    )
    return Series(np.cumsum(counts).astype(float), totals / episodes, label), window * curve.width


def _plots_steps(context: DrawContext) -> bool:
    """Where every episode pays the same, as in a maze, only the steps show any learning."""
    returns = context.frame.curve.returns
    return context.view_state.curve_of_steps != bool(len(returns) and returns.min() == returns.max() > 0)


def draw_curve(canvas: Canvas, context: DrawContext) -> None:
    curves = [(side_name(context, side), side.frame.curve) for side in context.sides]
    cache_key = [
        (name, curve.episodes, curve.returns.tobytes(), curve.steps.tobytes()) for name, curve in curves
    ]
    context.view_state.draw_cache.draw(
        canvas, (cache_key, context.view_state.curve_of_steps), lambda part: _draw(part, context)
    )


def _draw(canvas: Canvas, context: DrawContext) -> None:
    of_steps = _plots_steps(context)
    name = "steps" if of_steps else "return"
    sides = [side for side in context.sides if side.frame.curve.episodes > 1]
    if len(sides) < len(context.sides):
        canvas.write_centred(canvas.height // 2, "The curve begins after two episodes.", "faint")
        return
    lines, windows = zip(
        *(smoothed(side.frame.curve, of_steps, side_name(context, side)) for side in sides), strict=True
    )
    if len(lines) > 1:
        keys = legend(canvas, [line._replace(label=f"{line.label} {short(line.y[-1])}") for line in lines])
    else:
        keys = [(f"now {short(lines[0].y[-1])}", "series0")]
    over = f", mean of {short(windows[0])}" if windows[0] > 1 else ""
    x = canvas.button(1, 0, [(f"{name}{over}  ", "muted")], act("switch_curve"))
    canvas.write_runs(x, 0, keys)
    values = np.concatenate([line.y[len(line.y) // 8 :] for line in lines])
    everything = np.concatenate([line.y for line in lines])
    # The first episodes can be so bad that they would flatten all the rest.
    reach = max(values.max() - values.min(), 0.5 * np.abs(values).max()) or np.inf
    limits = max(everything.min(), values.min() - reach / 2), min(everything.max(), values.max() + reach / 2)
    draw_plot(
        canvas.part(0, 1, canvas.width - 1),
        lines,
        "episode",
        y_range=limits,
        on_click=lambda episode: act("go_to_episode", round(episode)),
    )


def sparkline(canvas: Canvas, context: DrawContext) -> list[TextRun]:
    """The curve in a few characters, for when there is no room for more."""
    if context.frame.curve.episodes < 2:
        return []
    returns = smoothed(context.frame.curve, of_steps := _plots_steps(context))[0].y
    points = returns[np.linspace(0, len(returns) - 1, min(len(returns), _SPARK_WIDTH)).astype(int)]
    bars = "_.-=*" if canvas.ascii_only else "▁▂▃▄▅▆▇"
    heights = np.nan_to_num((points - points.min()) / (np.ptp(points) or 1)) * (len(bars) - 1)
    line = "".join(bars[height] for height in heights.round().astype(int))
    return [
        (whose(context) + ("steps " if of_steps else "return "), "muted"),
        (line, "muted"),
        (f" {short(returns[-1])}", "muted"),
    ]
