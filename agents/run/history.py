"""A run's past and known future: checkpoints under a memory budget, and what the user did when."""

import copy
from bisect import bisect_left, bisect_right, insort
from itertools import count
from typing import NamedTuple

import numpy as np

from qtui.agents.run.env_replay import EnvReplay
from qtui.agents.run.learner import Learner, Snapshot, initial_table
from qtui.agents.settings import LARGEST, Settings
from qtui.envs.world import World

BUDGET = 40_000_000  # bytes; undo keeps a second history
_MOST_CHECKPOINTS = 2048
_FEWEST_CHECKPOINTS = 4
_WORTH_COMPACTING = 200_000  # bytes in a snapshot
WIDEST_LIVE_GAP = 20_000  # steps; an `EnvReplay` has little more to spare
FIRST_SPACING = 0.004  # seconds of learning between checkpoints
SECONDS_PER_BYTE = 5e-9  # of learning between copies, so that copying is about a twentieth of the work

_edits = count()


class Change(NamedTuple):
    """An edit by the user: the world and settings that hold from some step on."""

    world: World
    settings: Settings
    restart: int | None = None  # the state in which a live world began a new episode


class Move(NamedTuple):
    """An action that the user chose by hand."""

    action: int
    next_action: int  # for a rule that chooses before it learns, or NONE


def _step_of(snapshot: Snapshot) -> int:
    return snapshot.cursor.step


class History:
    """A run's checkpoints, and the user's changes and moves between them.

    A snapshot holds a step before its `changes`. A move is filed under the step that it makes.
    Checkpoints after the first may be `compact`.
    """

    def __init__(self, first: Snapshot, env_replay: EnvReplay | None = None, budget: int = BUDGET) -> None:
        self.checkpoints = [first]
        self.changes: dict[int, tuple[Change, ...]] = {}
        self.moves: dict[int, Move] = {}
        self.furthest = first.cursor.step
        self.edit = next(_edits)  # names its changes and moves as they are now; a copy shares it
        self.env_replay = env_replay
        self.budget = budget
        self._stops: list[int] = []
        self._nearby: list[Snapshot] = []  # of the latest places passed, which make a step back quick
        self._spacing = FIRST_SPACING
        self._since_copy = self._since_checkpoint = 0.0
        self._size = first.size
        usual = np.array_equal(first.table.q, initial_table(first.world, first.settings), equal_nan=True)
        self.loaded = None if usual or first.cursor.step else first.table.q  # a table that it began with

    @property
    def earliest(self) -> int:
        return self.checkpoints[0].cursor.step

    @property
    def size(self) -> int:
        return sum(snapshot.size for snapshot in self.checkpoints)

    def before(self, step: int, episodes: int = LARGEST) -> Snapshot:
        """The latest snapshot up to `step` with fewer than `episodes` completed, or else the first."""
        index = min(
            bisect_right(self.checkpoints, step, key=_step_of),
            bisect_left(self.checkpoints, episodes, key=lambda snapshot: snapshot.cursor.episodes),
        )
        nearby = (
            near for near in self._nearby if near.cursor.step <= step and near.cursor.episodes < episodes
        )
        return max(self.checkpoints[max(index - 1, 0)], *nearby, self.checkpoints[0], key=_step_of)

    def next_stop(self, step: int) -> int:
        """The next step after which the user did something."""
        index = bisect_right(self._stops, step)
        return self._stops[index] if index < len(self._stops) else LARGEST

    def log_change(self, step: int, change: Change) -> None:
        self.changes[step] = (*self.changes.get(step, ()), change)
        self.edit = next(_edits)
        insort(self._stops, step)

    def log_move(self, step: int, move: Move) -> None:
        self.moves[step] = move
        self.edit = next(_edits)
        insort(self._stops, step - 1)

    def jumped(self) -> None:
        self._since_copy = self._since_checkpoint = 0.0

    def passed(self, learner: Learner, seconds: float, *, nearly_there: bool) -> None:
        """Note where `seconds` of learning have led, and keep a snapshot if one is due."""
        step = learner.cursor.step
        self.furthest = max(self.furthest, step)
        self._since_copy += seconds
        self._since_checkpoint += seconds
        if nearly_there or self._since_copy >= max(FIRST_SPACING, self._size * SECONDS_PER_BYTE):
            snapshot = learner.snapshot()
            self._nearby, self._since_copy = [*self._nearby[-1:], snapshot], 0.0
            # A replay fills only the wide gaps, such as those of a saved run.
            replaying = step <= self.checkpoints[-1].cursor.step
            if self._since_checkpoint >= self._spacing * (4 if replaying else 1):
                self.keep(snapshot)
        if self.env_replay:
            self._follow(self.env_replay, learner)

    def _follow(self, env_replay: EnvReplay, learner: Learner) -> None:
        """Hold on to just the checkpoints that the replay's window needs and can replay from."""
        if learner.cursor.step - self.checkpoints[-1].cursor.step >= WIDEST_LIVE_GAP:
            self.keep(learner.snapshot())
        points = self.checkpoints
        while len(points) > 1 and (
            _step_of(points[1]) <= env_replay.earliest or not env_replay.can_replay_from(_step_of(points[0]))
        ):
            del points[0]

    def keep(self, snapshot: Snapshot) -> None:
        self._since_checkpoint, self._size = 0.0, snapshot.size
        first = self.checkpoints[0]
        if snapshot.size > _WORTH_COMPACTING and not self.env_replay:  # which lets go of its first
            snapshot = snapshot.compact(first)
        index = bisect_left(self.checkpoints, snapshot.cursor.step, key=_step_of)
        if index == len(self.checkpoints) or self.checkpoints[index].cursor.step != snapshot.cursor.step:
            self.checkpoints.insert(index, snapshot)
        room = 1 + (self.budget - first.size) // max(snapshot.size, self.checkpoints[-1].size)
        if len(self.checkpoints) > min(max(room, _FEWEST_CHECKPOINTS), _MOST_CHECKPOINTS):
            del self.checkpoints[1:-1:2]
            self._spacing = 2 * max(self._spacing, self._size * SECONDS_PER_BYTE)

    def copy(self) -> "History":
        twin = copy.copy(self)
        twin.checkpoints, twin._stops = self.checkpoints.copy(), self._stops.copy()
        twin.changes, twin.moves = self.changes.copy(), self.moves.copy()
        return twin

    def forget_after(self, step: int) -> None:
        self.furthest = step
        del self.checkpoints[max(bisect_right(self.checkpoints, step, key=_step_of), 1) :]
        self._nearby = [near for near in self._nearby if near.cursor.step <= step]
        self.changes = {at: changes for at, changes in self.changes.items() if at <= step}
        self.moves = {at: move for at, move in self.moves.items() if at <= step}
        self._stops = sorted([*self.changes, *(at - 1 for at in self.moves)])
