"""The built-in learner with its history: what the app, the command line and Python all drive."""

import copy
from collections.abc import Hashable
from dataclasses import replace
from time import perf_counter, sleep
from typing import Any, Self

import numpy as np

from qtui.agents.algorithms import predicts
from qtui.agents.loop.records import NO_RECORDS, NONE, RECORD, Cursor, LoopRequest, Records, Update
from qtui.agents.loop.steps import by_hand
from qtui.agents.notation import counted
from qtui.agents.progress import Progress
from qtui.agents.run.env_replay import EnvReplay
from qtui.agents.run.history import BUDGET, Change, History, Move
from qtui.agents.run.learner import Snapshot, first_snapshot
from qtui.agents.run.slicer import Slicer
from qtui.agents.run.sweeper import Sweeper, check_settings, learner_from, plans
from qtui.agents.settings import LARGEST, Settings
from qtui.agents.timeline.breakpoints import Hit, still_valid
from qtui.agents.timeline.editable import EditableTimeline
from qtui.agents.timeline.effects import StepEffects, of_whole_rows, sampled_effects
from qtui.agents.timeline.frame import Frame, curve_of, recent_of
from qtui.agents.timeline.sweeps import backup_effects
from qtui.agents.timeline.timeline import Cell
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, World

_RECORDS = 16_384  # in a slice
_NEARLY = 1024  # steps before a journey's end at which to leave a snapshot
_FEW_SWEEPS = 20
_COMPILING_PAYS = 0.7  # seconds of interpreting: what Numba takes to load
_WAITING_PAYS = 3.0  # and what it takes to compile
_COMPILERS_TURN = 0.04  # seconds between slices


class Run(EditableTimeline):
    """A learner with its history. Any earlier step is reached by replaying from the checkpoint before it."""

    patient = True  # whether a long job waits for the compiler, or goes on interpreted meanwhile
    seconds = 0.0  # spent learning

    def __init__(self, history: History, step: int = 0) -> None:
        self._slicer, self._records = Slicer(), NO_RECORDS
        self._replaced: tuple[History, int] | None = None
        self._enter(history, step)

    @classmethod
    def start(cls, world: World, settings: Settings, q: Floats | None = None, budget: int = BUDGET) -> Self:
        return cls(_new_history(world, settings, q, budget))

    def __repr__(self) -> str:
        done = f"{counted(self.step, 'step')}, {counted(self.episodes, 'sweep' if self.plans else 'episode')}"
        return f"<Run of {self._learner.rule.title} in {self.world.title}: {done}>"

    def _enter(self, history: History, step: int) -> None:
        self.history = history
        self._learner = learner_from(history.before(step), history.env_replay)
        self._apply_changes()
        self.go_to(step)
        self.breakpoints = still_valid(self.breakpoints, self.world)

    @property
    def world(self) -> World:
        return self._learner.world

    @property
    def settings(self) -> Settings:
        return self._learner.settings

    @property
    def cursor(self) -> Cursor:
        return self._learner.cursor

    @property
    def q(self) -> Floats:
        return self._learner.table.q.copy()

    @property
    def plans(self) -> bool:
        """Whether its steps are a planner's backups, and its episodes sweeps."""
        return isinstance(self._learner, Sweeper)

    @property
    def v(self) -> Floats:
        """Each state's value: V if the algorithm keeps it, or else that of the best action."""
        if isinstance(self._learner, Sweeper):
            return self._learner.memory.v.copy()
        return np.where(self.world.acts, np.fmax.reduce(self._learner.table.q, axis=1), 0.0)

    @property
    def settled_at(self) -> int:
        return self._learner.settled_at if isinstance(self._learner, Sweeper) else 0

    @property
    def update(self) -> Update | None:
        """The latest one."""
        return self._learner.last

    @property
    def earliest(self) -> int:
        return self.history.earliest

    @property
    def furthest(self) -> int:
        return self.history.furthest

    @property
    def worlds(self) -> list[World]:
        edited = (change.world for changes in self.history.changes.values() for change in changes)
        return list(dict.fromkeys([self.history.checkpoints[0].world, *edited]))

    @property
    def revision(self) -> Hashable:
        return self.history.edit, self.history.furthest

    def explain(self) -> str:
        """The latest update, with its real numbers."""
        return str(self._learner.explanation() or "No step has been taken yet.")

    def last_write(self, cell: Cell) -> int:
        return int(self._learner.table.written_at[cell])

    def frame(self) -> Frame:
        learner, history = self._learner, self.history
        explanation = learner.explanation()
        frame = Frame(
            world=self.world,
            settings=self.settings,
            algorithm=learner.rule.title,
            cursor=self.cursor,
            earliest=history.earliest,
            furthest=history.furthest,
            q=self.q,
            visits=learner.table.visits.copy(),
            effects=sampled_effects(self.world, self.cursor, learner.last, explanation),
            update=learner.last,
            explanation=explanation,
            curve=curve_of(learner.stats, self.episodes),
            recent=recent_of(learner.stats, self.episodes),
            tables={name: table.copy() for name, table in learner.rule.tables(learner.memory).items()},
            rendering=history.env_replay.render(self.step) if history.env_replay else "",
            observations=history.env_replay.observations(self.step) if history.env_replay else (),
        )
        if not isinstance(learner, Sweeper):
            return (
                replace(frame, effects=of_whole_rows(self.world, frame.effects), v=self.v)
                if predicts(self.settings)
                else frame
            )
        effects = backup_effects(self.world, learner.backup) if learner.backup else StepEffects()
        return replace(frame, effects=effects, v=self.v, arrows=learner.arrows(), sweeps=learner.status())

    def fork(self) -> Self:
        twin = copy.copy(self)
        twin.history, twin._learner = self.history.copy(), self._learner.twin()
        if env_replay := self.history.env_replay:  # the original goes on, and writes over its record
            twin.history.env_replay = twin._learner.env_replay = env_replay.cut_at(env_replay.length)
        twin._slicer, twin._records, twin._replaced, twin.patient = Slicer(), NO_RECORDS, None, False
        return twin

    def warm_up(self) -> None:
        self._learner.compile(wait=self.patient)

    @property
    def compiling(self) -> str:
        """Its algorithm's title while that is being compiled in the background, and else nothing."""
        return self._learner.rule.title if self._learner.compiling else ""

    def take_slice(self, stop_step: int, stop_episodes: int, watched: Cell | None) -> Records:
        learner, start = self._learner, self.step
        size = self._slicer.size_for((learner.kind_of_loop, self.settings))
        seconds_left = self._steps_to(stop_step, stop_episodes) / self._slicer.rate
        if seconds_left > _COMPILING_PAYS:
            self.warm_up()
        if seconds_left > _WAITING_PAYS and self.compiling:
            sleep(_COMPILERS_TURN)  # interpreting holds the GIL, which the compiler's thread needs
        if watched:
            if not len(self._records):
                self._records = np.zeros(_RECORDS, RECORD)
            # A live world must not be stepped past a breakpoint.
            size = min(
                size,
                max(self.history.env_replay.length - start, 1) if self.history.env_replay else size,
                _RECORDS,
            )
        stop = min(stop_step, start + size, self.history.next_stop(start))
        if nearly_there := stop == stop_step > start + 2 * _NEARLY and not watched:
            stop -= _NEARLY
        if move := self.history.moves.get(start + 1):
            self._check_move(start + 1, self.cursor.state, move.action)
            learner.cursor, stop = self.cursor._replace(pending=by_hand(move.action)), start + 1

        records = self._records if watched else NO_RECORDS
        request = LoopRequest(
            stop, stop_episodes, move.next_action if move else NONE, records, *(watched or (0, 0))
        )
        began = perf_counter()
        try:
            learner.advance(request)
            if move and learner.last:
                self._check_move(start + 1, learner.last.experience.next_state, move.next_action)
        except BaseException as error:  # Ctrl-C, or a live world's own, with the table half written
            env_replay = self.history.env_replay if isinstance(error, InputError) else None
            self._restore(self.history.before(start))
            self.go_to(max(start, env_replay.whole) if env_replay else start)
            raise
        seconds = perf_counter() - began
        self._slicer.took(self.step - start, seconds)
        self.history.passed(learner, seconds, nearly_there=nearly_there)
        self._apply_changes()
        self.seconds += perf_counter() - began
        return records[: self.step - start]

    def _check_move(self, step: int, state: int, action: int) -> None:
        """A saved run's moves can be checked only as they are replayed: it does not hold their states."""
        if action >= len(self.world.actions_in(state)):
            raise InputError(
                f"The saved run is damaged: its move by hand at step {step:,} takes action {action}, "
                f"which state {state} does not have. To go on from here, change a setting or make a move."
            )

    def _steps_to(self, stop_step: int, stop_episodes: int) -> float:
        """About how many are left."""
        if self.plans:  # sweeps may settle at any time, so the work so far is the best guess
            length = int(self.world.acts.sum())
            sweeps = min(stop_episodes - self.episodes, max(self.episodes, _FEW_SWEEPS))
            return min(stop_step - self.step, sweeps * length)
        episode_length = max(self.step / (self.episodes + 1), self.cursor.episode_step)
        return min(stop_step - self.step, (stop_episodes - self.episodes) * episode_length)

    def leap(self, step: int, episodes: int = LARGEST) -> None:
        snapshot = self.history.before(step, episodes)
        if not (snapshot.cursor.step <= self.step <= step and self.episodes < episodes):
            self._restore(snapshot)

    def _restore(self, snapshot: Snapshot) -> None:
        self._learner.restore(snapshot)
        self.history.jumped()
        self._apply_changes()

    def _apply_changes(self) -> None:
        for change in self.history.changes.get(self.step, ()):
            self._apply(change)

    def _apply(self, change: Change) -> None:
        self._learner.change(change.world, change.settings)
        if change.restart is not None:
            self._learner.restart(change.restart)

    def advance(self, **limits: Any) -> Hit | None:
        furthest = self.history.furthest
        hit = super().advance(**limits)
        if hit and self.history.furthest > max(furthest, self.step):
            self.history.forget_after(max(furthest, self.step))  # the search overshot; nobody saw that
        return hit

    def end_of_stage(self, progress: Progress) -> int:
        """The step at which policy iteration's present evaluation, or improvement, will end."""
        twin = self.fork()
        assert isinstance(twin._learner, Sweeper)
        stage = twin._learner.stage
        while twin._learner.stage == stage:
            twin.take_slice(LARGEST, LARGEST, None)
            progress()
        return twin.step

    def checkpoint(self) -> Snapshot:
        """Make this step one of the history's checkpoints."""
        snapshot = self._learner.snapshot()
        if self.step in self.history.changes:
            twin = self.fork()
            del twin.history.changes[self.step]
            twin._restore(twin.history.before(self.step))
            twin.go_to(self.step)
            snapshot = twin._learner.snapshot()
        self.history.keep(snapshot)
        return snapshot

    def change(self, **changes: Any) -> None:
        """Change settings from the next update on. A new seed, or a new initial Q at step 0, resets."""
        self.retune(self.settings.changed(**changes))

    def retune(self, *each: Settings) -> None:
        (settings,) = each
        if self.starts_again_with(settings):
            self.reset(settings)
        elif settings != self.settings:
            self._log(Change(self.world, settings))

    def starts_again_with(self, settings: Settings) -> bool:
        """A planner cannot go on from the middle of an episode, nor a learner from the middle of a sweep."""
        now = self.settings
        new_start = self.step == 0 and settings.initial_q != now.initial_q
        return settings.seed != now.seed or new_start or plans(settings) != self.plans

    def redraw(self, world: World) -> None:
        alike = (world.shape, world.actions) == (self.world.shape, self.world.actions)
        if not (alike and world.model and self.world.model):
            raise InputError("An edited map must keep its size and its actions.")
        self._log(Change(world, self.settings))

    def move(self, action: int) -> None:
        """Take one step with an action chosen by hand."""
        if self.plans:
            raise InputError("A planner has no agent to move.")
        action = self._checked(self.cursor.state, action)
        self._start_new_future()
        self.history.log_move(self.step + 1, Move(action, NONE))
        self.go_to(self.step + 1)

    def follow_with(self, next_action: int) -> None:
        """Redo the latest move's update, now that the action after it is known."""
        step, move = self.step, self.history.moves.get(self.step)
        if not (move and self.update):
            raise InputError("The latest step was not a move by hand.")
        move = move._replace(next_action=self._checked(self.update.experience.next_state, next_action))
        self._start_new_future()
        changes = self.history.changes.get(step, ())
        self.go_to(step - 1)
        self.history.forget_after(step - 1)
        self.history.log_move(step, move)
        for change in changes:
            self.history.log_change(step, change)
        self.go_to(step)

    def _checked(self, state: int, action: int) -> int:
        if action not in range(count := len(self.world.actions_in(state))):
            raise InputError(f"State {state} has actions 0 to {count - 1}, not {action!r}.")
        return int(action)

    def _log(self, change: Change) -> None:
        check_settings(change.world, change.settings)
        self._start_new_future()
        self._log_here(change)

    def _log_here(self, change: Change) -> None:
        self.history.log_change(self.step, change)
        self._apply(change)

    def _start_new_future(self) -> None:
        if self.history.furthest > self.step:
            self._replaced = self.history, self.step
            self.history = self.history.copy()
            self.history.forget_after(self.step)
        if self.history.env_replay and self.history.env_replay.length > self.step:
            self.restart_live(self.history.env_replay.cut_at(self.step))

    def restart_live(self, env_replay: EnvReplay) -> None:
        """A live world cannot be put back where it was, so it goes on with a new episode."""
        state = env_replay.restart()
        self.history.env_replay = self._learner.env_replay = env_replay
        self._log_here(Change(self.world, self.settings, state))

    def side_by_side(self) -> EditableTimeline:
        from qtui.agents.run.duel import Duel  # which is made of runs

        return Duel.split(self)

    def forget_future(self) -> None:
        if self.world.model:  # a live world has taken those steps, and cannot take them back
            self.history.forget_after(self.step)

    def reset(self, *each: Settings) -> None:
        """Back to step 0, with today's world and settings. A table that was loaded is loaded again."""
        first, settings = self.history.checkpoints[0], each[0] if each else self.settings
        q = self.history.loaded if settings.initial_q == first.settings.initial_q else None
        self.replace(_new_history(self.world, settings, q, self.history.budget), 0)

    def replace(self, history: History, step: int) -> None:
        """Become another run. `undo` brings this one back."""
        if self.history.furthest > 0 or self.history.changes or not self._replaced:
            self._replaced = self.history, self.step
        self._enter(history, step)

    @property
    def can_undo(self) -> bool:
        return self._replaced is not None

    def forget_undo(self) -> None:
        self._replaced = None

    def undo(self) -> None:
        """Bring back the future or the run that was last replaced. Doing so again undoes that."""
        if not self._replaced:
            raise InputError("Nothing to undo: no future or run has been replaced.")
        (history, step), self._replaced = self._replaced, (self.history, self.step)
        self._enter(history, step)


def _new_history(world: World, settings: Settings, q: Floats | None, budget: int) -> History:
    check_settings(world, settings)
    env_replay = None if world.model else EnvReplay(world, settings.seed)
    return History(first_snapshot(world, settings, q, env_replay), env_replay, budget)
