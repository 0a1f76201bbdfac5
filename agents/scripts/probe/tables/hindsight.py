"""`observe` shows the table only after each update, so what it held at a run's start must be inferred."""

import numpy as np

from qtui.agents.scripts.probe.tables.candidate import Film
from qtui.agents.scripts.probe.tables.conduct import Moves


def with_starts(film: Film, moves: Moves, from_the_first: bool) -> Film:
    """A table that is level but for the cell just updated was level before. Else that cell is unknown."""
    before, following = film.before.copy(), film.following.copy()
    for at in np.flatnonzero(np.diff(moves.episode, prepend=0 if from_the_first else moves.episode[0])):
        cell = moves.state[at], moves.action[at]
        table = film.after[at].copy()
        table[cell] = film.before[at][cell]
        if at and np.array_equal(table, film.before[at], equal_nan=True):
            continue
        table[cell] = np.nan
        levels = np.unique(table[~np.isnan(table)])
        if len(levels) == 1:
            table[cell] = levels[0]
        if len(levels) <= 1 or not at:
            before[at] = table
            following[max(at - 1, 0) : at] = table
    return film._replace(before=before, following=following)
