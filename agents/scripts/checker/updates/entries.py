"""Which entry of the next state's row each update used, when it is neither the best nor the one taken.

`low` and `high` hold, by step and entry, the range of α with which that entry gives the update.
"""

import numpy as np

from qtui.agents.scripts.checker.samples import Samples, any_in_group, at
from qtui.agents.scripts.checker.updates.schedules import ENOUGH_FOR_DECAY
from qtui.envs.world import Bools, Floats, Ints

ENOUGH_FOR_FREE_DECAY = (
    60  # changes: with a choice of entries at each step, order comes by chance more easily
)


def chosen_entries(s: Samples, low: Floats, high: Floats, clarity: Floats, moved: Ints) -> Floats | None:
    if not (low <= high).any(axis=1).all():
        return None
    for group in (np.zeros_like(s.step), s.nth_episode, s.visits):
        if len(moved) >= len(np.unique(group[moved])) + ENOUGH_FOR_DECAY:
            chosen = _sharing_one_alpha(s, low, high, clarity, group)
            if chosen.any(axis=1).all():
                highest = np.where(chosen, s.next_row, -np.inf).max(axis=1)
                taken = at(s.next_row, s.next_action)
                return np.asarray(np.where(at(chosen, s.next_action) & ~s.last, taken, highest))
    return _under_falling_alpha(s, low, high) if len(moved) >= ENOUGH_FOR_FREE_DECAY else None


def _sharing_one_alpha(s: Samples, low: Floats, high: Floats, clarity: Floats, group: Ints) -> Bools:
    """The entries that agree with each group's clearest step, its witness."""
    clearest = np.argsort(clarity)
    witness = np.zeros(group.max() + 1, np.int64)
    witness[group[clearest]] = clearest
    chosen = np.zeros(low.shape, np.bool_)
    for rank in np.argsort(-s.next_row[witness], axis=1).T:  # the witness's likeliest entry first
        floor, ceiling = (at(x[witness], rank)[group, None] for x in (low, high))
        fits = np.maximum(low, floor) <= np.minimum(high, ceiling)
        closed = any_in_group(group, ~fits.any(axis=1)) | any_in_group(group, chosen.any(axis=1))
        chosen |= fits & ~closed[:, None]
    return chosen


def _under_falling_alpha(s: Samples, low: Floats, high: Floats) -> Floats | None:
    """Going backwards finds the least α that the later steps allow; going forwards then picks the entries."""
    possible, floors = low <= high, np.zeros(len(s) + 1)
    for i in reversed(range(len(s))):
        fits = possible[i] & (high[i] >= floors[i + 1])
        if not fits.any():
            return None
        floors[i] = max(floors[i + 1], low[i, fits].min())
    entries, ceiling = np.empty(len(s)), 1.0
    for i, (row, taken) in enumerate(zip(s.next_row, s.next_action, strict=True)):
        fits = possible[i] & (high[i] >= floors[i + 1]) & (low[i] <= ceiling)
        action = taken if fits[taken] and not s.last[i] else np.where(fits, row, -np.inf).argmax()
        entries[i], ceiling = row[action], min(ceiling, high[i, action])
    return entries
