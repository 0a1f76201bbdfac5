"""Large arrays kept as their differences from an earlier copy. An agent visits little of a large map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SMALLEST = 65_536  # bytes; below that, history has room for enough whole copies


@dataclass(frozen=True, eq=False)
class SparseCopy:
    """Stands in for an array in a checkpoint, where it is only measured and copied."""

    base: NDArray[Any]
    places: NDArray[np.uint32]  # of the 8-byte words that differ
    words: NDArray[np.uint64]

    @property
    def nbytes(self) -> int:
        return self.places.nbytes + self.words.nbytes

    def copy(self) -> NDArray[Any]:
        words = _words_of(self.base).copy()
        words[self.places] = self.words
        return words.view(np.uint8).view(self.base.dtype).reshape(self.base.shape)


def sparse_if_smaller(array: Any, base: Any) -> Any:
    """A `SparseCopy` of `array` if that saves half of its memory, and else `array` itself."""
    if not (isinstance(array, np.ndarray) and isinstance(base, np.ndarray)):
        return array
    if array.nbytes < _SMALLEST or array.nbytes % 8 or (array.shape, array.dtype) != (base.shape, base.dtype):
        return array
    words = _words_of(array)
    places = np.flatnonzero(words != _words_of(base))
    sparse = SparseCopy(base, places.astype(np.uint32), words[places])
    return sparse if 2 * sparse.nbytes < array.nbytes else array


def whole_bytes(array: Any) -> int:
    return int((array.base if isinstance(array, SparseCopy) else array).nbytes)


def _words_of(array: NDArray[Any]) -> NDArray[np.uint64]:
    return array.reshape(-1).view(np.uint8).view(np.uint64)
