"""The heat scale, which a few wild values cannot flatten."""

import math

import numpy as np

from qtui.envs.world import Floats
from qtui.tui.drawing.palette import HEAT_LEVELS

_SAMPLE = 2048
_TAILS = 0.03


class Heat:
    """A scale from values to background inks.

    It spans the best values of the `rows` that have been learned about, and the coolest ink is for the rest.
    """

    def __init__(self, rows: Floats, scale: str = "heat", *, deep: bool = False, least: float = 0) -> None:
        """A `deep` scale reaches as far again below, to tell apart the actions that are not the best.

        One with a `least` starts from zero and reaches at least so far.
        """
        self._inks = [f"{scale}{level}" for level in range(HEAT_LEVELS)]
        best = np.fmax.reduce(rows[:: len(rows) // _SAMPLE + 1], axis=1)
        best = np.sort(best[np.isfinite(best)]).tolist() or [0.0]
        tail = int(len(best) * _TAILS)
        low, high = best[tail], best[-1 - tail]
        if deep and len(finite := rows[np.isfinite(rows)]):
            low = max(float(finite.min()), low - (high - low))
        if least:
            low, high = 0, max(high, least)
        if high - low <= 1e-9 * max(abs(low), abs(high), 1e-200):
            low, high = (min(low, 0), max(high, 0)) if high else (0, 1)
        # Round limits seldom move, and each move repaints every cell.
        unit = 2.0 ** math.floor(math.log2((high - low) / 4))
        self.low, self.high = math.floor(low / unit) * unit, math.ceil(high / unit) * unit
        self._far_below = self.low - (1.5 if deep else 4) * max(self.high - self.low, abs(self.low), 1)
        self._scale = (HEAT_LEVELS - 1) / (self.high - self.low)

    def ink(self, value: float) -> str:
        if value > self.low:
            return self._inks[1 + int(min((value - self.low) * self._scale, HEAT_LEVELS - 2))]
        return "heat0 bad" if value < self._far_below else self._inks[0 if value == 0 else 1]

    def colour(self, value: float) -> str:
        """For a picture, in which there may be no number to turn red."""
        paper, _, far = self.ink(value).partition(" ")
        return "danger" if far else paper

    @property
    def digits(self) -> int:
        """Before the point, with the sign, in a typical value."""
        return len(f"{self.low:.0f}" if self.low < 0 else f"{self.high:.0f}")
