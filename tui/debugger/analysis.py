"""Works out an insight into a frame, the quick parts first."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

from qtui.agents.algorithms import RULES, predicts
from qtui.agents.debugging.diagnosis import why_not_learning
from qtui.agents.debugging.values import tables_over_time, writes_to
from qtui.agents.exact.arrows import optimal_actions, state_value_error, value_error, wrong_arrows
from qtui.agents.exact.policies import policy_value, value_in_time
from qtui.agents.exact.solver import Solution, solve
from qtui.agents.fixed_policy import finite_values
from qtui.agents.loop.records import NO_RECORDS
from qtui.agents.progress import Cancelled
from qtui.agents.settings import Settings
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.timeline import Cell, Timeline
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, World
from qtui.tui.debugger.insight import Insight, Interest, TargetValues, TimeSeries, ValueHistory

_SAMPLES = 100
_TIMED_STATES = 4096  # in a larger world, the value within the time limit takes too long
_LISTED_WRITES = 200
_SEARCH_SECONDS = 0.3  # for more of them
_NO_GAMMA = "Q* depends on γ, which the script's updates have not shown. Run on, or state it with --gamma."
_NO_MODEL = "There is no Q*: qtui has no transition table for the script's world."


class Analysis:
    """The computations behind an `Insight`, with a cache of the world's solutions."""

    def __init__(self, fork: Callable[[], Timeline]) -> None:
        self._fork = fork
        self.solved_at = 0.0
        self._world: World | None = None
        self._solutions: dict[tuple[float, float], Solution | str] = {}

    def insights(
        self, frame: Frame, interest: Interest, known: Insight, check_wanted: Callable[[bool], None]
    ) -> Iterator[Insight]:
        """Yield an insight after each stage of the work, each with more filled in.

        `check_wanted` may raise to cancel. Its argument says whether the work is only for `interest`.
        """
        check = partial(check_wanted, False)
        world, gamma, epsilon = frame.world, frame.settings.gamma, _epsilon_aimed_at(frame.settings)
        if world is not self._world:
            self._world, self._solutions = world, {}
        if frame.gamma_origin == "unknown":
            yield (known := Insight(world, obstacle=_NO_GAMMA if world.model else _NO_MODEL))
            if interest.cell:
                value_history = self._value_history(frame, interest.cell, partial(check_wanted, True))
                yield replace(known, value_history=value_history)
            return
        if (gamma, epsilon) not in self._solutions:
            yield (known := Insight(world))
        best, aim = self._solve(world, gamma, 0.0, check), self._aim(frame, check)
        sides = frame.sides if world.model else []
        known = replace(
            self._judged(frame, known, check),
            best=None if isinstance(best, str) else best.start_value,
            greedy=tuple(policy_value(world, side.ranks, gamma) for side in sides),
            in_time=tuple(
                value_in_time(world, side.ranks, gamma, side.settings.max_steps)
                for side in sides
                if all(each.settings.max_steps for each in sides) and world.shape[0] <= _TIMED_STATES
            ),
            diagnosis=why_not_learning(frame),
            rival=self._judged(frame.rival, Insight(), check) if frame.rival else None,
        )
        yield known
        check = partial(check_wanted, True)
        if interest.errors and not isinstance(aim, str):
            errors = self._past(frame, partial(_error, frame, aim), check)
            yield (known := replace(known, errors=errors))
        if interest.cell:
            yield replace(known, value_history=self._value_history(frame, interest.cell, check))

    def _judged(self, frame: Frame, known: Insight, check: Callable[[], None]) -> Insight:
        """`known`, with the values that this run is heading for, and how far it is from them."""
        world, epsilon = frame.world, _epsilon_aimed_at(frame.settings)
        aim = self._aim(frame, check)
        if isinstance(aim, str):
            return replace(known, world=world, obstacle=aim, answer=None, wrong=None, error=None)
        answer = TargetValues(
            aim.q, optimal_actions(world, aim), aim.reachable, epsilon, aim.values, predicts(frame.settings)
        )
        wrong, error = (
            wrong_arrows(world, frame.ranks, aim),
            _error(frame, aim, frame.q if frame.v is None else frame.v),
        )
        return replace(known, world=world, obstacle="", answer=answer, wrong=wrong, error=error)

    def _aim(self, frame: Frame, check: Callable[[], None]) -> Solution | str:
        """The values that this run is heading for, or why they are not known."""
        world, settings = frame.world, frame.settings
        if not predicts(settings):
            return self._solve(world, settings.gamma, _epsilon_aimed_at(settings), check)
        try:
            return finite_values(world, settings)
        except InputError as error:
            return str(error)

    def _solve(self, world: World, gamma: float, epsilon: float, check: Callable[[], None]) -> Solution | str:
        if (gamma, epsilon) not in self._solutions:
            self._solutions = dict(list(self._solutions.items())[-3:])
            try:
                self._solutions[gamma, epsilon] = solve(world, gamma, epsilon, progress=check)
            except InputError as error:
                self._solutions[gamma, epsilon] = str(error)
            self.solved_at = perf_counter()
        return self._solutions[gamma, epsilon]

    def _fork_at(self, frame: Frame, check: Callable[[], None]) -> Timeline:
        fork = self._fork()
        check()
        if fork.world.shape != frame.world.shape:
            raise Cancelled
        fork.go_to(min(frame.step, fork.step), check)
        return fork

    def _past(
        self, frame: Frame, measure: Callable[[Floats], float], check: Callable[[], None]
    ) -> TimeSeries:
        """`measure` is given V if the run keeps one, and else Q."""
        tables = tables_over_time(self._fork_at(frame, check), _SAMPLES, check, of_states=frame.v is not None)
        samples = [(step, measure(table)) for step, table in tables]
        return TimeSeries(*np.array(samples, dtype=float).T)

    def _value_history(self, frame: Frame, cell: Cell, check: Callable[[], None]) -> ValueHistory:
        if not (cell[0] < frame.q.shape[0] and cell[1] < frame.q.shape[1]):
            raise Cancelled
        past = self._past(frame, lambda table: float(table[cell[: table.ndim]]), check)
        batches, began, whole = [NO_RECORDS], perf_counter(), True
        for batch in writes_to(self._fork_at(frame, check), cell, check):
            batches.append(batch[:_LISTED_WRITES])
            if sum(map(len, batches)) >= _LISTED_WRITES or perf_counter() - began > _SEARCH_SECONDS:
                whole = False
                break
        return ValueHistory(cell, past, np.concatenate(batches)[:_LISTED_WRITES], whole)


def _error(frame: Frame, aim: Solution, table: Floats) -> float:
    return (
        value_error(frame.world, table, aim)
        if table.ndim == 2
        else state_value_error(frame.world, table, aim)
    )


def _epsilon_aimed_at(settings: Settings) -> float:
    """An on-policy rule learns the values of the ε that it ends up with."""
    if not RULES[settings.algorithm].on_policy or settings.exploration != "epsilon-greedy":
        return 0.0
    return settings.epsilon if settings.exploration_decay == "constant" else settings.exploration_floor
