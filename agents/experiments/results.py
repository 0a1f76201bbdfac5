"""What is kept of the runs. None of it grows with their number."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qtui.agents.experiments.moments import Moments
from qtui.agents.experiments.plan import Plan
from qtui.agents.loop.episode_stats import RETURN, STEPS
from qtui.envs.world import Floats, Ints

# A run's scores: mean return over its first and its last episodes, mean steps an episode, the last
# MEASURED, and, of its final greedy policy, the exact value, whether it loops, and whether that is infinite.
EARLY, FINAL, LENGTH, MEASURE, VALUE, LOOPS, INFINITE = range(7)
SCORES = 7
# What is compared seed by seed: the first five scores, and which variant's value is the higher.
VALUE_SIGN = 5

MEASURED = 2  # a curve's quantity after RETURN and STEPS, if the plan has one

_ROUNDING = 1e-9


class Extreme(NamedTuple):
    """A variant's best or worst run. `k` is its number, counted from 0."""

    final_return: float
    steps: float  # an episode
    k: int
    gain: float = 0.0  # the reward in all, or minus the error, if the plan measures one of them

    @property
    def merit(self) -> tuple[float, float, float]:
        """Steps settle a tie, as in a maze where every episode earns the same."""
        return self.gain, self.final_return, -self.steps


class Summary(NamedTuple):
    """The statistics of some runs of one variant."""

    runs: int
    scores: Moments  # by score
    curves: Mapping[int, Moments]  # by stride; each by [point, RETURN or STEPS]
    worst: Extreme
    best: Extreme

    def merged(self, later: "Summary") -> "Summary":
        return Summary(
            self.runs + later.runs,
            self.scores.merged(later.scores),
            {stride: curve.merged(later.curves[stride]) for stride, curve in self.curves.items()},
            min(self.worst, later.worst, key=lambda run: run.merit),
            max(self.best, later.best, key=lambda run: run.merit),
        )


def return_scores(plan: Plan, curves: Floats) -> Floats:
    """EARLY, FINAL, LENGTH and MEASURE by run."""
    parts = curves[:, : plan.window, RETURN], curves[:, -plan.window :, RETURN], curves[:, :, STEPS]
    last = curves[:, -1, MEASURED] if plan.measured else np.zeros(len(curves))
    return np.stack([*(part.mean(axis=1) for part in parts), last], axis=1)


def sense(plan: Plan, score: int) -> int:
    """1 if more of this score is better, and -1 if less is."""
    return -1 if score == LENGTH or (score == MEASURE and plan.of_error) else 1


def summarise(plan: Plan, first: int, curves: Floats, scores: Floats) -> Summary:
    """The summary of one run or more, numbered from `first`."""
    thinned = {}
    for stride in plan.strides:
        starts, lengths = stretches(plan, stride)
        points = curves if stride == 1 else np.add.reduceat(curves, starts, axis=1) / lengths[:, None]
        thinned[stride] = Moments.of(points)
    final, steps = scores[:, FINAL], scores[:, LENGTH]
    gain = sense(plan, MEASURE) * scores[:, MEASURE]
    ends = np.lexsort((-steps, final, gain))[0], np.lexsort((steps, -final, -gain))[0]
    worst, best = (Extreme(float(final[k]), float(steps[k]), first + int(k), float(gain[k])) for k in ends)
    return Summary(len(curves), Moments.of(scores), thinned, worst, best)


def stretches(plan: Plan, stride: int) -> tuple[Ints, Ints]:
    """For each point of a curve, the episodes before it and the episodes in it."""
    starts = np.arange(0, plan.episodes, stride)
    return starts, np.minimum(stride, plan.episodes - starts)


@dataclass(frozen=True, eq=False)
class Results:
    """A plan's results so far: a summary of each variant, and the differences between them seed by seed."""

    plan: Plan
    summaries: Mapping[int, Summary]  # by variant, of those with a finished run
    gaps: Moments | None = None  # by [variant, other variant, score]: the first minus the second

    @property
    def runs(self) -> int:
        return sum(summary.runs for summary in self.summaries.values())

    def score(self, variant: int, score: int) -> Moments:
        return self.summaries[variant].scores.at(score)

    def with_runs(self, variant: int, summary: Summary) -> "Results":
        merged = self.summaries[variant].merged(summary) if variant in self.summaries else summary
        return replace(self, summaries=dict(sorted({**self.summaries, variant: merged}.items())))

    def with_pairs(self, scores: Sequence[Floats]) -> "Results":
        """These results with more seed-by-seed differences between the variants.

        `scores` has each variant's scores on the same seeds, with NaN for a run that did not finish.
        """
        table = np.stack(scores, axis=1)[:, :, :VALUE_SIGN]
        rows = [Moments.of(_gaps(table[:, [variant]], table)) for variant in range(len(scores))]
        gaps = Moments(*map(np.stack, zip(*rows, strict=True)))
        return replace(self, gaps=self.gaps.merged(gaps) if self.gaps else gaps)

    def worst(self) -> tuple[int, Extreme]:
        """The variant and run with the lowest final return."""
        variant = min(self.summaries, key=lambda variant: self.summaries[variant].worst.merit)
        return variant, self.summaries[variant].worst


def _gaps(own: Floats, others: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        gaps = np.where(own == others, 0.0, own - others)
    gaps[np.abs(gaps) < _ROUNDING * np.abs(own)] = 0
    return np.concatenate([gaps, np.sign(gaps[:, :, [VALUE]])], axis=2)
