"""What α may do. Under every schedule it lies in (0, 1] and never rises as some clock advances."""

from functools import cached_property
from typing import Literal

import numpy as np

from qtui.agents.scripts.checker.samples import Samples
from qtui.envs.world import Bools, Floats, Ints

# By the cell's own history alone, α is pinned down least; that comes last.
Name = Literal["constant", "steps", "visits", "state visits", "each cell"]
STRICT: tuple[Name, ...] = ("constant", "steps", "visits", "state visits")
SMALLEST = 1e-7
ENOUGH_FOR_DECAY = 10  # changes: fewer fall into some order by chance


class AlphaSchedule:
    """One way in which α may change over a script's steps."""

    def __init__(self, name: Name, samples: Samples) -> None:
        self.name, self._samples = name, samples

    @cached_property
    def _layout(self) -> tuple[Ints, Ints, Ints, Floats]:
        """The steps in the clock's order, each one's first and last equal, and an offset for each cell."""
        samples = self._samples
        if self.name == "each cell":
            order = np.argsort(samples.cell, kind="stable")
            place = np.argsort(order)
            return order, place, place, 4.0 * np.cumsum(np.diff(samples.cell[order], prepend=0) != 0)
        clock = {"steps": samples.step, "visits": samples.visits, "state visits": samples.state_visits}[
            self.name
        ]
        order = np.argsort(clock, kind="stable")
        first, after = np.searchsorted(clock[order], clock), np.searchsorted(clock[order], clock, "right")
        return order, first, after - 1, np.zeros(len(order))

    def narrow(self, low: Floats, high: Floats) -> tuple[Floats, Floats] | None:
        """The range left for each step's α, given all the steps' ranges; None if they disagree."""
        if self.name == "constant":
            low, high = np.full_like(low, low.max()), np.full_like(high, high.min())
        else:
            order, first, last, offset = self._layout
            low = (np.maximum.accumulate((low[order] - offset)[::-1])[::-1] + offset)[first]
            high = (np.minimum.accumulate(high[order] - offset) + offset)[last]
        return (low, high) if (low <= high).all() else None


def factor_range(
    change: Floats, lever: Floats, tolerance: Floats, which: Bools, least: float = SMALLEST, most: float = 1
) -> tuple[Floats, Floats]:
    """For each step, the factors x for which x × lever = change. Steps not in `which` allow any."""
    centre, width = change / lever, tolerance / np.abs(lever)
    leverless = np.abs(lever) <= tolerance
    free = ~which | (leverless & (np.abs(change) <= 2 * tolerance))
    low = np.where(leverless | np.isnan(centre), np.inf, np.maximum(centre - width, least))
    return np.where(free, least, low), np.where(free, most, np.fmin(centre + width, most))


def shortest(low: float, high: float) -> float:
    """The number in this range that someone would have typed."""
    middle = (low + high) / 2
    typed = (float(f"{middle:.{digits}g}") for digits in range(1, 7))
    return next((value for value in typed if low <= value <= high), float(f"{middle:.6g}"))
