"""Which actions a table holds to be best."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qtui.envs.world import Bools, Floats

_SHORT_ROW, _MANY_CELLS = 8, 1000


def best_actions(q: Floats, allowed: Bools | bool = True) -> Bools:
    """The greedy actions of each row, or of one row. NaN, from a table that blew up, counts as lowest."""
    values = np.where(allowed, np.fmax(q, -np.inf), -np.inf)
    best: Bools = allowed & (values == _along_rows(np.maximum, values))
    return best


def preferred_actions(q: Floats, allowed: Bools) -> Bools:
    """The greedy actions, but none in a row whose actions are all equal: those are what arrows show."""
    best = best_actions(q, allowed)
    preferred: Bools = best & _along_rows(np.logical_or, best != allowed)
    return preferred


def _along_rows(combine: np.ufunc, table: NDArray[Any]) -> Any:
    """Each row reduced to one value. NumPy does many short rows far sooner column by column."""
    if table.shape[-1] <= _SHORT_ROW and table.size > _MANY_CELLS:
        return reduce(combine, np.moveaxis(table, -1, 0))[..., None]
    return combine.reduce(table, axis=-1, keepdims=True)
