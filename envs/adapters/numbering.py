"""Numbering the values of a discrete space from 0, so that they can index a table."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces

from qtui.envs.errors import InputError
from qtui.envs.options import brief
from qtui.envs.tables import MAX_ACTIONS

MAX_STATES = 250_000
MAX_TABLE_CELLS = 2_000_000
_MAX_PARTS = 64


class Numbering:
    """A mapping between a discrete space's values and indices. The last part of a tuple varies fastest."""

    def __init__(self, space: Any, noun: str = "observation", limit: int = MAX_STATES) -> None:
        self._space, self._noun = space, noun
        self._indices: dict[Any, int] = {}
        self.parts = list(itertools.islice(_ranges(space, noun), _MAX_PARTS + 1))
        self.size = math.prod(part.stop - part.start for part in self.parts)
        if self.size > limit or len(self.parts) > _MAX_PARTS:
            count = f"{self.size:,}" if self.size < 10**12 and len(self.parts) <= _MAX_PARTS else "too many"
            raise InputError(
                f"This environment has {count} {noun}s; a table can have {limit:,}. "
                "Wrap it so that it has fewer."
            )

    def index(self, value: Any) -> int:
        key = tuple(value.tolist()) if type(value) is np.ndarray and value.ndim else value
        try:
            return self._indices[key]
        except KeyError:
            index = self._indices[key] = self._worked_out(value)
        except TypeError:  # it cannot be a key
            index = self._worked_out(value)
        return index

    def _worked_out(self, value: Any) -> int:
        index = 0
        try:
            for part, number in zip(self.parts, _numbers(self._space, value), strict=True):
                if number != int(number):
                    raise ValueError(number)
                index = index * len(part) + part.index(int(number))
        except (TypeError, ValueError, LookupError, OverflowError):
            raise InputError(
                f"The {self._noun} {brief(value)} is not in the environment's {self._noun} space, "
                f"{self._space}."
            ) from None
        return index

    def value(self, index: int) -> Any:
        numbers = []
        for part in reversed(self.parts):
            index, place = divmod(index, len(part))
            numbers.append(part[place])
        return _assembled(self._space, reversed(numbers))

    def names(self) -> tuple[str, ...]:
        """A name for each value; empty if each value is its own index."""
        if self.parts == [range(self.size)]:
            return ()
        return tuple(",".join(map(str, numbers)) for numbers in itertools.product(*self.parts))


def numberings(env: Any) -> tuple[Numbering, Numbering]:
    """The numberings of an environment's observations and of its actions."""
    states = Numbering(getattr(env, "observation_space", None))
    actions = Numbering(getattr(env, "action_space", None), "action", MAX_ACTIONS)
    check_table_size(states.size, actions.size)
    return states, actions


def check_table_size(states: int, actions: int) -> None:
    if states * actions > MAX_TABLE_CELLS:
        raise InputError(
            f"This environment has {states:,} observations × {actions} actions; a table can have "
            f"{MAX_TABLE_CELLS:,} values. Wrap it so that it has fewer."
        )


def _ranges(space: Any, noun: str) -> Iterator[range]:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for _, part in _members(space):
            yield from _ranges(part, noun)
        return
    low: Any
    high: Any
    if isinstance(space, spaces.Discrete):
        low, high = space.start, space.start + space.n - 1
    elif isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    elif isinstance(space, spaces.Box) and not np.issubdtype(space.dtype, np.floating):
        low, high = space.low, space.high
    elif isinstance(space, spaces.Box):
        raise InputError(
            f"This environment's {noun}s are continuous, and a table needs a finite number of them. "
            + (
                "Put them into bins, as in --set bins=10."
                if noun == "observation"
                else "Put them into bins, for example with gymnasium.wrappers.DiscretizeAction."
            )
        )
    else:
        raise InputError(
            f"This environment's {noun} space is {type(space).__name__}, which a table cannot index. "
            "Use Discrete, or a Tuple of them."
        )
    for first, last in zip(np.ravel(low), np.ravel(high), strict=True):
        yield range(int(first), int(last) + 1)


def _members(space: Any) -> list[tuple[Any, Any]]:
    return list(space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces))


def _numbers(space: Any, value: Any) -> list[Any]:
    if type(value) is int and type(space) is spaces.Discrete:
        return [value]
    if isinstance(space, spaces.Tuple | spaces.Dict):
        if len(value) != len(space):
            raise ValueError(value)
        return [number for key, part in _members(space) for number in _numbers(part, value[key])]
    return list(np.ravel(value).tolist())


def _assembled(space: Any, numbers: Iterator[int]) -> Any:
    if isinstance(space, spaces.Discrete):
        return next(numbers)
    if isinstance(space, spaces.Tuple | spaces.Dict):
        parts = {key: _assembled(part, numbers) for key, part in _members(space)}
        return parts if isinstance(space, spaces.Dict) else tuple(parts.values())
    return np.fromiter(numbers, space.dtype, math.prod(space.shape)).reshape(space.shape)
