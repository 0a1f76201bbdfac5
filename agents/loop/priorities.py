"""A model that knows what leads to each state, and which of its entries has the highest priority."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import find, find_or_add, new_pairs
from qtui.agents.loop.records import NONE, Records
from qtui.agents.settings import Settings
from qtui.envs.world import Floats, Ints


class QueuedModel(NamedTuple):
    """It begins as `Pairs` does. A link is 1 + the slot of an entry, or 0 for none."""

    entries: Records  # each `link` is to another entry with the same next state
    slots: NDArray[np.int32]
    size: Ints
    links: NDArray[np.int32]  # by state: to the first entry that leads there
    queue: Floats  # a binary tree of maxima from index 1, whose second half is each slot's priority


def new_queued_model(q: Floats, settings: Settings) -> QueuedModel:
    pairs = new_pairs(q, reward=np.float64, next_state=np.int32, link=np.int32, terminated=np.bool_)
    return QueuedModel(*pairs, np.zeros(len(q), np.int32), np.zeros(2 * q.size))


@kernel
def remember(model: QueuedModel, s: int, a: int, r: float, s2: int, terminated: bool) -> int:
    """Keep the latest result of this action, and return its slot."""
    new = find(model, s, a) == NONE
    slot = find_or_add(model, s, a)
    entry = model.entries[slot]
    if new or entry["next_state"] != s2:
        if not new:
            _unlink(model, slot)
        entry["link"], model.links[s2] = model.links[s2], slot + 1
    entry["reward"], entry["next_state"], entry["terminated"] = r, s2, terminated
    return slot


@kernel
def _unlink(model: QueuedModel, slot: int) -> None:
    state, after = model.entries[slot]["next_state"], model.entries[slot]["link"]
    link = model.links[state]
    if link == slot + 1:
        model.links[state] = after
        return
    while model.entries[link - 1]["link"] != slot + 1:
        link = model.entries[link - 1]["link"]
    model.entries[link - 1]["link"] = after


def is_linked(model: QueuedModel) -> bool:
    """Whether each entry is listed just once, under its next state. If not, a walk might never end."""
    following, leads_to = model.entries["link"].tolist(), model.entries["next_state"].tolist()
    unlisted = set(range(model.size[0]))
    for state, first in enumerate(model.links.tolist()):
        link = first
        while link:
            if link - 1 not in unlisted or leads_to[link - 1] != state:
                return False
            unlisted.remove(link - 1)
            link = following[link - 1]
    return not unlisted


@kernel
def push(model: QueuedModel, slot: int, priority: float) -> None:
    """An entry that is queued already keeps the higher of its priorities."""
    node = len(model.entries) + slot
    while node and model.queue[node] < priority:
        model.queue[node] = priority
        node //= 2


@kernel
def pop(model: QueuedModel) -> int:
    """Take the slot with the highest priority off the queue; NONE if it is empty."""
    queue, leaves, node = model.queue, len(model.entries), 1
    if not queue[1] > 0:
        return NONE
    while node < leaves:
        node = 2 * node + (1 if queue[2 * node + 1] > queue[2 * node] else 0)
    slot, queue[node] = node - leaves, 0.0
    while node > 1:
        node //= 2
        queue[node] = max(queue[2 * node], queue[2 * node + 1])
    return slot
