"""Which variant is best, said only when noise cannot explain it.

Runs share seeds, so variants are compared seed by seed with Student's test. The 5% risk is divided among
all the pairs and scores judged (Bonferroni), since the leader is picked after seeing the results.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from qtui.agents.experiments.moments import RISK
from qtui.agents.experiments.results import INFINITE, VALUE, VALUE_SIGN, Results, sense

# In fewer, a fair coin could well win them all, and would show no spread to warn of it.
FEWEST_RUNS = 10


class Ranking(NamedTuple):
    """Which variants lead on one score, and by how much."""

    score: int  # VALUE_SIGN in place of VALUE where some values are infinite, and so have no mean
    leaders: tuple[int, ...]  # the best on average, then those that it does not clearly beat
    runner_up: int
    lead: float  # over the runner-up
    margin: float  # of the lead, at the divided risk
    too_few: bool  # runs to tell

    @property
    def winner(self) -> int | None:
        return self.leaders[0] if len(self.leaders) == 1 else None


def verdicts(results: Results, scores: Sequence[int]) -> list[Ranking]:
    """None at all until two variants have runs, and none on values that are discounted differently."""
    plan = results.plan
    variants = [variant for variant in plan.rivals if variant in results.summaries]
    scores = [score for score in scores if score != VALUE or "gamma" not in plan.varying]
    if len(variants) < 2 or results.gaps is None:
        return []
    tests = math.comb(len(plan.rivals), 2) * len(scores)
    return [_judge(results, variants, score, RISK / tests) for score in scores]


def _judge(results: Results, variants: list[int], score: int, risk: float) -> Ranking:
    assert results.gaps
    if score == VALUE and any(results.score(variant, INFINITE).mean > 0 for variant in variants):
        score = VALUE_SIGN
    gaps = results.gaps.at(slice(None), slice(None), score)
    leads = gaps.centre * sense(results.plan, score)
    first, *others = sorted(variants, key=lambda variant: -leads[variant, variants].sum())
    margins, samples = gaps.at(first).margin(risk), gaps.samples[first]
    beaten = (leads[first] > margins) & (samples >= FEWEST_RUNS)
    return Ranking(
        score,
        (first, *(other for other in others if not beaten[other])),
        others[0],
        float(leads[first, others[0]]),
        float(margins[others[0]]),
        bool(samples[others].min() < FEWEST_RUNS),
    )
