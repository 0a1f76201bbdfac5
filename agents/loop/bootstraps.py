"""What a one-step rule can bootstrap from: its name in formulas, and how to read it from a row of Q."""

from collections.abc import Callable
from typing import NamedTuple

from qtui.agents.loop.exploration import Weight, expected
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import NONE
from qtui.agents.loop.rows import highest, nth_best
from qtui.envs.world import Floats


class Bootstrap(NamedTuple):
    """`read` takes the next state's row, the next action, and the exploring policy's weight and level.

    It returns the action whose value is used, or NONE for a mixture, and that value.
    """

    term: str
    read: Callable[[Floats, int, Weight, float], tuple[int, float]]


@kernel
def _best(row: Floats, a2: int, weight: Weight, level: float) -> tuple[int, float]:
    best = highest(row)
    return nth_best(row, best, 0), best


@kernel
def _taken(row: Floats, a2: int, weight: Weight, level: float) -> tuple[int, float]:
    return a2, row[a2]


@kernel
def _average(row: Floats, a2: int, weight: Weight, level: float) -> tuple[int, float]:
    return NONE, expected(row, weight, level)


BEST = Bootstrap("max Q(s',·)", _best)
TAKEN = Bootstrap("Q(s',a')", _taken)
AVERAGE = Bootstrap("Σπ·Q(s',·)", _average)
