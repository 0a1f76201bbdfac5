"""What following a script yields: its steps, in batches, each batch from one run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from qtui.agents.loop.records import Records
from qtui.agents.scripts.following.tables import TableKeys
from qtui.envs.world import Bools, Floats, Ints

# Why a cell changed.
SET, OWN, OTHER = range(3)  # by no update; by the update of the step's own cell; by another update

CELL_CHANGE = np.dtype(
    [
        ("step", np.int64),
        ("state", np.int64),
        ("action", np.int64),
        ("old", np.float64),  # NaN for a new entry
        ("new", np.float64),
        ("why", np.int8),
        ("source", np.int64),  # the state whose value an OTHER update read, or NONE
        ("best", np.float64),  # that state's best value
        ("reward", np.float64),  # what it used as the reward, or NaN
    ]
)


@dataclass(eq=False)
class RunFacts:
    """One table's life, from when it is made to when another takes its place."""

    number: int
    name: str  # the script's own for the table
    keys: TableKeys  # which grow
    start: Floats  # the table before its first update. NaN stands where a dict has no entry
    integer: bool = False
    one_row: bool = False
    double: bool = False  # two tables, of which `start` and the changes give the mean
    given: bool = False  # by a function, so that no statement writes it
    sweeps: bool = False  # its updates come from a table of transitions, and not from steps
    environment: dict[str, Any] = field(default_factory=dict)  # what the probe could see of it

    @property
    def of_states(self) -> bool:
        return self.keys.indexing.action_axis is None

    def __deepcopy__(self, memo: object) -> "RunFacts":
        return self


@dataclass(frozen=True, eq=False)
class Steps:
    """Steps of one run, in order. Rows are as they were before the step's update."""

    run: RunFacts
    changes: Records  # CELL_CHANGE, in the order made
    step: Ints  # counted from 1, through all the runs
    episode: Ints  # counted from 1, in the run
    state: Ints
    action: Ints
    reward: Floats  # as the update used it
    paid: Floats  # as the environment gave it; where none is seen, the same
    next_state: Ints
    next_action: Ints  # NONE on an episode's last step
    terminated: Bools
    truncated: Bools  # never both: termination wins
    ends_known: Bools  # those two were told by the environment, and not worked out from the updates
    beyond: Bools  # the next state is none of the table's, so `next_state` is only the state again
    known: Bools  # the state, the action and the rows are certain
    wrote: Bools  # an update of the step's own cell
    row: Floats
    next_row: Floats
    other_row: Floats  # with two tables, the other one's at the state
    other_next_row: Floats
    old: Floats
    new: Floats
    site: Ints  # of the step's first update, or else of its call
    numbers: np.ndarray  # of that update's lines, as bytes
    shown_old: Floats  # with `shown_new`, what that update did, whichever cell it wrote
    shown_new: Floats

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, part: slice) -> "Steps":
        step = self.step[part]
        bounds = np.searchsorted(self.changes["step"], [step[0], step[-1] + 1]) if len(step) else (0, 0)
        return Steps(
            self.run, self.changes[bounds[0] : bounds[1]], *(getattr(self, name)[part] for name in _COLUMNS)
        )

    def __deepcopy__(self, memo: object) -> "Steps":
        return self  # it never changes

    @property
    def last(self) -> Bools:
        return np.asarray(self.next_action < 0)


_COLUMNS = [column.name for column in fields(Steps)][2:]


def joined_steps(parts: Sequence[Steps]) -> Steps:
    def joined(name: str) -> Any:
        columns = [getattr(part, name) for part in parts]
        if columns[0].ndim == 2:  # a dict's rows widen as new actions come
            width = max(column.shape[1] for column in columns)
            columns = [
                np.pad(each, ((0, 0), (0, width - each.shape[1])), constant_values=np.nan) for each in columns
            ]
        return np.concatenate(columns)

    return parts[0] if len(parts) == 1 else Steps(parts[0].run, joined("changes"), *map(joined, _COLUMNS))
