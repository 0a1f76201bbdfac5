"""Numbers for a script's states and actions, which may be any labels."""

import itertools
import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from qtui.envs.errors import InputError
from qtui.envs.world import Ints

MOST_CELLS = 1_000_000
SPARE = "spare"  # the label of a row that a table has beyond its states


class Numbering:
    """A closed numbering knows all its labels at the start; an open one numbers them as they come."""

    def __init__(self, labels: Iterable[Hashable] = (), *, closed: bool = False) -> None:
        self.labels = list(labels)
        self.closed = closed
        self._numbers: dict[Hashable, int] = {str(label): n for n, label in enumerate(self.labels)}
        self._numbers |= {label: n for n, label in enumerate(self.labels)}

    def __len__(self) -> int:
        return len(self.labels)

    def __contains__(self, label: Hashable) -> bool:
        return label in self._numbers

    def number(self, label: Any) -> int:
        """Raises KeyError for a stranger to a closed numbering."""
        if hasattr(label, "tolist"):
            label = label.tolist()
        if isinstance(label, list):
            label = label[0] if len(label) == 1 else tuple(label)
        if label not in self._numbers and not self.closed:
            self._numbers[label] = len(self.labels)
            self.labels.append(label)
        return self._numbers[label]

    def numbers(self, labels: Sequence[Any]) -> Ints:
        try:
            return np.fromiter(map(self._numbers.__getitem__, labels), np.int64, len(labels))
        except (KeyError, TypeError):
            return np.array([self.number(label) for label in labels], dtype=np.int64)


class Axes(NamedTuple):
    states: Numbering
    actions: Numbering

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.states), len(self.actions)


def axes_of_spaces(observations: Any, actions: Any) -> Axes | None:
    """None unless both Gymnasium spaces are finite, and small enough for a table."""
    states, moves = _ranges(observations), _ranges(actions)
    if not states or not moves or math.prod(map(len, states + moves)) > MOST_CELLS:
        return None
    return Axes(Numbering(_labels(states), closed=True), Numbering(_labels(moves), closed=True))


def axes_of_table(table: Any, state: Any, action: Any) -> Axes:
    """For a script without an environment, whose table says what the states and actions are."""
    if hasattr(table, "columns"):
        return Axes(
            Numbering(table.index), Numbering(table.columns if action in table else [*range(table.shape[1])])
        )
    if isinstance(table, dict):
        return Axes(Numbering(), Numbering())
    *states, actions = map(range, np.shape(table))
    if np.ndim(state) == 0:
        states = [range(math.prod(map(len, states)))]
    return Axes(Numbering(_labels(states)), Numbering(actions if action in actions else ()))


def _labels(ranges: list[range]) -> Iterable[Hashable]:
    return ranges[0] if len(ranges) == 1 else itertools.product(*ranges)


def _ranges(space: Any) -> list[range]:
    """Empty unless the space's values are numbers or flat tuples of them, as labels are."""
    from gymnasium import spaces

    from qtui.envs.adapters.numbering import Numbering as Odometer

    if isinstance(space, spaces.Tuple):
        flat = all(part.shape == () for part in space.spaces)
    else:
        flat = isinstance(space, spaces.Space) and space.shape is not None and len(space.shape) < 2
    try:
        return Odometer(space, limit=MOST_CELLS).parts if flat else []
    except InputError:
        return []
