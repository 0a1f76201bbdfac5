"""Copying a table of any make. A copy is raw bytes, taken in one call; it is decoded later, in bulk."""

import math
import struct
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from numbers import Real
from operator import iadd, itemgetter
from typing import Any

import numpy as np

from qtui.agents.scripts.probe.numbering import SPARE, Axes
from qtui.agents.scripts.probe.tables.mirror import Mirror
from qtui.envs.world import Floats, Ints

UNFIT = (KeyError, TypeError, ValueError, AttributeError, OverflowError, struct.error)  # from a non-table


@dataclass(frozen=True, eq=False)
class Format:
    """How to copy a table, and which cell each number in the copy is. It holds while the size does."""

    copy: Callable[[Any], bytes]
    dtype: np.dtype[Any]
    states: Ints
    actions: Ints
    size: int  # in bytes
    in_order: bool


Shot = tuple[Format, bytes]


def format_of(table: Any, axes: Axes) -> Format:
    """Raises one of UNFIT if `table` is not a table of these states and actions."""
    if isinstance(table, dict):
        return _dict_format(table, axes)
    if isinstance(table, list):
        return _rows_format(table, range(len(table)), axes, lambda rows: rows, whole=True)
    if hasattr(table, "columns"):
        return _frame_format(table, axes)
    return _array_format(table, axes)


def decode(shots: Sequence[Shot], shape: tuple[int, int]) -> Floats:
    parts = []
    for form, group in groupby(shots, itemgetter(0)):
        copies = list(map(itemgetter(1), group))
        values = np.frombuffer(b"".join(copies), form.dtype).reshape(len(copies), len(form.states))
        if form.in_order and len(form.states) == math.prod(shape):
            parts.append(values.astype(np.float64, copy=False))
        else:
            parts.append(np.full((len(copies), math.prod(shape)), np.nan))
            parts[-1][:, form.states * shape[1] + form.actions] = values
    return (parts[0] if len(parts) == 1 else np.concatenate(parts)).reshape(len(shots), *shape)


def _format(copy: Callable[[Any], bytes], dtype: Any, states: Any, actions: Any) -> Format:
    dtype = np.dtype(dtype)
    if dtype.kind not in "fiu":
        raise TypeError("not numbers")
    states, actions = (np.ravel(axis).astype(np.int64) for axis in np.broadcast_arrays(states, actions))
    cells = states * (actions.max(initial=0) + 1) + actions
    in_order = np.array_equal(cells, np.arange(len(cells)))
    return Format(copy, dtype, states, actions, len(cells) * dtype.itemsize, in_order)


BLANK: Shot = (_format(lambda table: b"", np.float64, [], []), b"")


def _array_format(table: Any, axes: Axes) -> Format:
    shape, copy = tuple(table.shape), np.ndarray.tobytes
    states, actions = axes.shape
    if len(shape) < 2:
        raise ValueError("not a table")
    if not isinstance(table, np.ndarray):
        return _format(
            lambda tensor: np.array(tensor.tolist(), np.float64).tobytes(), np.float64, *_grid(shape, axes)
        )
    if shape == (actions, states) and actions != states:
        return _format(copy, table.dtype, *np.indices(shape)[::-1])
    return _format(copy, table.dtype, *_grid(shape, axes))


def _grid(shape: tuple[int, ...], axes: Axes) -> Any:
    rows, columns = math.prod(shape[:-1]), shape[-1]
    spare = rows - len(axes.states)  # some scripts add a row for "the end"
    if columns != len(axes.actions) or spare > 1 or (spare < 0 and axes.states.closed):
        raise ValueError("another shape")
    if spare > 0:
        axes.states.labels.append(SPARE)
    return np.indices((rows, columns))


def _frame_format(table: Any, axes: Axes) -> Format:
    dtype = table.to_numpy().dtype
    dtype = np.dtype(np.float64) if dtype.kind == "O" else dtype
    states, actions = _numbers(table.index, axes.states), _numbers(table.columns, axes.actions)

    def copy(frame: Any) -> bytes:
        values = frame.to_numpy()
        if values.dtype != dtype and values.dtype.kind != "O":
            raise TypeError("the columns have changed type")
        return bytes(values.astype(dtype, copy=False).tobytes())

    return _format(copy, dtype, states[:, None], actions)


def _numbers(labels: Any, numbering: Any) -> Any:
    """Labels of the script's own, such as the names of the actions, are taken to be in order."""
    if len(labels) == len(numbering) and not any(label in numbering for label in labels):
        return np.arange(len(labels))
    return numbering.numbers(list(labels))


def _dict_format(table: dict[Any, Any], axes: Axes) -> Format:
    if not table:
        return _format(lambda table: b"?" if table else b"", np.float64, [], [])
    if not isinstance(next(iter(table.values())), Real):
        return _rows_format(table.values(), axes.states.numbers(list(table)), axes, dict.values)
    if not all(isinstance(key, tuple) for key in table):
        raise TypeError("not keyed by state and action")
    states, actions = zip(*table, strict=True)
    pack = struct.Struct(f"{len(table)}d").pack
    numbers = axes.states.numbers(states), axes.actions.numbers(actions)
    return _format(lambda table: pack(*table.values()), np.float64, *numbers)


def _rows_format(
    rows: Any, states: Any, axes: Axes, rows_of: Callable[[Any], Iterable[Any]], *, whole: bool = False
) -> Format:
    first = next(iter(rows), None)
    if isinstance(first, dict):
        actions = [axes.actions.number(action) for row in rows for action in row]
        pack = struct.Struct(f"{len(actions)}d").pack
        return _format(
            lambda table: pack(*reduce(iadd, map(dict.values, rows_of(table)), [])),
            np.float64,
            np.repeat(states, [len(row) for row in rows]),
            actions,
        )
    if not isinstance(first, list | np.ndarray):
        raise TypeError("not rows")
    if not axes.actions.closed and all(isinstance(label, int) for label in axes.actions.labels):
        axes.actions.numbers(range(len(first)))
    if set(map(len, rows)) != {len(axes.actions)} or np.ndim(first) != 1:
        raise ValueError("rows of another length")
    cells = _grid((len(rows), len(first)), axes) if whole else (states[:, None], np.arange(len(first)))
    if isinstance(first, np.ndarray):
        return _format(lambda table: b"".join(rows_of(table)), first.dtype, *cells)
    if whole and set(map(type, rows)) == {list}:
        return _format(Mirror(len(rows), len(first)).copy, np.float64, *cells)
    pack = struct.Struct(f"{len(rows) * len(first)}d").pack
    return _format(lambda table: pack(*reduce(iadd, rows_of(table), [])), np.float64, *cells)
