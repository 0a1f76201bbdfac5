"""The results as a table: a row for each variant and episode."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qtui.agents.experiments.results import MEASURED, Results
from qtui.agents.loop.episode_stats import RETURN, STEPS
from qtui.agents.settings import shown


def rows_of(results: Results) -> Iterator[list[Any]]:
    """The header comes first. A single run has no interval, and leaves those cells empty."""
    plan = results.plan
    names = list(dict.fromkeys(["algorithm", "alpha", *plan.varying]))
    if plan.by_step:
        yield [*names, "step", "cumulative_reward", "ci_low", "ci_high"]
    else:
        errors = ["mean_error", "error_ci_low", "error_ci_high"] if plan.of_error else []
        yield [*names, "episode", "mean_return", "ci_low", "ci_high", "mean_steps", *errors]
    for variant, summary in results.summaries.items():
        settings = [shown(name, getattr(plan.variants[variant], name)) for name in names]
        curve = summary.curves[1]
        mean, margin = curve.mean, curve.margin()
        bands = np.stack([mean, mean - margin, mean + margin], axis=2)  # by episode and quantity
        columns = [] if plan.by_step else [bands[:, RETURN], mean[:, [STEPS]]]
        columns += [bands[:, MEASURED]] if plan.measured else []
        for episode, numbers in enumerate(np.hstack(columns), 1):
            yield [*settings, episode, *(number if number == number else "" for number in numbers.tolist())]
