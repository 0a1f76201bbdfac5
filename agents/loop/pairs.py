"""A set of state-action pairs that is walked, added to and emptied without touching the whole table."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import NONE, Records
from qtui.envs.world import Floats, Ints


class Pairs(NamedTuple):
    """A set of state-action pairs, each with a record of the rule's own."""

    entries: Records  # `state`, `action` and a rule's own fields; the first `size` count
    slots: NDArray[np.int32]  # by state and action: its entry, if that entry agrees
    size: Ints  # one number


class HasPairs(Protocol):
    """`Pairs`, or a memory that begins with its fields and has more."""

    @property
    def entries(self) -> Records: ...
    @property
    def slots(self) -> NDArray[np.int32]: ...
    @property
    def size(self) -> Ints: ...


def new_pairs(q: Floats, **fields: DTypeLike) -> Pairs:
    entry = np.dtype([("state", np.int32), ("action", np.int32), *fields.items()], align=True)
    return Pairs(np.zeros(q.size, entry), np.zeros(q.shape, np.int32), np.zeros(1, np.int64))


@kernel
def cell_of(entry: Any) -> tuple[int, int]:
    # The mask tells the compiler that neither index counts from the end.
    return int(np.int64(entry["state"])) & 0xFFFFFFFF, int(np.int64(entry["action"])) & 0xFFFFFFFF


@kernel
def find(pairs: HasPairs, state: int, action: int) -> int:
    slot = int(pairs.slots[state, action])
    entry = pairs.entries[slot]
    return slot if slot < pairs.size[0] and entry["state"] == state and entry["action"] == action else NONE


@kernel
def find_or_add(pairs: HasPairs, state: int, action: int) -> int:
    slot = find(pairs, state, action)
    if slot == NONE:
        slot = pairs.slots[state, action] = pairs.size[0]
        pairs.entries[slot]["state"] = state
        pairs.entries[slot]["action"] = action
        pairs.size[0] += 1
    return slot


@kernel
def remove(pairs: Pairs, slot: int) -> None:
    """The last entry takes its place."""
    pairs.size[0] -= 1
    moved = pairs.entries[pairs.size[0]]
    pairs.slots[moved["state"], moved["action"]] = slot
    pairs.entries[slot] = moved
