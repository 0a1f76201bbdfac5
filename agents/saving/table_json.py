"""A Q-table in JSON, or as Python prints nested lists and arrays."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from qtui.agents.notation import state_name
from qtui.agents.saving.table_labels import actions_named, states_named, unknown_state, word
from qtui.envs.errors import InputError
from qtui.envs.options import brief
from qtui.envs.world import Floats, World

TABLE_NAMES = ("q", "qtable", "qvalues", "table")

_JSON_START = re.compile(r"^ *(\{|\[\s*\{|defaultdict\()", re.MULTILINE)
_PRINTED_START = re.compile(r"\[\s*\[")
_PRINTED_NUMBER = re.compile(r"[-+]?(\d+\.?\d*(e[-+]?\d+)?|nan|inf)")
_PAIR = re.compile(r"\((.+),\s*'?([^,']+)'?\)")  # str((state, action))


def is_nested(text: str) -> bool:
    return bool(_JSON_START.search(text) or _PRINTED_START.search(text))


def nested_table(text: str, world: World) -> Floats:
    """The array as the file shapes it, with NaN for what it leaves out."""
    try:
        data = _parsed(text)
    except RecursionError:
        raise InputError("its lists are nested too deeply.") from None
    if isinstance(data, dict):
        data = next((value for key, value in data.items() if _wraps(key, value, world)), data)
    if isinstance(data, dict):
        return _by_state(_with_states_outside(data, world), world)
    if all(isinstance(row, dict) for row in data):
        return _by_state([(str(row.pop("state", index)), row) for index, row in enumerate(data)], world)
    if world.own_actions and len(data) == world.shape[0]:
        return _by_state([(str(state), row) for state, row in enumerate(data)], world, numbers_first=True)
    return _array(data)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        start = _PRINTED_START.search(text)
        if "{" in text or not start:
            raise InputError(
                f"it is not valid JSON, at line {error.lineno}, column {error.colno}. "
                "Write it with json.dump({str(state): list(row) for state, row in q.items()}, file)."
            ) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("it has a number with thousands of digits.") from None
    printed = text[start.start() : text.rfind("]") + 1]
    if "..." in printed:
        raise InputError("NumPy printed ... in place of some of its values. Save the table with np.save.")
    printed = _PRINTED_NUMBER.sub(lambda number: json.dumps(float(number[0])), printed)
    try:
        return json.loads(re.sub(r"(?<=[\w\]])\s+(?=[-\w\[])", ",", printed))
    except json.JSONDecodeError:
        raise InputError("its brackets do not hold one table of numbers. Save it with np.save.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"it has the key {brief(key)} twice.")
        table[key] = value
    return table


def _wraps(key: str, value: Any, world: World) -> bool:
    return word(key) in TABLE_NAMES and isinstance(value, list | dict) and key not in world.state_names


def _with_states_outside(data: dict[str, Any], world: World) -> list[tuple[str, Any]]:
    """pandas puts the actions outside, and a dict keyed by (state, action) has neither outside."""
    rows: dict[str, dict[str, Any]] = {}
    pairs = [_PAIR.fullmatch(key) for key in data]
    if all(pairs) and not any(isinstance(value, list | dict) for value in data.values()):
        for pair, value in zip(filter(None, pairs), data.values(), strict=True):
            rows.setdefault(pair[1].strip("'"), {})[pair[2]] = value
    elif len(data) == world.shape[1] and all(_is_column(*item, world) for item in data.items()):
        for action, column in data.items():
            for state, value in column.items() if isinstance(column, dict) else enumerate(column):
                rows.setdefault(str(state), {})[action] = value
    return list((rows or data).items())


def _is_column(key: str, value: Any, world: World) -> bool:
    if not isinstance(value, list | dict):
        return False
    return len(value) > world.shape[1] or word(key) in [word(action.name) for action in world.actions]


def _by_state(rows: Sequence[tuple[str, Any]], world: World, numbers_first: bool = False) -> Floats:
    q, seen = np.full(world.shape, np.nan), set()
    states = states_named([label for label, _ in rows], world, numbers_first=numbers_first)
    for state, (label, row) in zip(states, rows, strict=True):
        if state is None:
            raise InputError(f"it has the key {unknown_state(label, world)}")
        if state in seen:
            raise InputError(f"it has state {state_name(world, state)} twice.")
        seen.add(state)
        if isinstance(row, dict):
            actions = actions_named(list(row), world, state) if row else []
            row = list(row.values())
        else:
            actions = list(range(len(row) if isinstance(row, list) else 1))
        values, count = _array(row), len(world.actions_in(state))
        if values.ndim != 1 or (isinstance(row, list) and len(row) > world.shape[1]):
            raise InputError(f"state {state_name(world, state)} needs {count} numbers, one for each action.")
        q[state, actions] = values
    return q


def _array(data: Any) -> Floats:
    try:
        return np.array(data, np.float64)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"{brief(data)} should be numbers, in rows of one length.") from None
