"""What can be learnt of an environment by looking at its attributes, without calling it."""

from __future__ import annotations

import itertools
import sys
from collections import deque
from collections.abc import Iterator
from typing import Any

from . import events
from .channel import send, share
from .labels import is_array, is_number, label_of, number_of, plain

MOST_HELD = 16  # objects, which are kept so that their ids stay their own
MOST_OUTCOMES = 200_000
MOST_MODELS = 50  # a script that makes an environment for each episode would else spend its time here
MOST_EDITS = 8  # a script that learns its model changes it at every step

NUMBERS: dict[int, int] = {id(None): 1}  # by the object's id
_held: deque[Any] = deque()
_numbers = itertools.count(2)
_models = itertools.count()
_edits = itertools.count()
_sent: deque[Any] = deque(maxlen=8)


def introduce(receiver: Any) -> int:
    number = NUMBERS[id(receiver)] = next(_numbers)
    _held.append(receiver)
    if len(_held) > MOST_HELD:  # one that the script still has goes round again
        oldest = _held.popleft()
        if sys.getrefcount(oldest) > 2 and len(_held) < 8 * MOST_HELD:
            _held.append(oldest)
        else:
            NUMBERS.pop(id(oldest), None)
    inner, limit = receiver, None
    for _ in range(32):
        attributes = getattr(inner, "__dict__", {})
        limit = limit or plain(attributes.get("_max_episode_steps"))
        wrapped = attributes.get("env", attributes.get("_env"))
        if type(wrapped).__module__ == "builtins":
            break
        inner = wrapped
    facts = {"class": type(inner).__name__, "time_limit": limit, "has_p": "P" in attributes}
    facts["from_gym"] = type(inner).__module__.partition(".")[0] in ("gym", "gymnasium")
    if "P" in attributes and next(_models) < MOST_MODELS:
        starts = attributes.get("initial_state_distrib", attributes.get("isd"))
        facts["model"] = _rows(attributes["P"])
        facts["starts"] = starts.tolist() if is_array(starts) else None  # type: ignore[union-attr]
        if is_array(desc := attributes.get("desc")) and desc.dtype.kind == "S":  # type: ignore[union-attr]
            facts["map"] = [b"".join(row).decode("latin-1") for row in desc.tolist()]  # type: ignore[union-attr]
    share(events.ENVIRONMENT, number, facts)
    return number


def transitions(table: Any) -> Any:
    """A table that the script goes through as `P[s][a]`."""
    for known in _sent:
        if known is table:
            return table
    _sent.appendleft(table)
    if (rows := _rows(table)) and next(_models) < MOST_MODELS:
        send(events.MODEL, rows)
    return table


def edited(table: Any) -> Any:
    """Such a table, about to be changed. It is read anew when the script next goes through it."""
    for at, known in enumerate(list(_sent)):
        if known is table and next(_edits) < MOST_EDITS:
            _sent[at] = None
    return table


def _rows(table: Any) -> list[tuple[Any, ...]]:
    """Empty unless P[s][a] lists, as in Gym, a probability, a next state, a reward and maybe an end."""
    rows: list[tuple[Any, ...]] = []
    for state, actions in _items(table):
        for action, outcomes in _items(actions):
            for _, outcome in _items(outcomes):
                if not isinstance(outcome, (tuple, list)) or len(outcome) not in (3, 4):
                    return []
                chance, arrival, reward, *ends = outcome
                if not (is_number(chance) and is_number(reward)) or len(rows) == MOST_OUTCOMES:
                    return []
                ended = bool(ends and plain(ends[0]))
                rows.append((state, action, number_of(chance), label_of(arrival), number_of(reward), ended))
    return rows


def _items(container: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(container, dict):
        yield from ((label_of(key), value) for key, value in dict.items(container))
    elif isinstance(container, (list, tuple)):
        yield from enumerate(container)
