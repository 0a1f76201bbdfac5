"""Writing down a script's steps as cheaply as can be, and handing them on in batches."""

import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

import numpy as np

from qtui.agents.scripts.probe.frames import users_frames
from qtui.agents.scripts.probe.numbering import SPARE, Axes, axes_of_table
from qtui.agents.scripts.probe.steps import Steps
from qtui.agents.scripts.probe.tables.candidate import Film
from qtui.agents.scripts.probe.tables.conduct import Moves
from qtui.agents.scripts.probe.tables.finder import Finder
from qtui.agents.scripts.probe.tables.hindsight import with_starts
from qtui.agents.scripts.probe.taps import Followed, frozen
from qtui.envs.errors import InputError

BATCH_STEPS = 2048
BATCH_CELLS = 400_000  # in a batch's copies of one table
FIELDS = 9  # of a step
SEARCH_EVERY = 4096  # steps, besides whenever the script steps from a new place


class Stop(BaseException):
    """Ends the script. It is no Exception, so that the script's own handlers let it pass."""


class Recorder:
    """A step is complete, and can be handed on, when the script begins its next one or ends."""

    def __init__(self, hook: Callable[[Steps], None], expression: str | None) -> None:
        self.hook = hook
        self.finder = Finder(expression)
        self.every = BATCH_STEPS  # may be set at any time, from any thread
        self.last_episode = sys.maxsize  # a batch also ends with this one
        self.stopped = False
        self.busy = False  # the script's thread is doing qtui's work
        self.failure: Exception | None = None  # qtui's own, kept apart from the script's
        self.steps = self.episodes = 0
        self.flushed = 0  # ahead of `steps` while a batch is handed on in stretches
        self.era = 0  # rises with each move to another kind of environment
        self.env: Any = None
        self.axes: Axes | None = None
        self.untabular = False  # an environment was stepped whose states cannot be numbered
        self._kind = ""
        self._rows: list[Any] = []  # flat: a tuple for each step would keep the garbage collector busy
        self._room = 1
        self._callers: set[tuple[int, ...]] = set()
        self._search_at = 0
        self._code: CodeType | None = None  # with the offset in it, where the script last stepped
        self._offset, self._file, self._line = -1, "", 0
        self.observing = self._observed = False
        self._expected: Any = None  # the next observed state, unless an episode has begun

    @property
    def taken(self) -> int:
        """Steps, handed on or not."""
        return self.flushed + self._held

    @property
    def _held(self) -> int:
        return len(self._rows) // FIELDS

    def step(self, env: Followed, inner: Callable[[Any], Any], action: Any, frame: Any) -> Any:
        if self.stopped:
            raise Stop
        if self.observing or env.axes is None or env.state is None:
            self.untabular |= env.axes is None
            return inner(action)
        if frame.f_lasti != self._offset or frame.f_code is not self._code:
            frame = self._locate(frame)
        rows = self._rows
        held = len(rows) // FIELDS
        if env.episode and self.steps + held < self._search_at:
            for candidate in self.finder.candidates:
                candidate.take()
        else:
            self._guarded(self._look_around, env, frame)
            if self.episodes > self.last_episode:
                held = self.every
        if held >= self.every or held >= self._room:
            self._guarded(self.flush)
        result = inner(action)
        state, reward, terminated, truncated, _ = result
        if type(state) is not int:
            state = frozen(state)
        rows += env.episode, env.state, action, reward, state, terminated, truncated, self._file, self._line
        env.state = state
        return result

    def settle(self) -> None:
        if self._rows:
            for candidate in self.finder.candidates:
                candidate.settle()

    def observe(self, q: Any, state: Any, action: Any, reward: float, next_state: Any, *ends: bool) -> None:
        if self.stopped:
            raise Stop
        frame = next(users_frames(sys._getframe()))
        self.finder.give(q)
        state, next_state = frozen(state), frozen(next_state)
        if not self.observing:
            self._guarded(self._begin_observing, state, action)
        self.episodes += self._expected is None or state != self._expected
        self._expected = None if any(ends) else next_state
        where = frame.f_code.co_filename, frame.f_lineno
        self._rows += self.episodes, state, action, reward, next_state, *ends, *where
        self.finder.candidates[0].take()
        over = self.episodes + any(ends) > self.last_episode
        if over or self._held >= min(self.every, self._room):
            self._guarded(self.flush)

    def catch_up(self) -> None:
        """Hand on the steps that are complete, before the script waits for something."""
        latest = [] if self.observing else self._rows[-FIELDS:]
        del self._rows[len(self._rows) - len(latest) :]
        try:
            self._guarded(self.flush)
        finally:
            self._rows += latest

    def finish(self) -> None:
        if self._rows and self.failure is None:
            for candidate in self.finder.candidates:
                while len(candidate.shots) <= self._held:
                    candidate.take()
                del candidate.shots[self._held + 1 :]  # the script may have been ended anywhere
            self._guarded(self.flush)

    def flush(self) -> None:
        if not self._rows or self.axes is None:
            return
        episodes, states, actions, rewards, arrivals, ended, cut, files, lines = (
            self._rows[field::FIELDS] for field in range(FIELDS)
        )
        self.flushed += self._held
        self._rows.clear()
        numbered = self.axes.states.numbers
        try:
            moves = Moves(
                np.array(episodes),
                numbered(states),
                self.axes.actions.numbers(actions),
                np.array(rewards, float),
            )
            next_state = numbered(arrivals)
        except KeyError as error:
            raise InputError(f"{error} is outside the environment's observation or action space.") from None
        terminated = np.array(ended, dtype=np.bool_)
        truncated = np.array(cut, dtype=np.bool_) & ~terminated
        self._room = int(np.clip(BATCH_CELLS // max(1, int(np.prod(self.axes.shape))), 1, BATCH_STEPS))
        with np.errstate(all="ignore"):
            stretches = list(self.finder.develop(moves))
        for part, table, film in stretches:
            if film is None:
                nothing = np.broadcast_to(np.nan, (len(states), *self.axes.shape))
                film = Film(nothing, nothing, nothing, np.zeros_like(terminated))
            elif self.observing:
                film = with_starts(film, moves, from_the_first=not self._observed)
                self._observed = True
            columns: dict[str, Any] = moves._asdict() | film._asdict()
            columns.update(
                next_state=next_state, terminated=terminated, truncated=truncated, files=files, lines=lines
            )
            steps = Steps(
                first=self.steps + 1,
                table_name=table.name if table else "",
                integer=table is not None and table.format.dtype.kind != "f",
                **{name: column[part] for name, column in columns.items()},
            )
            self.steps += len(steps)
            self.hook(steps)

    def _locate(self, frame: FrameType) -> FrameType:
        """Working out a line number takes long in a long file, so the latest is kept."""
        frame = next(users_frames(frame), frame)
        if frame.f_lasti != self._offset or frame.f_code is not self._code:
            self._code, self._offset = frame.f_code, frame.f_lasti
            self._file, self._line = frame.f_code.co_filename, frame.f_lineno
        return frame

    def _take(self) -> None:
        for candidate in self.finder.candidates:
            candidate.take()

    def _look_around(self, env: Followed, frame: FrameType) -> None:
        frames = list(users_frames(frame))
        self.finder.revisit(frames)
        self._take()
        if not env.episode:
            env.episode = self.episodes = self.episodes + 1
        if env.env is not self.env:
            self._move_to(env)
        callers = tuple([each.f_lasti for each in frames])
        steps = self.steps + self._held
        if self.axes is not None and (callers not in self._callers or steps >= self._search_at):
            self._callers.add(callers)
            self._search_at = steps + min(steps + 1, SEARCH_EVERY)
            if newcomers := self.finder.newcomers(frames, self.axes):
                self.flush()
                self.finder.admit(newcomers)

    def _move_to(self, env: Followed) -> None:
        assert env.axes is not None
        kind, same = _kind_of(env.env), self.axes is not None and _same(self.axes, env.axes)
        if kind != self._kind or not same:
            self.flush()
            self.era, self._kind = self.era + 1, kind
        if not same:
            self.finder.forget()
            self._callers.clear()
            self.axes = env.axes
            self._room = max(1, BATCH_CELLS // int(np.prod(env.axes.shape)))
        self.env = env.env

    def _begin_observing(self, state: Any, action: Any) -> None:
        """The script's own account replaces the environment's. The table before its first step is unknown."""
        self.observing = True
        self.era += 1
        self.episodes -= bool(self._rows)
        self._rows.clear()
        self.finder.forget()
        self.finder.expression = None
        try:
            self.axes = axes_of_table(self.finder.look_at_given(), state, action)
        except (ValueError, TypeError):
            raise InputError(
                "The first argument of observe must be the Q-table, or a function returning it."
            ) from None
        self._room = 64
        self.finder.admit(self.finder.newcomers([], self.axes))

    def _guarded(self, work: Callable[..., None], *arguments: Any) -> None:
        self.busy = True
        try:
            work(*arguments)
        except (Stop, Exception) as error:
            self.stopped = True
            self.failure = None if isinstance(error, Stop) else error
            raise Stop from None
        finally:
            self.busy = False


def _kind_of(env: Any) -> str:
    """Alike for two environments that were made alike."""
    spec = env.unwrapped.spec
    options = {name: value for name, value in spec.kwargs.items() if name != "render_mode"} if spec else {}
    return f"{type(env.unwrapped)} {options}"


def _same(known: Axes, other: Axes) -> bool:
    states = [label for label in known.states.labels if label != SPARE]
    return known is other or (states == other.states.labels and known.actions.labels == other.actions.labels)
