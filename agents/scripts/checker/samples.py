"""The few numbers of each step that the checker needs, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.probe.steps import Steps
from qtui.envs.world import Bools, Floats, Ints

LARGEST = 1e100  # a table that has blown up says nothing more
_AS_THEY_ARE = ("episode", "state", "action", "reward", "next_state", "terminated", "truncated")


@dataclass(eq=False)
class Samples:
    step: Ints
    episode: Ints
    site: Ints  # which env.step line of the script
    state: Ints
    action: Ints
    reward: Floats
    next_state: Ints
    terminated: Bools
    truncated: Bools
    row: Floats  # both rows as they were before the update
    next_row: Floats
    table_best: Floats
    old: Floats
    new: Floats
    sure: Bools  # none of those numbers is a guess at a dict's missing entry
    guessed: Bools  # `row` has such a guess, which the script may not share
    strays: Ints  # how many other cells changed
    stray_state: Ints  # one of them
    stray_action: Ints
    stray_old: Floats
    stray_new: Floats
    learnt: Bools  # at an episode's end: the table is not as it began
    wiped: Bools  # and before the next step it was made new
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
        busy = across(np.logical_or, (self.row != 0) | (self.next_row != 0))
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
    return Samples(*map(np.concatenate, columns))


class Sampler:
    def __init__(self) -> None:
        self.sites: dict[tuple[str, int], int] = {}
        self._initial: Floats | None = None
        self._default = 0.0  # what a dict's missing entries seem to stand for

    def sample(self, steps: Steps) -> Samples:
        count, each = len(steps), np.arange(len(steps))
        row, next_row = steps.before[each, steps.state], steps.before[each, steps.next_state]
        new = steps.after[each, steps.state, steps.action]
        position, state, action, was, now = steps.changes
        stray = (state != steps.state[position]) | (action != steps.action[position])
        if (fresh := np.isnan(was)).any():
            # Entries that merely appear were read from a defaultdict, and held that value all along.
            appeared = now[fresh & stray]
            if len(appeared) > 1 and np.ptp(appeared) == 0:
                self._default = float(appeared[0])
            alone = np.bincount(position[fresh], minlength=count)[position] == 1
            stray &= ~fresh | (alone & (now != self._default))
            row, next_row = (_backfilled(steps, states) for states in (steps.state, steps.next_state))
        sure = np.abs(at(row, steps.action)) + np.abs(new) < LARGEST
        sure |= steps.terminated & np.isnan(new)  # whatever the entry stands for, it was not written
        sure &= steps.terminated | (across(np.maximum, next_row) < LARGEST)
        guessed = across(np.logical_or, np.isnan(row))
        row, next_row, new, was = (np.where(np.isnan(x), self._default, x) for x in (row, next_row, new, was))

        def of_strays(values: Any) -> Any:
            column = np.zeros(count, values.dtype)
            column[position[stray]] = values[stray]
            return column

        strays = np.bincount(position[stray], minlength=count)
        learnt, wiped = self._wipes(steps, strays)
        hidden = wiped & (strays > 0)  # the wipe came before the update could be seen
        old = at(row, steps.action)
        later = np.zeros(count, np.int64)  # filled in when the steps around these are known
        return Samples(
            step=steps.first + each,
            site=self._site_numbers(steps),
            **{name: getattr(steps, name) for name in _AS_THEY_ARE},
            row=row,
            next_row=next_row,
            table_best=steps.before.reshape(count, -1).max(axis=1),
            old=old,
            new=np.where(hidden, old, new),
            sure=sure & ~hidden,
            guessed=guessed,
            strays=np.where(hidden, 0, strays),
            stray_state=of_strays(state),
            stray_action=of_strays(action),
            stray_old=of_strays(was),
            stray_new=of_strays(now),
            learnt=learnt,
            wiped=wiped,
            next_action=later,
            visits=later,
            state_visits=later,
        )

    def _site_numbers(self, steps: Steps) -> Ints:
        count = len(steps)
        if steps.lines.count(steps.lines[0]) == steps.files.count(steps.files[0]) == count:
            return np.full(count, self.sites.setdefault((steps.files[0], steps.lines[0]), len(self.sites)))
        places = zip(steps.files, steps.lines, strict=True)
        return np.array([self.sites.setdefault(place, len(self.sites)) for place in places])

    def _wipes(self, steps: Steps, strays: Ints) -> tuple[Bools, Bools]:
        ends = np.flatnonzero(np.diff(steps.episode, append=0))
        before, after, following = (
            self._filled(tables[ends].reshape(len(ends), -1))
            for tables in (steps.before, steps.after, steps.following)
        )
        if self._initial is None or len(self._initial) != before.shape[1]:
            self._initial = self._filled(steps.before[0].ravel())

        def is_new(tables: Floats) -> Any:
            return (tables == tables[:, :1]).all(axis=1) | (tables == self._initial).all(axis=1)

        touched = (strays[ends] > 0) | steps.rebound[ends] | (after != following).any(axis=1)
        learnt, wiped = np.zeros((2, len(steps)), np.bool_)
        learnt[ends] = ~(is_new(before) & is_new(after))
        if touched.any():
            wiped[ends] = touched & (is_new(following) | ((before != following).mean(axis=1) > 0.6))
        if (gone := np.isnan(steps.following[ends]) & ~np.isnan(steps.before[ends])).any():
            wiped[ends] |= gone.any(axis=(1, 2)) & (np.abs(following) < LARGEST).all(axis=1)
        return learnt, wiped

    def _filled(self, values: Floats) -> Floats:
        missing = np.isnan(values)
        return np.where(missing, self._default, values) if missing.any() else values


def _backfilled(steps: Steps, states: Ints) -> Floats:
    each = np.arange(len(steps))
    before, after = steps.before[each, states], steps.after[each, states]
    own = np.flatnonzero(states == steps.state)
    after[own, steps.action[own]] = np.nan
    return np.where(np.isnan(before), after, before)
