"""What following a script yields: its steps, in batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qtui.envs.world import Bools, Floats, Ints


class Changes(NamedTuple):
    """One entry for each cell that a step changed, in step order. `old` is NaN for a dict's new entry."""

    position: Ints  # of the step, in its batch
    state: Ints
    action: Ints
    old: Floats
    new: Floats


class Step(NamedTuple):
    number: int
    episode: int
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool
    changes: list[tuple[int, int, float, float]]  # state, action, old, new
    file: str
    line: int


@dataclass(frozen=True, eq=False)
class Steps:
    """Consecutive steps. Tables are indexed [step, state, action], and hold NaN where a dict has no entry."""

    first: int  # steps and episodes count from 1
    episode: Ints
    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    terminated: Bools
    truncated: Bools  # never both: termination wins
    files: Sequence[str]
    lines: Sequence[int]
    table_name: str  # empty while no table has been found
    integer: bool  # the table can only hold whole numbers
    before: Floats
    after: Floats  # at the script's next step, reset or exit
    following: Floats  # at its next step: not `after` if the table was wiped in between
    rebound: Bools  # the table's name then stood for another object

    def __len__(self) -> int:
        return len(self.state)

    @cached_property
    def changes(self) -> Changes:
        return changes_between(self.before, self.after)

    def step(self, position: int) -> Step:
        start, stop = np.searchsorted(self.changes.position, [position, position + 1])
        cells = zip(*(column[start:stop].tolist() for column in self.changes[1:]), strict=True)
        return Step(
            self.first + position,
            int(self.episode[position]),
            int(self.state[position]),
            int(self.action[position]),
            float(self.reward[position]),
            int(self.next_state[position]),
            bool(self.terminated[position]),
            bool(self.truncated[position]),
            list(cells),
            self.files[position],
            self.lines[position],
        )


def changes_between(before: Floats, after: Floats) -> Changes:
    # Comparing bits makes NaN equal to itself, in one pass.
    cells = np.flatnonzero(before.view(np.int64) != after.view(np.int64))
    where = np.unravel_index(cells, before.shape)
    old, new = before[where], after[where]
    real = old != new  # 0.0 and -0.0 differ only in their bits
    return Changes(where[0][real], where[1][real], where[2][real], old[real], new[real])
