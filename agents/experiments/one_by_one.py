"""Runs that need Python between slices: a live or changing world, a user's rule or a planner."""

from time import perf_counter

import numpy as np

from qtui.agents.experiments.measures import exact_values
from qtui.agents.experiments.plan import Plan
from qtui.agents.experiments.results import MEASURED
from qtui.agents.loop import compiler
from qtui.agents.loop.episode_stats import RETURN, STEPS
from qtui.agents.loop.records import NO_RECORDS, NONE, RECORD, LoopRequest
from qtui.agents.loop.rms_error import rms_error
from qtui.agents.run.env_replay import EnvReplay
from qtui.agents.run.learner import Learner, first_snapshot
from qtui.agents.run.slicer import Slicer
from qtui.agents.run.sweeper import Sweeper, learner_from, plans
from qtui.agents.settings import LARGEST
from qtui.envs.errors import InputError
from qtui.envs.world import Bools, Floats

_RECORDS = 4096  # in a slice


def one_by_one(plan: Plan, variant: int, runs: range, tables: int, stop: Bools) -> tuple[Floats, Floats]:
    """The curves of the `runs` that finish before `stop` is raised, and the first so many final tables."""
    curves = np.zeros((len(runs), plan.episodes, 2 + plan.measured))
    finals, slicer = np.zeros((tables, *plan.world.shape)), Slicer()
    take_slice = _slice_of_steps if plan.by_step else _slice_of_episodes
    for index, k in enumerate(runs):
        settings = plan.run(variant, k)
        if index and plans(settings):  # no seed changes a sweep
            curves[index] = curves[0]
            continue
        env_replay = None if plan.world.model else EnvReplay(plan.world, settings.seed)
        learner = learner_from(first_snapshot(plan.world, settings, plan.q, env_replay), env_replay)
        if not plan.by_step:
            learner.stats = learner.stats._replace(sums=curves[index])  # a bucket for each episode
        learner.compile(wait=True)
        while (learner.cursor.step if plan.by_step else learner.cursor.episodes) < plan.episodes:
            if stop[0]:
                return curves[:index], finals[:index]
            step, began = learner.cursor.step, perf_counter()
            try:
                take_slice(plan, learner, curves[index], slicer.size_for(0))
            except InputError as error:
                raise InputError(f"With seed {settings.seed}: {error}") from error
            slicer.took(learner.cursor.step - step, perf_counter() - began)
        if plan.by_step:
            curves[index, :, STEPS], curves[index, :, MEASURED] = 1, curves[index, :, RETURN].cumsum()
        finals[index : index + 1] = learner.table.q
    return curves, finals


def _slice_of_steps(plan: Plan, learner: Learner, curve: Floats, size: int) -> None:
    start, records = learner.cursor.step, np.zeros(min(size, _RECORDS), RECORD)
    learner.advance(LoopRequest(min(start + len(records), plan.episodes), LARGEST, NONE, records, 0, 0))
    curve[start : learner.cursor.step, RETURN] = records["reward"][: learner.cursor.step - start]


def _slice_of_episodes(plan: Plan, learner: Learner, curve: Floats, size: int) -> None:
    until = learner.cursor.episodes + 1 if plan.of_error else plan.episodes
    learner.advance(LoopRequest(learner.cursor.step + size, until, NONE, NO_RECORDS, 0, 0))
    if plan.of_error:
        table = learner.memory.v[:, None].copy() if isinstance(learner, Sweeper) else learner.table.q
        arguments = table, exact_values(learner.world, learner.settings)
        curve[until - 1, MEASURED] = compiler.compiled(rms_error, arguments, cached=False)(*arguments)
