"""What a user's rule keeps from step to step, in a form that can be copied, and so rewound."""

import copy
import pickle
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.envs.world import Floats, Ints

_in_use = threading.RLock()  # all the runs of a rule share its functions


class Variable(NamedTuple):
    """An attribute in which a user's code could keep something from one step to the next."""

    holder: object
    name: str


def _pickled(values: list[Any]) -> bytes | None:
    with suppress(Exception):
        return pickle.dumps(values)
    return None


class Variables:
    """One run's own values of the variables that an interpreted rule has outside its functions."""

    def __init__(self, variables: Sequence[Variable], values: list[Any], first: bytes | None) -> None:
        self._variables, self._values, self._first = variables, values, first

    @classmethod
    def now(cls, variables: Sequence[Variable]) -> "Variables":
        values = copy.deepcopy([getattr(*variable) for variable in variables])
        return cls(variables, values, _pickled(values))

    def copy(self) -> "Variables":
        return Variables(self._variables, copy.deepcopy(self._values), self._first)

    def take_from(self, other: "Variables") -> None:
        self._values = copy.deepcopy(other._values)

    @property
    def changed(self) -> bool:
        return self._first is None or _pickled(self._values) != self._first

    @property
    def nbytes(self) -> int:
        return len(_pickled(self._values) or b"")

    @contextmanager
    def in_place(self) -> Iterator[None]:
        with _in_use:
            for variable, value in zip(self._variables, self._values, strict=True):
                setattr(*variable, value)
            yield
            self._values = [getattr(*variable) for variable in self._variables]


class CompiledMemory(NamedTuple):
    """The arrays that a compiled user's rule keeps between steps."""

    tables: Floats  # [which of TABLES, state, action]
    before: Floats  # Q and then the tables, as they were before the latest step that was written down
    missing: Ints  # the flat indices of actions that states do not have
    bits: NDArray[np.uint64]  # one number, for `rng`


class InterpretedMemory(NamedTuple):
    """The arrays of `CompiledMemory`, and the variables that an interpreted rule keeps too."""

    tables: Floats
    before: Floats
    missing: Ints
    bits: NDArray[np.uint64]
    variables: Variables
    variables_before: Variables


UserMemory = CompiledMemory | InterpretedMemory


def new_user_memory(q: Floats, tables: int, variables: Variables | None) -> UserMemory:
    blank = np.where(np.isnan(q), np.nan, 0.0)
    stacks = (np.repeat(blank[None], count, axis=0) for count in (tables, tables + 1))
    arrays = CompiledMemory(next(stacks), next(stacks), np.flatnonzero(np.isnan(q)), np.zeros(1, np.uint64))
    return InterpretedMemory(*arrays, variables.copy(), variables.copy()) if variables else arrays


def has_changed_variables(memory: object) -> bool:
    """Whether a rule's memory holds something that a saved run cannot."""
    return isinstance(memory, InterpretedMemory) and memory.variables.changed
