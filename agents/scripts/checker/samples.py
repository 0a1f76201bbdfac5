"""The few numbers of each step that the checker needs, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.following.steps import OTHER, Steps
from qtui.envs.world import Bools, Floats, Ints

LARGEST = 1e100  # a table that has blown up says nothing more
_AS_THEY_ARE = (
    *("step", "episode", "state", "action", "next_state", "next_action"),
    *("terminated", "truncated", "ends_known", "wrote"),
)


@dataclass(eq=False)
class Samples:
    """Steps as the checker reads them: no entry is missing, and the doubtful are marked."""

    step: Ints
    episode: Ints
    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    terminated: Bools
    truncated: Bools
    ends_known: Bools  # else an episode's last step may be of either kind
    wrote: Bools  # the step's own cell, even if with the value that it had
    row: Floats  # both rows as they were before the update
    next_row: Floats
    other_row: Floats  # with two tables, those of the one that was not updated
    other_next_row: Floats
    present: Ints  # how many entries `row` really has
    next_incomplete: Bools
    table_best: Floats
    old: Floats
    new: Floats
    sure: Bools  # none of those numbers is a guess
    strays: Ints  # how many other cells were written
    stray_state: Ints  # one of them
    stray_action: Ints
    stray_old: Floats
    stray_new: Floats
    next_action: Ints  # NONE on an episode's last step
    visits: Ints  # to this cell in this run, this one included
    state_visits: Ints

    def __len__(self) -> int:
        return len(self.step)

    def __getitem__(self, which: Any) -> "Samples":
        if isinstance(which, np.ndarray) and which.dtype == np.bool_:
            if which.all():
                return self
            which = np.flatnonzero(which)
        return Samples(*(getattr(self, field.name)[which] for field in fields(self)))

    @cached_property
    def changed(self) -> Bools:
        return np.asarray(self.new != self.old)

    @cached_property
    def last(self) -> Bools:
        return np.asarray(self.next_action == NONE)

    @cached_property
    def cell(self) -> Ints:
        return np.asarray(self.state * self.row.shape[1] + self.action)

    @cached_property
    def best_next(self) -> Floats:
        return np.asarray(across(np.maximum, self.next_row))

    @cached_property
    def blank(self) -> Bools:
        """Steps on which every number is zero, so that any rule is right."""
        busy = across(np.logical_or, (self.row != 0) | (self.next_row != 0) | (self.other_next_row != 0))
        return np.asarray(~(busy | self.changed) & (self.reward == 0) & (self.strays == 0))

    @cached_property
    def nth_episode(self) -> Ints:
        return np.cumsum(np.diff(self.episode, prepend=self.episode[:1]) != 0)


def any_in_group(group: Ints, mark: Any) -> Bools:
    return np.asarray(np.bincount(group, mark)[group] > 0)


def across(operation: np.ufunc, rows: Any) -> Any:
    """Reduce each row. For short rows this is many times faster than `axis=1`."""
    return operation.reduce(np.ascontiguousarray(rows.T), axis=0)


def at(rows: Any, columns: Ints) -> Any:
    return rows[np.arange(len(rows)), columns]


def joined(parts: Sequence[Samples]) -> Samples:
    columns = ([getattr(part, field.name) for part in parts] for field in fields(Samples))
    return Samples(*map(stacked, columns))


def stacked(columns: list[Any]) -> Any:
    """Rows of a dict widen as new actions come. The narrower repeat their last entry."""
    if columns[0].ndim == 2:
        width = max(column.shape[1] for column in columns)
        columns = [np.pad(each, ((0, 0), (0, width - each.shape[1])), "edge") for each in columns]
    return np.concatenate(columns)


def samples_of(steps: Steps) -> Samples:
    """`visits`, `state_visits` and `table_best` are left for the caller to fill in."""
    count, changes = len(steps), steps.changes
    others = changes[changes["why"] == OTHER]
    position = np.searchsorted(steps.step, others["step"])

    def of_strays(name: str) -> Any:
        column = np.zeros(count, others.dtype[name])
        column[position] = np.nan_to_num(others[name], posinf=np.inf, neginf=-np.inf)
        return column

    old, new, next_row = _zeroed(steps.old), _zeroed(steps.new), _filled(steps.next_row)
    sure = steps.known & (np.abs(steps.old) + np.abs(steps.new) < LARGEST) & ~np.isnan(steps.reward)
    sure &= steps.terminated | (np.abs(across(np.maximum, next_row)) < LARGEST)
    sure &= steps.last | np.roll(steps.known, -1)
    later = np.zeros(count, np.int64)
    return Samples(
        **{name: getattr(steps, name) for name in _AS_THEY_ARE},
        reward=_zeroed(steps.reward),
        row=_filled(steps.row),
        next_row=next_row,
        other_row=_filled(steps.other_row),
        other_next_row=_filled(steps.other_next_row),
        present=across(np.add, (steps.row > -np.inf).astype(np.int64)),
        next_incomplete=across(np.logical_or, np.isnan(steps.next_row)),
        table_best=np.full(count, np.nan),
        old=old,
        new=new,
        sure=sure,
        strays=np.bincount(position, minlength=count),
        **{f"stray_{name}": of_strays(name) for name in ("state", "action", "old", "new")},
        visits=later,
        state_visits=later,
    )


def _zeroed(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0.0, values)


def _filled(rows: Floats) -> Floats:
    """An entry that is missing, or masked with -inf, gets its row's worst value, and so is never the best."""
    absent = ~(rows > -np.inf)
    if not absent.any():
        return rows
    worst = across(np.fmin, np.where(absent, np.nan, rows))
    return np.where(absent, _zeroed(worst)[:, None], rows)
