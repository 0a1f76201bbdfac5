"""A stretch of a script's past: where it began, and its steps. Any moment in it is worked out from those."""

import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qtui.agents.loop.episode_stats import EpisodeStats, count_episode
from qtui.agents.loop.records import NO_CHOICE, Experience, Records
from qtui.envs.world import Floats, Ints, World

STEP = np.dtype(
    [
        ("episode", np.int64),
        ("episode_step", np.int64),
        ("episode_return", np.float64),
        ("reward", np.float64),
        ("used", np.float64),  # the reward in the update
        ("old", np.float64),
        ("new", np.float64),
        ("shown_old", np.float64),
        ("shown_new", np.float64),
        ("best_next", np.float64),
        ("state", np.int32),
        ("next_state", np.int32),
        ("action", np.int32),
        ("site", np.int32),  # which line of the script
        ("number_bytes", np.int32),
        ("explored", np.bool_),
        ("flipped", np.bool_),
        ("terminated", np.bool_),
        ("last", np.bool_),  # of its episode
    ],
    align=True,
)
CHANGE = np.dtype(
    [
        ("step", np.int64),
        ("old", np.float64),
        ("new", np.float64),
        ("state", np.int32),
        ("action", np.int32),
        ("own", np.bool_),  # else it came before the step, as when the table is made anew
    ],
    align=True,
)


class Moment(NamedTuple):
    """All that the recording knows just after one step."""

    step: int
    episodes: int  # completed
    q: Floats
    visits: Ints
    written_at: Ints
    stats: EpisodeStats


@dataclass(frozen=True, eq=False)
class Segment:
    """A stretch of one run's steps."""

    run: int
    start: Moment
    steps: Records
    changes: Records  # in the order made
    numbers: bytes  # of each step's lines, in turn

    @property
    def end(self) -> int:
        return self.start.step + len(self.steps)

    @property
    def start_bytes(self) -> int:
        return 3 * self.start.q.nbytes + sum(part.nbytes for part in self.start.stats)

    @property
    def step_bytes(self) -> int:
        return self.steps.nbytes + self.changes.nbytes + len(self.numbers)

    def extended(self, steps: Records, changes: Records, numbers: bytes) -> "Segment":
        return Segment(
            self.run,
            self.start,
            joined(self.steps, steps),
            joined(self.changes, changes),
            self.numbers + numbers,
        )

    def numbers_of(self, step: int) -> bytes:
        sizes = self.steps["number_bytes"][: step - self.start.step]
        return self.numbers[int(sizes[:-1].sum()) : int(sizes.sum())]

    def changes_in(self, after: int, until: int) -> Records:
        start, stop = np.searchsorted(self.changes["step"], [after, until], side="right")
        return self.changes[start:stop]

    def table_at(self, step: int, shape: tuple[int, int]) -> Floats:
        q, changes = grown(self.start.q, shape), self.changes_in(0, step)
        q[changes["state"], changes["action"]] = changes["new"]  # of a repeated cell, the last stays
        return q

    def moment_at(self, step: int, world: World) -> Moment:
        start, changes = self.start, self.changes_in(0, step)
        steps = self.steps[: step - start.step]
        visits, written_at = grown(start.visits, world.shape), grown(start.written_at, world.shape)
        cells = steps["state"] * world.shape[1] + steps["action"]
        visits += np.bincount(cells, minlength=visits.size).reshape(world.shape)
        written_at[changes["state"], changes["action"]] = changes["step"]
        ends = steps[steps["last"]]
        q, stats = self.table_at(step, world.shape), _counted(start.stats, ends, world)
        return Moment(step, start.episodes + len(ends), q, visits, written_at, stats)


def joined(first: Records, second: Records) -> Records:
    """As bytes, which is many times faster than field by field."""
    return np.concatenate([first.view(np.uint8), second.view(np.uint8)]).view(first.dtype)


def grown(table: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """A copy, with zeros for the states and actions that came later."""
    larger = np.zeros(shape, table.dtype)
    larger[: table.shape[0], : table.shape[1]] = table
    return larger


def outcomes_of(steps: Records, world: World) -> Ints:
    """Which of the model's outcomes each step had. Of two that look alike, the one without a slip."""
    if (model := world.model) is None:
        return np.zeros(len(steps), np.int64)
    cells = steps["state"], steps["action"]
    fits = (model.next_state[cells] == steps["next_state"][:, None]) & (model.probability[cells] > 0)
    paid, meant = model.reward[cells] == steps["reward"][:, None], model.moved[cells] == cells[1][:, None]
    return np.asarray(np.argmax(4 * fits + 2 * paid + meant, axis=1))


def _counted(stats: EpisodeStats, ends: Records, world: World) -> EpisodeStats:
    """With the episodes that ended in these steps."""
    stats = copy.deepcopy(stats)
    columns = ends[["episode", "episode_step", "episode_return", "state", "action", "terminated"]].tolist()
    for row, outcome in zip(columns, outcomes_of(ends, world).tolist(), strict=True):
        episode, length, total, state, action, terminated = row
        choice, unused = NO_CHOICE._replace(action=action), (False, NO_CHOICE, 0.0, 0.0, 0)
        count_episode(
            stats, Experience(0, episode, length, total, state, choice, outcome, 0.0, 0, terminated, *unused)
        )
    return stats
