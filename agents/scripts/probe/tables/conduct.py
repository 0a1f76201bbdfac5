"""What a candidate's changes say it is: a learner's table, a counter, or something else of that shape."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qtui.agents.scripts.probe.steps import changes_between
from qtui.agents.scripts.probe.tables.candidate import Film
from qtui.envs.world import Bools, Floats, Ints

ENOUGH = 20  # changes, to call a habit


class Moves(NamedTuple):
    episode: Ints
    state: Ints
    action: Ints
    reward: Floats


@dataclass
class Conduct:
    changed: int = 0  # steps
    alone: int = 0  # steps that changed the cell of their own state and action, and no other
    counted: int = 0  # steps that added 1 to it, for no reward
    summed: int = 0  # steps that added the reward to it
    bookkeeping: bool = False  # a trace, a policy, a step size for each cell

    @property
    def counter(self) -> bool:
        return self.counted > 0.6 * self.changed

    @property
    def aside(self) -> bool:
        return self.bookkeeping or self.summed == self.changed >= 5 * ENOUGH

    @property
    def learner(self) -> bool:
        return self.alone > 0.6 * self.changed

    def watch(self, film: Film, moves: Moves) -> Bools:
        """Take in a batch, and say which of its steps changed something."""
        at, state, action, old, new = changes_between(film.before, film.after)
        own = (state == moves.state[at]) & (action == moves.action[at])
        real = np.where(np.isnan(old), own & (new != 0), True)  # reading a defaultdict makes entries too
        at, own, old, new = at[real], own[real], np.nan_to_num(old[real]), new[real]
        count = np.bincount(at, minlength=len(moves.state))
        reward = moves.reward[at]
        if self.changed < ENOUGH and own.any():
            first = at[own][0]
            from_nothing = not np.nan_to_num(film.before[first]).any() and reward[own][0] <= 0 < new[own][0]
            self.bookkeeping |= from_nothing or _follows_a_schedule(old[own], new[own], len(count))
        self.bookkeeping |= not self.changed and _is_policy(film.after[-1])
        self.changed += int(np.count_nonzero(count))
        self.alone += int(np.count_nonzero(own & (count[at] == 1)))
        self.counted += int(np.count_nonzero(own & (new == old + 1) & (reward != 1)))
        self.summed += int(np.count_nonzero(own & (new == old + reward)))
        return count > 0


def _follows_a_schedule(old: Floats, new: Floats, steps: int) -> bool:
    """Whether every step gave its cell a positive value that depends on nothing but its last one."""
    if len(old) < max(ENOUGH, steps / 2) or new.min() <= 0:
        return False
    return len(np.unique(old)) == len(np.unique(old + 1j * new)) < len(old) / 2


def _is_policy(table: Floats) -> bool:
    rows = table[~np.isnan(table).any(axis=1)]
    return rows.size > 0 and rows.min() >= 0 and np.allclose(rows.sum(axis=1), 1)
