"""The best that any agent could score in a test, to stand beside a learned policy's score."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qtui.agents.exact.goals import best_success_rate, has_goal, shortest_path
from qtui.agents.exact.process import Process, has_any, process_of
from qtui.envs.world import World

_MOST_WORK = 10**8  # steps × cells of the table: about a second


class BestScore(NamedTuple):
    """Each is None where it has no meaning, or would take long to work out."""

    success_rate: float | None = None
    mean_return: float | None = None  # undiscounted
    steps: int | None = None  # to the goal, where luck plays no part


@lru_cache(maxsize=4)
def best_score(world: World, time_limit: int) -> BestScore:
    """For an agent that may watch the clock. A `time_limit` of 0 means none."""
    if not world.model:
        return BestScore()
    process = process_of(world)
    quick = (time_limit or world.time_limit) * process.allowed.size <= _MOST_WORK
    one_way = process.deterministic and np.count_nonzero(process.start) == 1 and has_goal(world)
    return BestScore(
        best_success_rate(world, time_limit) if quick or process.deterministic else None,
        _best_return(process, time_limit) if quick and time_limit else None,
        shortest_path(world) if one_way else None,
    )


def _best_return(process: Process, time_limit: int) -> float:
    """Backwards from the last step."""
    rewards, acts = np.where(process.allowed, process.reward, -np.inf), has_any(process.allowed)
    values = np.zeros(len(acts))
    for _ in range(time_limit):
        before, values = values, np.where(acts, (rewards + process.expected(values)).max(axis=1), 0.0)
        if np.allclose(before, values, rtol=1e-13, atol=0):
            break
    return float(process.start @ values)
