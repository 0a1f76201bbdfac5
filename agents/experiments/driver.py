"""Takes one seed after another through the learning loop, without returning to Python in between."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.agents.algorithms import RULES
from qtui.agents.experiments.measures import exact_values
from qtui.agents.experiments.one_by_one import one_by_one
from qtui.agents.experiments.plan import Plan
from qtui.agents.experiments.results import MEASURED
from qtui.agents.loop import compiler
from qtui.agents.loop.draws import CHOICES, OUTCOMES, RULE, STARTS, stream
from qtui.agents.loop.dynamics import Dynamics, begin, dynamics_of
from qtui.agents.loop.episode_stats import EpisodeStats
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import (
    NO_CHOICE,
    NO_RECORDS,
    NONE,
    Cursor,
    Hyperparameters,
    LoopRequest,
    Records,
    Table,
)
from qtui.agents.loop.rms_error import rms_error
from qtui.agents.loop.steps import Loop
from qtui.agents.run.learner import first_snapshot, hyperparameters_of, loop_for
from qtui.agents.run.sweeper import plans
from qtui.envs.world import Bools, Floats

Words = NDArray[np.uint64]

_SLICE = 2048  # steps between looks at the stop flag


class Job(NamedTuple):
    """The arrays that the compiled driver reads and fills for one batch."""

    first_seed: int
    curves: Floats  # to fill: [run, episode, RETURN, STEPS or MEASURED]
    tables: Floats  # to fill: the final tables of the first runs
    stop: Bools  # one flag, which another thread may raise
    state: Words  # the memory behind the table and the rule's own arrays
    fresh: Words  # what it holds at step 0
    no_records: Records
    exact: Floats  # by state, to measure the error by; empty if none is wanted


def learn(plan: Plan, variant: int, runs: range, tables: int, stop: Bools) -> tuple[Floats, Floats]:
    """The curves of the `runs` that finish before `stop` is raised, and the first so many final tables."""
    world, settings = plan.world, plan.run(variant, runs.start)
    if (
        world.model is None
        or world.change
        or plan.by_step
        or plans(settings)
        or not RULES[settings.algorithm].built_in
    ):
        return one_by_one(plan, variant, runs, tables, stop)
    first = first_snapshot(world, settings, plan.q)
    state, arrays = _packed([*first.table, *first.memory])
    table, memory = Table(*arrays[: len(first.table)]), type(first.memory)(*arrays[len(first.table) :])
    exact = exact_values(world, settings) if plan.of_error else np.zeros(0)
    curves = np.zeros((len(runs), plan.episodes, 2 + plan.measured))
    job = Job(
        settings.seed, curves, np.zeros((tables, *world.shape)), stop, state, state.copy(), NO_RECORDS, exact
    )
    arguments = (
        dynamics_of(world, settings.seed),
        table,
        memory,
        first.stats,
        hyperparameters_of(world, settings),
        job,
    )
    loop = loop_for(settings.algorithm, settings.exploration, world.shape[1], False)
    with np.errstate(all="ignore"):
        finished = compiler.compiled(_driver_for(loop), arguments)(*arguments)
    return job.curves[:finished], job.tables[:finished]


def _packed(arrays: Sequence[NDArray[Any]]) -> tuple[Words, list[Any]]:
    """Copies that share one block of memory, so that one pass resets whatever a rule keeps."""
    starts = np.cumsum([0, *(-(-array.nbytes // 8) for array in arrays)])
    block = np.zeros(starts[-1], np.uint64)
    copies: list[Any] = []
    for array, start in zip(arrays, starts, strict=False):
        copies.append(np.ndarray(array.shape, array.dtype, block.data, start * 8))
        copies[-1][...] = array
    return block, copies


@cache
def _driver_for(loop: Loop) -> Callable[..., int]:
    kernel(loop)

    def drive(
        source: Dynamics, table: Table, memory: Any, spare: EpisodeStats, hyper: Hyperparameters, job: Job
    ) -> int:
        runs, episodes, _ = job.curves.shape
        for run in range(runs):
            _copy(job.fresh, job.state)
            world, state = _enter(source, job.first_seed + run)
            seeded = _seeded(hyper, job.first_seed + run)
            stats = EpisodeStats(job.curves[run], spare.doublings, spare.recent)  # a bucket for each episode
            cursor = Cursor(0, 0, state, 0, 0.0, NO_CHOICE)
            while cursor.episodes < episodes:
                if job.stop[0]:
                    return run
                until = cursor.episodes + 1 if len(job.exact) else episodes
                request = LoopRequest(cursor.step + _SLICE, until, NONE, job.no_records, 0, 0)
                cursor, _update = loop(world, table, memory, stats, seeded, cursor, request)
                if len(job.exact):
                    job.curves[run, until - 1, MEASURED] = rms_error(table.q, job.exact)
            if run < len(job.tables):
                for row in range(len(table.q)):
                    _copy(table.q[row], job.tables[run, row])
        return int(runs)

    return compiler.named(drive, "seeds", loop.__qualname__)


@kernel
def _copy(source: NDArray[Any], target: NDArray[Any]) -> None:
    for index in range(len(source)):
        target[index] = source[index]


@kernel
def _seeded(hyper: Hyperparameters, seed: int) -> Hyperparameters:
    return Hyperparameters(*hyper[:-2], stream(seed, CHOICES), stream(seed, RULE))  # type: ignore[call-arg,unused-ignore]


@kernel
def _enter(model: Dynamics, seed: int) -> tuple[Dynamics, int]:
    world = Dynamics(
        model.outcomes, model.starts, model.starts_up_to, stream(seed, OUTCOMES), stream(seed, STARTS)
    )
    return world, begin(world, 0)
