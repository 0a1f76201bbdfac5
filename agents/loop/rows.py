"""Reading one row of a Q-table.

An action that a state does not have holds NaN, at the row's end, and so loses every comparison.
"""

import math
from typing import NamedTuple

from qtui.agents.loop.draws import Bits, below
from qtui.agents.loop.kernel import kernel
from qtui.envs.world import Floats


@kernel
def highest(row: Floats) -> float:
    best: float = row[0]
    for action in range(1, len(row)):
        best = row[action] if row[action] > best else best
    return best


class RowMax(NamedTuple):
    """The highest value in a row of Q, and how many of the row's actions have it."""

    best: float
    ties: int  # how many actions have that value
    actions: int


@kernel
def row_max_of(row: Floats) -> RowMax:
    best, ties, actions = highest(row), 0, 0
    for action in range(len(row)):
        ties += 1 if row[action] == best else 0
        actions += 1 if row[action] == row[action] else 0
    return RowMax(best, ties, max(actions, 1))  # though a table blows up to NaN


@kernel
def nth_best(row: Floats, best: float, skip: int) -> int:
    """The best action that has `skip` equally good ones before it."""
    for action in range(len(row)):
        if row[action] == best:
            if skip == 0:
                return action
            skip -= 1
    return 0


@kernel
def pick_best(row: Floats, row_max: RowMax, bits: Bits) -> int:
    """Ties are broken at random."""
    if row_max.ties == 1:
        # The processor guesses this loop's end and runs ahead, which is a quarter of the whole speed.
        action = 0
        while row[action] < row_max.best:
            action += 1
        return action
    return nth_best(row, row_max.best, below(bits, row_max.ties))


@kernel
def greedy(row: Floats, bits: Bits) -> int:
    return pick_best(row, row_max_of(row), bits)


@kernel
def flips(row: Floats, action: int, new: float) -> bool:
    """Whether giving `action` this new value changes which actions are best."""
    rival, old = -math.inf, row[action]
    if new == old:
        return False
    for other in range(len(row)):
        value = -math.inf if other == action else row[other]
        rival = value if value > rival else rival
    return bool((old > rival) != (new > rival) or (old == rival) != (new == rival))
