"""Cuts long jobs into slices short enough to answer a key between them."""

from collections.abc import Hashable

_SECONDS = 0.008
_FIRST_SIZE = 4
_MOST_GROWTH = 8


class Slicer:
    """An estimate of how many steps fit in one slice, from how long the latest took."""

    def __init__(self) -> None:
        self._kind: Hashable = None
        self._size = _FIRST_SIZE
        self.rate = float("inf")  # steps a second in the latest slice

    def size_for(self, kind: Hashable) -> int:
        """Steps in the next slice. Another kind of work may be far slower, so it starts small."""
        if kind != self._kind:
            self._kind, self._size, self.rate = kind, _FIRST_SIZE, float("inf")
        return self._size

    def took(self, steps: int, seconds: float) -> None:
        if steps >= self._size or seconds > _SECONDS:
            self.rate = steps / max(seconds, 1e-6)
            self._size = max(1, min(int(self.rate * _SECONDS), self._size * _MOST_GROWTH))
