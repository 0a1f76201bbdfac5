"""Two runs in one world, kept on the same step and so on the same random numbers."""

from collections.abc import Hashable
from dataclasses import replace
from time import perf_counter
from typing import Any, Self

import numpy as np

from qtui.agents.loop.records import Cursor, Records
from qtui.agents.progress import Progress, carry_on
from qtui.agents.run.history import History
from qtui.agents.run.run import Run
from qtui.agents.run.slicer import Slicer
from qtui.agents.run.sweeper import check_settings, plans
from qtui.agents.settings import LARGEST, Settings
from qtui.agents.timeline.breakpoints import Hit
from qtui.agents.timeline.editable import EditableTimeline
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.timeline import Cell, Timeline
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, World

_COMPARED = 4096  # steps at a time
_LONG_JOB = 20_000  # steps, past which compiling pays

_RIVALS = {
    "q-learning": "sarsa",
    "td-0": "mc-prediction",
    "td-lambda": "td-0",
    "mc-prediction": "td-0",
    "dyna-q-plus": "dyna-q",
    "prioritized-sweeping": "dyna-q",
}


class Duel(EditableTimeline):
    """Two runs side by side. Episodes, breakpoints and a value's history are the first run's."""

    def __init__(self, first: Run, second: Run) -> None:
        self.first, self.second = first, second
        self.breakpoints, self.page, self.file = first.breakpoints, first.page, first.file
        self._slicer = Slicer()
        self._replaced: tuple[History, History, int] | None = None

    @classmethod
    def split(cls, run: Run, **changes: Any) -> Self:
        """`run`, and a copy from this moment: by default with its usual rival as the algorithm."""
        if run.world.model is None:
            raise InputError("Side by side needs a transition table: a live environment cannot be copied.")
        second = run.fork()
        second.patient = run.patient
        second.change(**changes or {"algorithm": other_algorithm(run.settings)})
        second.go_to(run.step)
        return cls(run, second)

    @property
    def world(self) -> World:
        return self.first.world

    @property
    def cursor(self) -> Cursor:
        return self.first.cursor

    @property
    def q(self) -> Floats:
        return self.first.q

    @property
    def v(self) -> Floats:
        return self.first.v

    @property
    def earliest(self) -> int:
        return max(self.first.earliest, self.second.earliest)

    @property
    def settled_at(self) -> int:
        ours, theirs = self.first.settled_at, self.second.settled_at
        return ours and theirs and max(ours, theirs)

    @property
    def sides(self) -> tuple[Run, Run]:
        return self.first, self.second

    @property
    def settings(self) -> Settings:
        return self.first.settings

    @property
    def furthest(self) -> int:
        return self.first.furthest

    @property
    def worlds(self) -> list[World]:
        return self.first.worlds

    @property
    def revision(self) -> Hashable:
        return self.first.revision, self.second.revision

    def last_write(self, cell: Cell) -> int:
        return self.first.last_write(cell)

    def frame(self) -> Frame:
        return replace(self.first.frame(), rival=self.second.frame())

    def fork(self) -> Self:
        twin = type(self)(self.first.fork(), self.second.fork())
        twin.breakpoints = self.breakpoints
        return twin

    def warm_up(self) -> None:
        self.first.warm_up()
        self.second.warm_up()

    def take_slice(self, stop_step: int, stop_episodes: int, watched: Cell | None) -> Records:
        start, began = self.step, perf_counter()
        if min(stop_step - start, 100 * (stop_episodes - self.episodes)) > _LONG_JOB:
            self.warm_up()
        size = self._slicer.size_for((self.first.settings, self.second.settings))
        records = self.first.take_slice(min(stop_step, start + size), stop_episodes, watched)
        self.second.go_to(self.step)
        self._slicer.took(self.step - start, perf_counter() - began)
        return records

    def advance(self, **limits: Any) -> Hit | None:
        furthest = self.furthest
        hit = super().advance(**limits)
        if self.furthest > self.step >= furthest:
            self.forget_future()  # the last slice overshot; nobody saw that
        return hit

    def leap(self, step: int, episodes: int = LARGEST) -> None:
        self.first.leap(step, episodes)
        self.second.go_to(self.step)

    def first_difference(self, fields: tuple[str, ...], progress: Progress = carry_on) -> int:
        """The first step whose two records differ in one of these fields."""
        if self.first.settings == self.second.settings and self._parted_at() == LARGEST:
            raise InputError("Both runs have the same settings, so they never differ.")
        twins = self.fork()
        twins.warm_up()
        twins.go_to(min(self._parted_at(), self.step), progress)
        while True:
            stop = twins.step + _COMPARED
            ours, theirs = (
                np.concatenate([records.copy() for records in run.slices(stop, LARGEST, (0, 0), progress)])
                for run in (twins.first, twins.second)
            )
            same = [
                (ours[name] == theirs[name]) | np.isnan(ours[name]) & np.isnan(theirs[name])
                for name in fields
            ]
            if not np.all(same):
                return int(ours["step"][np.argmin(np.all(same, axis=0))])
            if twins.settled_at:
                raise InputError("The two runs are alike until their sweeps settle.")

    def _parted_at(self) -> int:
        ours, theirs = self.first.history, self.second.history
        if ours.checkpoints[0].settings != theirs.checkpoints[0].settings:
            return self.earliest
        for step in sorted({*ours.changes, *theirs.changes}):
            one, other = (
                [change.settings for change in side.changes.get(step, ())] for side in (ours, theirs)
            )
            if one != other:
                return step
        return LARGEST

    def retune(self, *each: Settings) -> None:
        first, second, *_ = *each, self.second.settings
        if first.seed != second.seed:
            raise InputError("Side by side, both runs have the same seed.")
        for settings in (first, second):
            check_settings(self.world, settings)
        now = self.first.settings
        if first.seed != now.seed or (plans(first), plans(second)) != (self.first.plans, self.second.plans):
            self.reset(first, second)
        else:
            self._keep_for_undo(self.furthest > self.step)
            self.first.retune(first)
            self.second.retune(second)

    def redraw(self, world: World) -> None:
        self._keep_for_undo(self.furthest > self.step)
        self.first.redraw(world)
        self.second.redraw(world)

    def reset(self, *each: Settings) -> None:
        self._keep_for_undo(self.furthest > 0)
        self.first.reset(*each[:1])
        self.second.reset(*each[1:])

    def side_by_side(self) -> Run:
        self.first.breakpoints, self.first.file = self.breakpoints, self.file
        return self.first

    def forget_future(self) -> None:
        self.first.forget_future()
        self.second.forget_future()

    @property
    def can_undo(self) -> bool:
        return self._replaced is not None

    def forget_undo(self) -> None:
        self._replaced = None

    def undo(self) -> None:
        if not self._replaced:
            raise InputError("Nothing to undo since the view was split.")
        first, second, step = self._replaced
        self._keep_for_undo(True)
        self.first.replace(first, step)
        self.second.replace(second, step)

    def _keep_for_undo(self, worth_it: bool) -> None:
        if worth_it:
            self._replaced = self.first.history.copy(), self.second.history.copy(), self.step


def runs_in(timeline: Timeline) -> tuple[Run, ...]:
    """The built-in learners behind a timeline: one, two or none."""
    sides = timeline.sides if isinstance(timeline, EditableTimeline) else ()
    return tuple(side for side in sides if isinstance(side, Run))


def other_algorithm(settings: Settings) -> str:
    """The algorithm that this one is usually set against, such as Sarsa for Q-learning."""
    if plans(settings):
        return "policy-iteration" if settings.algorithm == "value-iteration" else "value-iteration"
    return _RIVALS.get(settings.algorithm, "q-learning")
