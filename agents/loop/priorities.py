"""A model that counts each action's outcomes and knows what leads to each state, with a priority queue."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import NONE, Records
from qtui.agents.settings import Settings
from qtui.envs.world import Floats, Ints

_SPARE = 8192  # at least, for outcomes beyond each action's first

_OUTCOME = np.dtype(
    [
        ("count", np.int64),
        ("reward", np.float64),  # the mean
        ("state", np.int32),
        ("action", np.int32),
        ("next_state", np.int32),
        ("same_action", np.int32),  # a link to an earlier outcome of this state and action
        ("same_next", np.int32),  # a link to an earlier outcome with this next state
        ("terminated", np.bool_),
    ],
    align=True,
)


class QueuedModel(NamedTuple):
    """The outcomes seen so far, as linked lists. A link is 1 + an outcome's index, or 0 for none."""

    outcomes: Records
    size: Ints  # one number
    of_action: NDArray[np.int32]  # by state and action: a link to its latest outcome
    leading_to: NDArray[np.int32]  # by state: a link to the latest outcome that leads there
    queue: Floats  # a binary tree of maxima from index 1, whose second half is each cell's priority


def new_queued_model(q: Floats, settings: Settings) -> QueuedModel:
    outcomes = np.zeros(q.size + max(3 * q.size, min(2 * q.size * len(q), _SPARE)), _OUTCOME)
    links = np.zeros(q.shape, np.int32), np.zeros(len(q), np.int32)
    return QueuedModel(outcomes, np.zeros(1, np.int64), *links, np.zeros(2 * q.size))


def is_sound(model: QueuedModel) -> bool:
    """Whether every list stays in the array and ends, and only what has been tried is queued."""
    size, tried = int(model.size[0]), model.of_action.ravel() > 0
    listed, order = model.outcomes[:size], np.arange(size)
    return bool(
        size <= len(model.outcomes) - np.count_nonzero(~tried)
        and all(((links >= 0) & (links <= size)).all() for links in (model.of_action, model.leading_to))
        and all((listed[name] <= order).all() for name in ("same_action", "same_next"))
        and tried.reshape(model.of_action.shape)[listed["state"], listed["action"]].all()
        and not model.queue[len(tried) :][~tried].any()
        and np.array_equal(model.queue[1 : len(tried)], model.queue[2:].reshape(-1, 2).max(axis=1, initial=0))
    )


@kernel
def remember(model: QueuedModel, s: int, a: int, r: float, s2: int, terminated: bool, chancy: bool) -> None:
    """Count an outcome. When room runs short, only an action's first is added.

    Unless the world is `chancy`, another outcome means that it has changed, so only the latest counts.
    """
    link = 0 if chancy else model.of_action[s, a]
    while link:
        model.outcomes[link - 1]["count"], model.outcomes[link - 1]["reward"] = 0, 0.0
        link = model.outcomes[link - 1]["same_action"]
    link = model.of_action[s, a]
    while link:
        seen = model.outcomes[link - 1]
        if seen["next_state"] == s2 and seen["terminated"] == terminated:
            seen["count"] += 1
            seen["reward"] += (r - seen["reward"]) / seen["count"]
            return
        link = seen["same_action"]
    if not model.of_action[s, a] or model.size[0] + model.of_action.size < len(model.outcomes):
        seen = model.outcomes[model.size[0]]
        seen["state"], seen["action"], seen["next_state"] = s, a, s2
        seen["count"], seen["reward"], seen["terminated"] = 1, r, terminated
        seen["same_action"], seen["same_next"] = model.of_action[s, a], model.leading_to[s2]
        model.size[0] += 1
        model.of_action[s, a] = model.leading_to[s2] = model.size[0]


@kernel
def push(model: QueuedModel, s: int, a: int, priority: float) -> None:
    """A value that is queued already keeps the higher of its priorities."""
    node = model.of_action.size + s * model.of_action.shape[1] + a
    while node and model.queue[node] < priority:
        model.queue[node] = priority
        node //= 2


@kernel
def pop(model: QueuedModel) -> tuple[int, int]:
    """Take the state and action with the highest priority off the queue; NONE if it is empty."""
    queue, leaves, node = model.queue, model.of_action.size, 1
    if not queue[1] > 0:
        return NONE, NONE
    while node < leaves:
        node = 2 * node + (1 if queue[2 * node + 1] > queue[2 * node] else 0)
    cell, queue[node] = node - leaves, 0.0
    while node > 1:
        node //= 2
        queue[node] = max(queue[2 * node], queue[2 * node + 1])
    return int(cell // model.of_action.shape[1]), int(cell % model.of_action.shape[1])
