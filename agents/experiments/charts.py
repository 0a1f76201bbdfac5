"""What to plot, as plain numbers: a terminal and Matplotlib draw the same charts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qtui.agents.experiments.moments import Moments
from qtui.agents.experiments.plan import COARSE
from qtui.agents.experiments.results import (
    EARLY,
    FINAL,
    LENGTH,
    MEASURE,
    MEASURED,
    VALUE,
    Results,
    sense,
    stretches,
)
from qtui.agents.loop.episode_stats import RETURN, STEPS
from qtui.agents.settings import declared
from qtui.envs.world import Floats

MOST_LINES = 6
_NEARLY_FLAT = 0.05  # a time limit may cut a few early episodes


class ChartLine(NamedTuple):
    """One line of a chart, with its confidence band."""

    label: str
    x: Floats
    y: Floats
    margin: Floats  # half the 95% band
    colour: int  # lines that belong together share one
    dashed: bool = False


@dataclass(frozen=True)
class Chart:
    """A chart's lines, axes and note."""

    x_label: str
    y_label: str
    lines: Sequence[ChartLine]
    y_range: tuple[float, float] | None = None
    level: tuple[str, float] | None = None  # a named height to compare with
    sweep: bool = False  # the points are settings that were tried
    log_x: bool = False
    note: str = ""
    x_range: tuple[float, float] | None = None


def returns_are_flat(results: Results) -> bool:
    """Whether nearly every episode earned the same, as in a maze, so that only the steps tell anything."""
    early, final = (
        np.array([results.score(variant, score).mean for variant in results.summaries])
        for score in (EARLY, FINAL)
    )
    if not len(final) or any(results.score(variant, FINAL).squares for variant in results.summaries):
        return False
    return bool(
        final[0] and (final == final[0]).all() and np.allclose(early, final, rtol=_NEARLY_FLAT, atol=0)
    )


def returns_scored(results: Results) -> list[int]:
    if results.plan.measured:
        return [MEASURE]
    return [FINAL] if results.plan.window == results.plan.episodes else [EARLY, FINAL]


def informative_scores(results: Results) -> list[int]:
    """The scores to plot and to judge."""
    plan = results.plan
    scores = [LENGTH] if not plan.measured and returns_are_flat(results) else returns_scored(results)
    return [*scores, VALUE] if plan.world.model and plan.acts_on_values else scores


def plotted(results: Results) -> list[int]:
    """The variants that get a curve, in the order of their colours."""
    score = returns_scored(results)[-1]
    sign = sense(results.plan, score)
    ranked = sorted(results.summaries, key=lambda variant: -sign * float(results.score(variant, score).mean))
    return sorted(ranked[:MOST_LINES])


def curve_chart(results: Results, points: int, quantity: int = RETURN) -> Chart:
    plan, stride = results.plan, results.plan.stride(points)
    starts, lengths = stretches(plan, stride)
    lines = []
    for colour, variant in enumerate(plotted(results)):
        curve = results.summaries[variant].curves[stride].at(slice(None), quantity)
        lines.append(
            ChartLine(plan.label(variant), starts + (lengths + 1) / 2, curve.mean, curve.margin(), colour)
        )
    ranked_by = score_title(results, returns_scored(results)[-1])
    notes = [f"the {MOST_LINES} with the best {ranked_by}"] if len(results.summaries) > MOST_LINES else []
    notes += [f"means of {stride:,} {plan.unit}s"] if stride > 1 and not plan.by_step else []
    notes += [f"the walls change at step {plan.world.change.step:,}"] if plan.world.change else []
    measured = "cumulative reward" if plan.by_step else "RMS error"
    y_label = {RETURN: "return", STEPS: "steps per episode", MEASURED: measured}[quantity]
    return Chart(
        "time steps" if plan.by_step else plan.unit,
        y_label,
        lines,
        note="; ".join(notes),
        x_range=(1, max(plan.episodes, 2)),
    )


def _past_the_start(chart: Chart) -> Chart:
    """The chart with its first episodes off the scale, if they would flatten the rest."""
    if not chart.lines:
        return chart
    whole = np.array([line.y for line in chart.lines])
    rest = whole[:, whole.shape[1] // 10 :]
    span = float(np.ptp(rest))
    if not 0 < 4 * span < np.ptp(whole):
        return chart
    low, high = max(whole.min(), rest.min() - span), min(whole.max(), rest.max() + span)
    note = "; ".join(filter(None, [chart.note, "the start is off the scale"]))
    return replace(chart, y_range=(low - span / 20, high + span / 20), note=note)


def _from_zero(chart: Chart) -> Chart:
    """The chart with its scale starting at 0, unless a line goes below that."""
    heights = np.concatenate([[0.0], *(line.y + np.nan_to_num(line.margin) for line in chart.lines)])
    fits = all((line.y >= 0).all() for line in chart.lines) and 0 < heights.max() < np.inf
    return replace(chart, y_range=(0, 1.05 * float(heights.max()))) if fits else chart


def sweep_lines(results: Results, setting: str, score: int) -> list[ChartLine]:
    """A line for each combination of the other settings."""
    plan = results.plan
    groups: dict[str, list[int]] = {}
    for variant in results.summaries:
        groups.setdefault(plan.label(variant, without=setting), []).append(variant)
    lines = []
    for colour, (label, variants) in enumerate(groups.items()):
        variants.sort(key=lambda variant: getattr(plan.variants[variant], setting))
        x = np.array([getattr(plan.variants[variant], setting) for variant in variants], float)
        scores = Moments(*map(np.array, zip(*(results.score(v, score) for v in variants), strict=True)))
        lines.append(ChartLine(label, x, scores.mean, scores.margin(), colour))
    return lines


def score_title(results: Results, score: int) -> str:
    plan = results.plan
    if score == MEASURE:
        return "total reward" if plan.by_step else "final error"
    if score in (LENGTH, VALUE):
        return "steps per episode" if score == LENGTH else "greedy value"
    if plan.window == plan.episodes:
        return "mean return"
    return "early return" if score == EARLY else "final return"


def _sweep_chart(results: Results, setting: str, score: int) -> Chart:
    lines = sweep_lines(results, setting, score)
    tried = sorted({getattr(variant, setting) for variant in results.plan.variants})
    return Chart(
        str(declared()[setting].meta.title),
        score_title(results, score),
        lines[:MOST_LINES],
        sweep=True,
        log_x=len(tried) > 2
        and 0 < 50 * tried[0] <= tried[-1]
        and tried[len(tried) // 2 - 1] < tried[-1] / 4,
        note=f"the first {MOST_LINES} of {len(lines)} lines" if len(lines) > MOST_LINES else "",
    )


def usual_charts(parts: Sequence[Results], points: int) -> list[Chart]:
    """Learning curves, unless a sweep has too many of them; then any sweep."""
    results, swept = parts[0], parts[0].plan.swept
    sweeps = (
        [_sweep_chart(results, swept, s) for s in informative_scores(results) if s != VALUE] if swept else []
    )
    if sweeps and len(results.plan.variants) > MOST_LINES:
        return sweeps
    if results.plan.measured:
        return [_from_zero(curve_chart(results, points, MEASURED)), *sweeps]
    # Coarse in a picture too: single episodes are so noisy that the lines would hide each other.
    curves = curve_chart(results, min(points, COARSE), STEPS if returns_are_flat(results) else RETURN)
    return [_past_the_start(curves), *sweeps]
