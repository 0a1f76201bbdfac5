"""Which actions a table holds to be best."""

import numpy as np

from qtui.envs.world import Bools, Floats


def best_actions(q: Floats, allowed: Bools | bool = True) -> Bools:
    """The greedy actions of each row, or of one row. NaN, from a table that blew up, counts as lowest."""
    values = np.where(allowed, np.fmax(q, -np.inf), -np.inf)
    best: Bools = allowed & (values == values.max(axis=-1, keepdims=True))
    return best


def preferred_actions(q: Floats, allowed: Bools) -> Bools:
    """The greedy actions, but none in a row whose actions are all equal: those are what arrows show."""
    best = best_actions(q, allowed)
    preferred: Bools = best & (best != allowed).any(axis=-1, keepdims=True)
    return preferred
