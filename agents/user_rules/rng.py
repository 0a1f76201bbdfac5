"""The `rng` that a user's rule may ask for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.agents.loop import draws


class Rng(NamedTuple):
    """The common methods of NumPy's Generator. Its numbers follow from the run's seed and step alone."""

    latest: NDArray[np.uint64]  # one number: the bits last drawn, which are the key of the next

    def bits(self) -> draws.Bits:
        self.latest[0] = bits = draws.draw(self.latest[0], 0)
        return bits

    def random(self) -> float:
        return draws.uniform(self.bits())

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        return low + (high - low) * self.random()

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        return loc + scale * draws.normal(self.bits())

    def integers(self, low: int, high: int | None = None) -> int:
        first, count = (0, low) if high is None else (low, high - low)
        if not 0 < count <= 2**32:
            raise ValueError("rng.integers needs from 1 to 2**32 numbers to choose from")
        return first + draws.below(self.bits(), count)

    def choice(self, a: Any, p: Any = None) -> Any:
        given = np.asarray(a)
        items = given.ravel()
        count = int(items[0]) if given.ndim == 0 else len(items)
        if p is None:
            index = self.integers(count)
        else:
            up_to = np.cumsum(np.asarray(p))
            if len(up_to) != count or not abs(up_to[-1] - 1) < 1e-6:
                raise ValueError("rng.choice needs a probability for each item, and they must sum to 1")
            index = int(np.searchsorted(up_to, self.random() * up_to[-1]))
        return index if given.ndim == 0 else items[index]
