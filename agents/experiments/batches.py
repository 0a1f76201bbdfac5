"""A few runs of one variant: the unit of work for a core."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qtui.agents.exact.policies import greedy_chain
from qtui.agents.exact.totals import discounted_total
from qtui.agents.experiments.driver import learn
from qtui.agents.experiments.plan import VALUED_RUNS, Plan
from qtui.agents.experiments.results import SCORES, VALUE, Summary, return_scores, summarise
from qtui.agents.loop.episode_stats import STEPS
from qtui.envs.world import Bools, Floats, World

_ROUNDS = 32  # at least, so that the cores finish together and the bands are seen to tighten
_MOST_RUNS = 1000
_MOST_EPISODES = 100_000
_MOST_CELLS = 1_000_000  # of final tables


class Batch(NamedTuple):
    """Some consecutive runs of one variant."""

    variant: int
    runs: range


class BatchResult(NamedTuple):
    """Each run's scores from one batch, and their summary."""

    variant: int
    scores: Floats  # [run, score]; NaN for what was not finished
    summary: Summary | None


def batches(plan: Plan) -> Iterator[Batch]:
    """A plan's batches. They depend on the plan alone, so the sums round alike on any number of cores."""
    cells = math.prod(plan.world.shape)
    size = max(
        1, min(plan.runs // _ROUNDS, _MOST_RUNS, _MOST_EPISODES // plan.episodes, _MOST_CELLS // cells)
    )
    for first in range(0, plan.runs, size):
        for variant in range(len(plan.variants)):
            yield Batch(variant, range(first, min(first + size, plan.runs)))


def work(plan: Plan, batch: Batch, stop: Bools) -> BatchResult:
    variant, runs = batch
    scores = np.full((len(runs), SCORES), np.nan)
    if stop[0]:
        return BatchResult(variant, scores, None)
    valued = (
        len(range(runs.start, min(runs.stop, VALUED_RUNS))) if plan.world.model and plan.acts_on_values else 0
    )
    curves, tables = learn(plan, variant, runs, valued, stop)
    finished = scores[: len(curves)]
    finished[:, :VALUE] = return_scores(plan, curves)
    for row, curve, q in zip(finished, curves, tables, strict=False):
        world = plan.world.at(int(curve[:, STEPS].sum())) if plan.world.change else plan.world
        row[VALUE:] = _policy_scores(world, q, plan.variants[variant].gamma)
    return BatchResult(
        variant, scores, summarise(plan, runs.start, curves, finished) if len(curves) else None
    )


def _policy_scores(world: World, q: Floats, gamma: float) -> tuple[float, bool, bool]:
    chain = greedy_chain(world, q)
    value = discounted_total(chain, gamma)
    return value, bool(chain.endless().any()), not math.isfinite(value)
