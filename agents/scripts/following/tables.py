"""A copy of a script's table, kept up to date from its writes, with its keys numbered."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.envs.world import Floats

MOST_ACTIONS = 1024

KeyPath = tuple[Any, ...]


def flat(label: Any) -> Any:
    """One spelling for a state, however its parts are nested."""
    if type(label) is not tuple:
        return None if type(label) is dict else label
    parts = tuple(part for each in map(flat, label) for part in (each if type(each) is tuple else (each,)))
    return parts[0] if len(parts) == 1 else parts


def spelt(observation: Any, spelling: str) -> Any:
    """The key that a script makes of what its environment returned."""
    if spelling == "as it is":
        return flat(observation)
    return str(list(observation) if spelling == "str of list" and type(observation) is tuple else observation)


SPELLINGS = ("as it is", "str", "str of list")


class Indexing(NamedTuple):
    """How a table's keys stand to states and actions, and to the script's step calls."""

    action_axis: int | None  # 0 or -1 in a path; None if the table holds the values of states
    by_call: bool = False  # each step is a call. Else each update is a step
    spelling: str = ""  # of observations as keys; empty if the script makes keys in a way of its own
    action_argument: int | None = None  # of the call, if the table's action is passed as it is
    state_arguments: tuple[int, ...] = ()  # of the call, that say which state it leaves
    looks_ahead: bool = False  # the script plans: it calls its step for each action, and then updates

    def given_state(self, arguments: tuple[Any, ...]) -> Any:
        given = arguments[self.state_arguments[0] : self.state_arguments[-1] + 1]
        return given[0] if len(given) == 1 else given

    def split(self, path: KeyPath) -> tuple[Any, Any]:
        """The state and action of a cell."""
        if self.action_axis is None:
            return flat(path), 0
        return (flat(path[:-1]), path[-1]) if self.action_axis else (flat(path[1:]), path[0])


class TableKeys:
    """Numbers for states and actions. An array's follow its shape; others are numbered as they come."""

    def __init__(self, indexing: Indexing, shape: tuple[int, ...] = ()) -> None:
        self.indexing = indexing
        axis = indexing.action_axis
        self.state_shape = shape if axis is None else shape[:-1] if axis else shape[1:]
        self.states: list[Any] = []  # unless there is a `state_shape`
        self.actions: list[Any] = [0] if axis is None else list(range(shape[axis])) if shape else []
        self._states: dict[Hashable, int] = {}
        self._actions: dict[Hashable, int] = {label: label for label in self.actions}

    @property
    def shape(self) -> tuple[int, int]:
        return math.prod(self.state_shape) if self.state_shape else len(self.states), len(self.actions)

    def state(self, label: Any, add: bool = True) -> int:
        """NONE for a label that the table cannot have, or that is new and not to be added."""
        if (number := self._states.get(label)) is not None:
            return number
        if self.state_shape:
            parts = label if type(label) is tuple else (label,)
            if len(parts) != len(self.state_shape):
                return NONE
            number = 0
            for part, size in zip(parts, self.state_shape, strict=True):
                if type(part) not in (int, bool, float) or not -size <= part < size or part % 1:
                    return NONE
                number = number * size + int(part) % size
        elif add and label is not None:
            number = len(self.states)
            self.states.append(label)
        else:
            return NONE
        self._states[label] = number
        return number

    def action(self, label: Any, add: bool = True) -> int:
        if (number := self._actions.get(label)) is not None:
            return number
        if self.state_shape:
            return (
                label % len(self.actions) if type(label) is int and -len(self.actions) <= label < 0 else NONE
            )
        if len(self.actions) == MOST_ACTIONS or not add:
            return NONE
        self.actions.append(label)
        return self._actions.setdefault(label, len(self._actions))

    def path(self, state: int, action: int) -> KeyPath:
        label, axis = self.label(state), self.indexing.action_axis
        parts = label if type(label) is tuple else (label,)
        return (
            parts
            if axis is None
            else (*parts, self.actions[action])
            if axis
            else (self.actions[action], *parts)
        )

    def label(self, state: int) -> Any:
        if self.state_shape:
            return flat(tuple(map(int, np.unravel_index(state, self.state_shape))))
        return self.states[state]


class Rows(dict[int, list[float]]):
    """A table's values by state, made when first needed. NaN stands where the table has no entry."""

    def __init__(self, keys: TableKeys, array: Floats | None) -> None:
        self.keys_, self.array = keys, array

    def __missing__(self, state: int) -> list[float]:
        if self.array is None or state == NONE:
            row = [math.nan] * len(self.keys_.actions)
        else:
            row = self.array[state].tolist()
        self[state] = row
        return row

    def widen(self) -> None:
        for row in self.values():
            row += [math.nan] * (len(self.keys_.actions) - len(row))

    def as_array(self) -> Floats:
        table = np.full(self.keys_.shape, math.nan) if self.array is None else self.array.copy()
        for state, row in self.items():
            if state != NONE:
                table[state, : len(row)] = row
        return table


class ProbedTable:
    """A container that the probe follows. It has `rows` once it has been found to be a table of values."""

    def __init__(self, number: int, name: str, facts: dict[str, Any], contents: Any) -> None:
        self.number, self.name = number, name
        self.shape: tuple[int, ...] = facts.get("shape", ())
        self.integer: bool = facts.get("integer", False)
        self.one_row: bool = facts.get("one_row", False)  # all its rows are one list
        self.chosen = self.given = facts.get("given", False)
        self.array = np.frombuffer(contents).reshape(self.shape).copy() if self.shape else None
        self.cells: dict[KeyPath, float] = {} if self.shape else dict(contents)
        self.places: dict[int, TablePlace] = {}
        self.forgotten = False  # by the probe, since the script no longer has it
        self.partner: ProbedTable | None = None  # in Double Q-learning
        self.rows: Rows | None = None
        self.run: Any = None  # the `RunAssembler` that it belongs to

    @property
    def size(self) -> int:
        return math.prod(self.shape) if self.shape else len(self.cells)

    def note_cells(self, cells: Iterable[tuple[KeyPath, float]]) -> None:
        """Before it has rows."""
        for path, value in cells:
            if self.array is None:
                self.cells[path] = value
            elif all(type(at) in (int, bool) for at in path):
                self.array[tuple(map(int, path))] = value

    def laid_out(self, keys: TableKeys) -> Rows:
        if self.array is not None:
            axis = keys.indexing.action_axis
            array = np.moveaxis(self.array, 0, -1) if axis == 0 else self.array
            return Rows(keys, array.reshape(keys.shape))
        cells = [(*keys.indexing.split(path), value) for path, value in self.cells.items()]
        numbered = [(keys.state(state), keys.action(action), value) for state, action, value in cells]
        rows = Rows(keys, None)
        for state, action, value in numbered:
            if NONE not in (state, action):
                rows[state][action] = value
        return rows


class TablePlace:
    """A path into a table. Its state and action are worked out when the table has rows."""

    __slots__ = ("action", "path", "state", "table")

    def __init__(self, table: ProbedTable, path: KeyPath) -> None:
        self.table, self.path = table, path
        self.state: int | None = None
        self.action = NONE  # for a row

    def locate(self, keys: TableKeys, depth: int) -> int:
        """`depth` is the length of a cell's path. Returns the state, or NONE if it is no cell and no row."""
        path, axis = self.path, keys.indexing.action_axis
        if axis == -1 and len(path) == depth - 1:
            path = (*path, None)
        state, action = keys.indexing.split(path) if len(path) == depth else (None, None)
        self.state = NONE if state is None or (type(state) is tuple and None in state) else keys.state(state)
        if self.state != NONE and action is not None:
            self.action = keys.action(action)
        return self.state
