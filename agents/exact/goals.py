"""What the best possible agent can do about reaching a goal."""

from dataclasses import replace

import numpy as np

from qtui.agents.exact.horizon import totals_within
from qtui.agents.exact.iteration import PolicyIteration, TooLong, highest
from qtui.agents.exact.process import Process, has_any, process_of
from qtui.agents.progress import Progress, carry_on
from qtui.envs.world import Event, Floats, World

QUICK_WORK = 10**7  # steps × cells of the table
CLOSE_ENOUGH = 1e-9


def has_goal(world: World) -> bool:
    """Whether the world has a goal at all, in reach or not."""
    if world.layout is not None and any("G" in row for row in world.layout.cells):
        return True
    model = world.model
    return model is not None and bool(((model.event == Event.GOAL) & (model.probability > 0)).any())


def shortest_path(world: World) -> int | None:
    """The fewest steps from a start to a goal, with luck; None if no goal can be reached."""
    process = process_of(world)
    steps = _steps_to_goal(process)[process.start > 0].min(initial=np.inf)
    return int(steps) if np.isfinite(steps) else None


def best_success_rate(world: World, time_limit: int, *, progress: Progress = carry_on) -> float | None:
    """The best chance of a goal, for an agent that may watch the clock; None if the world has no goal.

    A `time_limit` of 0 means none. `progress` may raise to cancel.
    """
    process = process_of(world)
    if not has_goal(world):
        return None
    if process.deterministic and np.isin(process.winning, (0, 1)).all():
        return float(process.start @ (_steps_to_goal(process) <= (time_limit or len(process.start))))
    ceiling = np.inf
    if not 0 < time_limit * process.allowed.size <= QUICK_WORK:
        ceiling, in_time = _ignoring_the_clock(process, time_limit, progress)
        if in_time >= ceiling - CLOSE_ENOUGH:
            return ceiling
    chances = np.zeros(len(process.start))
    for _ in range(time_limit):
        progress()
        before, chances = chances, highest(process.winning + process.expected(chances))
        if process.start @ chances >= ceiling - CLOSE_ENOUGH:
            return ceiling
        if np.array_equal(before, chances):
            break
    return min(float(process.start @ chances), 1.0)


def _steps_to_goal(process: Process) -> Floats:
    return process.steps_to(has_any(process.winning), process.allowed) + 1


def _ignoring_the_clock(process: Process, time_limit: int, progress: Progress) -> tuple[float, float]:
    """The best chance of a goal with no limit, and that policy's chance within the limit."""
    hopeless = has_any(process.allowed) & np.isinf(_steps_to_goal(process))
    game = replace(process, reward=process.winning).with_stop(hopeless)
    iteration = PolicyIteration(game, game.allowed, 1.0, progress)
    try:
        best = min(float(game.start @ iteration.run()), 1.0)
    except TooLong:
        if not time_limit:
            raise
        return 1.0, 0.0  # bounds that say nothing
    if not time_limit:
        return best, best
    chain = iteration.chain(iteration.policy)
    chain = chain.within(chain.visited())
    return best, float(totals_within(chain, chain.winning[:, None], time_limit)[0])
