"""Searches over links, given as parallel arrays of sources and targets."""

import math

import numpy as np
from numpy.typing import NDArray

from qtui.envs.world import Bools, Floats, Ints


def grouped(keys: Ints, items: NDArray[np.integer], count: int) -> tuple[list[int], list[int]]:
    """Bounds and members: the items with key k are members[bounds[k] : bounds[k + 1]]."""
    bounds = [0, *np.bincount(keys, minlength=count).cumsum().tolist()]
    return bounds, items[keys.argsort(kind="stable")].tolist()


def distances(source: Ints, target: NDArray[np.integer], origins: Bools) -> Floats:
    """The fewest links from any origin to each state; inf if there is no way."""
    # Not SciPy's search: importing it takes longer than all the work on a small world.
    bounds, targets = grouped(source, target, len(origins))
    found: list[float] = np.where(origins, 0.0, math.inf).tolist()
    queue: list[int] = origins.nonzero()[0].tolist()
    unseen = math.inf
    for state in queue:
        for neighbour in targets[bounds[state] : bounds[state + 1]]:
            if found[neighbour] == unseen:
                found[neighbour] = found[state] + 1
                queue.append(neighbour)
    return np.array(found)


def components(source: Ints, target: Ints, count: int) -> Ints:
    """A label for each state, shared by those that can all reach each other."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    links = csr_array((np.ones(len(source)), (source, target)), shape=(count, count))
    return np.asarray(connected_components(links, connection="strong")[1], dtype=np.int64)
