"""The learning curve."""

from functools import lru_cache

import numpy as np

from qtui.agents.timeline.frame import Curve, Frame
from qtui.envs.world import Floats, Model
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.numbers import short
from qtui.tui.drawing.plot import Series, draw_empty_plot, draw_plot, legend
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.tabs.sweeps import change_curves, draw_changes, latest_changes
from qtui.tui.panes.titles import side_name
from qtui.tui.panes.view_state import act

_WINDOWS = 15  # that the smoothing divides the curve into
_SPARK_WIDTH = 24


def smoothed(curve: Curve, of_steps: bool, label: str = "") -> tuple[Series, int]:
    """The trailing mean, and the number of episodes that it is over.

    It never reaches back more than half way to the start, so the first episodes are soon left behind.
    """
    means, counts = curve.steps if of_steps else curve.returns, curve.counts
    window = max(1, len(means) // _WINDOWS)
    ends = np.arange(1, len(means) + 1)
    begins = np.maximum(ends - window, ends // 2)
    with np.errstate(invalid="ignore"):
        totals, episodes = (
            sums[ends] - sums[begins]
            for sums in (np.cumsum([0, *column]) for column in (means * counts, counts))
        )
    return Series(np.cumsum(counts).astype(float), totals / episodes, label), window * curve.width


def usual_range(curves: list[Floats]) -> tuple[float, float]:
    """Limits that hold the last three quarters of each curve, and of the rest what does not dwarf those.

    The first episodes can be so bad that they would flatten all that follows.
    """
    later, everything = np.concatenate([y[len(y) // 4 :] for y in curves]), np.concatenate(curves)
    reach = max(np.ptp(later), 0.5 * np.abs(later).max()) / 2 or np.inf
    return max(everything.min(), later.min() - reach), min(everything.max(), later.max() + reach)


def _learners(context: DrawContext) -> list[Side]:
    """A planner beside a learner has no returns to show."""
    return [side for side in context.sides if not side.frame.sweeps]


def _plots_steps(context: DrawContext) -> bool:
    """Where every episode pays the same, as in a maze, only the steps show any learning."""
    returns, model = context.frame.curve.returns, context.world.model
    alike = bool(len(returns) and returns.min() == returns.max() > 0) or bool(model and _pays_alike(model))
    return context.view_state.curve_of_steps != alike


@lru_cache(maxsize=2)
def _pays_alike(model: Model) -> bool:
    """Whether every way to end pays the same prize, and nothing else pays."""
    paid = (model.probability > 0) & ((model.reward != 0) | model.ends)
    paid &= model.next_state != np.arange(len(paid))[:, None, None]  # an end leads to itself, for nothing
    prizes = np.unique(model.reward[paid])
    return bool(len(prizes) == 1 and prizes[0] > 0 and model.ends[paid].all() and model.reward.min() >= 0)


def draw_curve(canvas: Canvas, context: DrawContext) -> None:
    def plotted(frame: Frame) -> list[Floats]:
        return [frame.sweeps.changes] if frame.sweeps else [frame.curve.returns, frame.curve.steps]

    cache_key = [
        (side_name(context, side), side.frame.cursor.episodes, *(y.tobytes() for y in plotted(side.frame)))
        for side in context.sides
    ]
    draw = draw_changes if context.frame.sweeps else _draw
    context.view_state.draw_cache.draw(
        canvas, (cache_key, context.view_state.curve_of_steps), lambda part: draw(part, context)
    )


def _draw(canvas: Canvas, context: DrawContext) -> None:
    of_steps = _plots_steps(context)
    name = "steps" if of_steps else "return"
    sides = [side for side in context.sides if side.frame.curve.episodes > 1]
    if len(sides) < len(_learners(context)):
        canvas.write(1, 0, name, "muted")
        draw_empty_plot(
            canvas.part(0, 1, canvas.width - 1), "episode", "The curve begins after two episodes."
        )
        return
    lines, windows = zip(
        *(smoothed(side.frame.curve, of_steps, side_name(context, side)) for side in sides), strict=True
    )
    if len(lines) > 1:
        keys = legend(canvas, [line._replace(label=f"{line.label} {short(line.y[-1])}") for line in lines])
    else:
        keys = [(f"now {short(lines[0].y[-1])}", "series0")]
    over = f", mean of {short(windows[0])}" if windows[0] > 1 else ""
    over = over if canvas.measure(name, over, *(text for text, _ in keys)) < canvas.width else ""
    x = canvas.button(1, 0, [(f"{name}{over}  ", "muted")], act("switch_curve"))
    canvas.write_runs(x, 0, [*keys[:-1], (keys[-1][0].rstrip(), keys[-1][1])])
    draw_plot(
        canvas.part(0, 1, canvas.width - 1),
        lines,
        "episode",
        x_range=(1, max(line.x[-1] for line in lines)),
        y_range=usual_range([line.y for line in lines]),
        filled=True,
        on_click=lambda episode: act("go_to_episode", round(episode)),
    )


def sparkline(canvas: Canvas, context: DrawContext) -> list[TextRun]:
    """Each curve in a few characters, for when there is no room for more."""
    if any(side.frame.cursor.episodes < 2 for side in (context.sides[0], *_learners(context))):
        return []
    if context.frame.sweeps:
        curves, name = [line.y for line in change_curves(context)[0]], "largest change"
        latest, (low, high) = (
            latest_changes(context),
            (float(min(map(min, curves))), float(max(map(max, curves)))),
        )
    else:
        name = "steps" if _plots_steps(context) else "return"
        curves = [smoothed(side.frame.curve, name == "steps")[0].y for side in _learners(context)]
        latest, (low, high) = [curve[-1] for curve in curves], usual_range(curves)
    runs, bars = [(name, "muted")], "_.-=*" if canvas.ascii_only else "▁▂▃▄▅▆▇"
    for index, curve in enumerate(curves):
        points = curve[
            np.linspace(0, len(curve) - 1, min(len(curve), _SPARK_WIDTH // len(curves))).astype(int)
        ]
        heights = np.nan_to_num((points - low) / (high - low or 1)).clip(0, 1) * (len(bars) - 1)
        line = "".join(bars[height] for height in heights.round().astype(int))
        runs += [(" v" * index, "muted"), (f" {line} {short(latest[index])}", f"series{index}")]
    return runs
