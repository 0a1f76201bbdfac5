"""Carries out plans on several cores, while another thread watches the results or stops it."""

import itertools
import threading
from collections.abc import Sequence
from typing import Self

import numpy as np

from qtui.agents.experiments.batches import Batch, BatchResult, batches, work
from qtui.agents.experiments.plan import Plan
from qtui.agents.experiments.results import Results
from qtui.envs.errors import InputError

MOST_JOBS = 256
_MOST_AHEAD = 256  # batches begun but not yet added up
_MOST_AHEAD_BYTES = 512e6


class Experiment:
    """Plans being carried out in the background.

    `results` has an item for each plan. It is replaced, never changed, as runs finish.
    """

    def __init__(self, plans: Sequence[Plan], jobs: int | None = None) -> None:
        if jobs is not None and not 1 <= jobs <= MOST_JOBS:
            raise InputError(
                f"jobs must be from 1 to {MOST_JOBS}, not {jobs:,}. Leave it out to use every core."
            )
        self.results = tuple(Results(plan, {}) for plan in plans)
        self._jobs = jobs
        self._stop = np.zeros(1, np.bool_)
        self._turn, self._added = threading.Condition(), 0
        self._ended = threading.Event()
        self._error: BaseException | None = None

    @property
    def progress(self) -> tuple[int, int]:
        """Runs finished, and runs in all."""
        results = self.results
        return sum(r.runs for r in results), sum(r.plan.runs * len(r.plan.variants) for r in results)

    def start(self) -> Self:
        threading.Thread(target=self._carry_out, name="experiment", daemon=True).start()
        return self

    def stop(self) -> None:
        """Runs under way are dropped. The finished ones are all in `results` once `wait` is true."""
        with self._turn:
            self._stop[0] = True
            self._turn.notify_all()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended. If it failed, that error is raised here."""
        ended = self._ended.wait(seconds)
        if self._error:
            raise self._error
        return ended

    def finish(self) -> tuple[Results, ...]:
        try:
            self.start().wait()
        finally:
            self.stop()
        return self.results

    def _carry_out(self) -> None:
        try:
            for part in range(len(self.results)):
                self._add_up(part)
        except BaseException as error:
            self._error = error
            self.stop()
        finally:
            self._ended.set()

    def _add_up(self, part: int) -> None:
        from joblib import Parallel, cpu_count, delayed

        results = self.results[part]
        plan, self._added = results.plan, 0
        jobs = min(self._jobs or cpu_count(), plan.runs * len(plan.variants))
        # An environment that has to be stepped holds the GIL, and need not be safe in threads.
        parallel = Parallel(jobs if plan.world.model else 1, "threading", "generator", batch_size=1)
        wanted = itertools.takewhile(lambda _: not self._stop[0], batches(plan))
        same_seeds = []
        for done in parallel(delayed(self._work)(plan, *numbered) for numbered in enumerate(wanted)):
            if done.summary:
                results = results.with_runs(done.variant, done.summary)
            same_seeds.append(done.scores)
            if len(same_seeds) == len(plan.variants):
                results, same_seeds = results.with_pairs(same_seeds), []
            self.results = (*self.results[:part], results, *self.results[part + 1 :])
            with self._turn:
                self._added += 1
                self._turn.notify_all()

    def _work(self, plan: Plan, number: int, batch: Batch) -> BatchResult:
        # Batches are added up in order, so those behind a very long one must not pile up.
        size = plan.episodes * (16 + sum(48 / stride for stride in plan.strides))  # one run's curve, and sums
        ahead = max(2, min(_MOST_AHEAD, _MOST_AHEAD_BYTES // size))
        with self._turn:
            self._turn.wait_for(lambda: number < self._added + ahead or self._stop[0])
        return work(plan, batch, self._stop)
