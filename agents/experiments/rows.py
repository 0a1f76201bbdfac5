"""The results as a table: a row for each variant and episode."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qtui.agents.experiments.results import Results
from qtui.agents.loop.episode_stats import RETURN, STEPS


def rows_of(results: Results) -> Iterator[list[Any]]:
    """The header comes first. A single run has no interval, and leaves those cells empty."""
    plan = results.plan
    names = list(dict.fromkeys(["algorithm", "alpha", *plan.varying]))
    yield [*names, "episode", "mean_return", "ci_low", "ci_high", "mean_steps"]
    for variant, summary in results.summaries.items():
        settings = [getattr(plan.variants[variant], name) for name in names]
        curve = summary.curves[1]
        mean, margin = curve.mean[:, RETURN], curve.margin()[:, RETURN]
        columns = np.stack([mean, mean - margin, mean + margin, curve.mean[:, STEPS]], axis=1)
        for episode, numbers in enumerate(columns, 1):
            yield [*settings, episode, *(number if number == number else "" for number in numbers.tolist())]
