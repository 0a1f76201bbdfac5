"""How a continuous observation is cut into states."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np


class Dimension(NamedTuple):
    """One number of an observation, in bins of equal width. The outer two also take what lies beyond."""

    name: str
    low: float
    high: float
    bins: int

    @property
    def edges(self) -> list[float]:
        """Those between bins. A number on an edge belongs to the bin above it."""
        edges: list[float] = np.linspace(self.low, self.high, self.bins + 1)[1:-1].tolist()
        return edges

    def centre(self, index: int) -> float:
        return self.low + (index + 0.5) * (self.high - self.low) / self.bins


@dataclass(frozen=True)
class Bins:
    """A binned world's dimensions. A state is a bin of each, and the last one turns fastest."""

    dimensions: tuple[Dimension, ...]
    axes: tuple[int, ...]  # the dimensions across and up the map; only one if there are no more
    picture: str = ""  # "car" or "pole", if the observation is that of MountainCar or of CartPole

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(dimension.bins for dimension in self.dimensions)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def names(self) -> tuple[str, ...]:
        return tuple(",".join(map(str, place)) for place in itertools.product(*map(range, self.shape)))

    def place(self, state: int) -> tuple[int, ...]:
        """Its bin in each dimension."""
        return tuple(map(int, np.unravel_index(state, self.shape)))

    def centre(self, state: int) -> tuple[float, ...]:
        return tuple(map(Dimension.centre, self.dimensions, self.place(state)))

    def holds(self, state: int, observation: Sequence[float]) -> bool:
        places = zip(self.dimensions, observation, strict=False)
        return tuple(np.searchsorted(each.edges, x, "right") for each, x in places) == self.place(state)
