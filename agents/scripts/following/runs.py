"""Gathering one run's steps as they come, and turning them into a batch."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.following.steps import CELL_CHANGE, SET, RunFacts, Steps
from qtui.agents.scripts.following.tables import ProbedTable, Rows, TableKeys
from qtui.envs.world import Bools

# A step is gathered as these numbers, in one flat list: a tuple for each would keep the collector busy.
FIELDS = (
    *("state", "action", "reward", "paid", "next_state", "terminated", "truncated", "ends_known"),
    *("begins", "known", "site", "wrote", "old", "new", "shown_old", "shown_new", "read"),
)
WIDTH = len(FIELDS)
AT = {name: index - WIDTH for index, name in enumerate(FIELDS)}  # from the end of the list
CHANGE_WIDTH = len(CELL_CHANGE.names or ())


class RunAssembler:
    """A run's tables as they stand, and its steps that have not been handed on."""

    def __init__(self, number: int, table: ProbedTable, keys: TableKeys, depth: int) -> None:
        self.keys, self.depth = keys, depth
        self.tables = [table, table.partner] if table.partner else [table]
        for each in self.tables:
            each.rows, each.run = each.laid_out(keys), self
        self.width = len(keys.actions)
        self._widen()
        start = np.mean([rows.as_array() for rows in self._all_rows()], axis=0)
        name = " and ".join(dict.fromkeys(each.name for each in self.tables))
        self.facts = RunFacts(
            number, name, keys, start, table.integer, table.one_row, bool(table.partner), table.given
        )
        self.steps: list[float] = []
        self.rows: list[float] = []  # a step's own and next rows, and then any other table's
        self.numbers: list[bytes] = []
        self.changes: list[float] = []
        self.marks: deque[tuple[int, int]] = deque(maxlen=8)  # the cells that updates last changed
        self._episodes = self._length = self._longest = 0
        self._swept: set[tuple[int, int]] = set()
        self._acted_in: set[int] = set()
        self._passed: set[int] = set()  # states that an episode has gone on from

    def _all_rows(self) -> list[Rows]:
        return [table.rows for table in self.tables if table.rows is not None]

    def _widen(self) -> None:
        for rows in self._all_rows():
            rows.widen()

    def fit_width(self) -> None:
        """After a new action has been met."""
        extra = [math.nan] * (len(self.keys.actions) - self.width)
        count, width = 2 * len(self.tables) * len(self.numbers), self.width
        self.rows = [
            value for at in range(count) for value in self.rows[at * width : (at + 1) * width] + extra
        ]
        self.width = len(self.keys.actions)
        self._widen()

    def change(
        self, table: ProbedTable, state: int, action: int, new: float, why: int, *read: float
    ) -> float:
        """Make a change, in the latest step or, if it is SET, before the next. Returns the old value."""
        assert table.rows is not None
        row = table.rows[state]
        old, row[action] = row[action], new
        if why == SET and (old == new or (old != old and new != new)):
            return old
        if why != SET and old != new:
            self.marks.append((state, action))
        shown = old, new
        if table.partner and table.partner.rows is not None:
            other = table.partner.rows[state][action]
            other = 0.0 if math.isnan(other) else other
            shown = (old + other) / 2, (new + other) / 2
        position = len(self.numbers) - (why != SET)
        self.changes += position, state, action, *shown, why, *(read or (NONE, math.nan, math.nan))
        return old

    def is_continued_by(self, table: ProbedTable, mid_episode: bool) -> bool:
        """Whether a new container is only a copy of this run's table, or the same grown larger."""
        own = self.tables[0]
        if len(self.tables) > 1 or own.shape != table.shape or own.rows is None:
            return False
        if self.facts.sweeps or not self.marks:
            return self.facts.sweeps or mid_episode
        keys = TableKeys(self.keys.indexing, table.shape)
        rows = table.laid_out(keys)
        for state, action in self.marks:
            there = (
                keys.state(self.keys.label(state), add=False),
                keys.action(self.keys.actions[action], add=False),
            )
            if NONE in there or rows[there[0]][there[1]] != own.rows[state][action]:
                return False
        return True

    def move_to(self, table: ProbedTable) -> None:
        earlier, rows = self.tables[0], table.laid_out(self.keys)
        if len(self.keys.actions) != self.width:
            self.fit_width()
        assert earlier.rows is not None
        table.rows, table.run, self.tables = earlier.rows, self, [table]
        before, after = earlier.rows.as_array(), rows.as_array()
        for state, action in np.argwhere((before != after) & ~np.isnan(after)).tolist():
            self.change(table, state, action, after[state, action], SET)

    def begins_sweep(self, state: int, action: int) -> bool:
        """A sweep ends when a cell comes round again."""
        if again := (state, action) in self._swept:
            self._swept.clear()
        self._swept.add((state, action))
        return again

    def release(self) -> None:
        """If a table is written again after all, that begins a new run from the values that it has now."""
        for table in self.tables:
            if table.rows is not None and not table.forgotten:
                for state, row in table.rows.items():
                    known = [] if state == NONE else [cell for cell in enumerate(row) if cell[1] == cell[1]]
                    table.note_cells((self.keys.path(state, action), value) for action, value in known)
            table.run = table.rows = None
            for place in table.places.values():
                place.state = None

    def batch(self, first: int, closing: bool) -> Iterator[Steps]:
        """All the steps but the latest, which waits to learn what follows it; with `closing`, that too."""
        total = len(self.numbers)
        if (count := total - (not closing)) <= 0:
            return
        columns: dict[str, Any] = dict(zip(FIELDS, np.array(self.steps).reshape(total, WIDTH).T, strict=True))
        for name in ("state", "action", "next_state", "site"):
            columns[name] = columns[name].astype(np.int64)
        for name in ("terminated", "truncated", "ends_known", "begins", "known", "wrote", "read"):
            columns[name] = columns[name].astype(np.bool_)
        rows = np.array(self.rows).reshape(total, 2 * len(self.tables), self.width)
        columns.update(row=rows[:, 0], next_row=rows[:, 1], other_row=rows[:, -2], other_next_row=rows[:, -1])
        last = self._settle_ends(columns, count)
        begins = np.append(False, last[:-1])
        columns.update(
            step=first + np.arange(total),
            episode=self._episodes + 1 + np.cumsum(begins),
            next_action=np.where(last, NONE, np.roll(columns["action"], -1)),
            numbers=np.array(self.numbers, dtype=object),
        )
        self._episodes += int(last[:count].sum())
        listed = np.array(self.changes).reshape(-1, CHANGE_WIDTH)
        listed = listed[np.argsort(listed[:, 0], kind="stable")]
        taken = int(np.searchsorted(listed[:, 0], count))
        changes = np.empty(taken, CELL_CHANGE)
        for name, column in zip(CELL_CHANGE.names or (), listed[:taken].T, strict=True):
            changes[name] = column
        changes["step"] += first
        listed[taken:, 0] -= count
        self.changes = listed[taken:].ravel().tolist()
        del self.steps[: count * WIDTH], self.rows[: count * rows[0].size], self.numbers[:count]
        yield Steps(self.facts, changes, **{name: column[:count] for name, column in columns.items()})

    def _settle_ends(self, columns: dict[str, Any], count: int) -> Bools:
        """Which steps end an episode, and how. Where no call said so, the order of the updates does."""
        state, next_state, read = columns["state"], columns["next_state"], columns.pop("read")
        told = columns["terminated"] | columns["truncated"] | np.append(columns.pop("begins")[1:], True)
        following, flagged = np.roll(state, -1), columns["ends_known"]
        self._acted_in.update(np.unique(state).tolist())
        if self.facts.sweeps:
            columns["beyond"], columns["next_state"] = np.zeros_like(told), state
            return np.asarray(told)
        if not self.keys.indexing.spelling:
            # An update that reads no row but its own says nothing of where the step led.
            moved, stays = ~told & (following != state), next_state == state
            blind = (stays | (next_state == NONE))[moved].mean() > 0.9 if moved.sum() > 5 else False
            unseen = ~told & (stays | (next_state == NONE)) & (flagged | blind)
            next_state[unseen] = following[unseen]
            elsewhere = unseen & (following != state)
            columns["next_row"][elsewhere] = np.roll(columns["row"], -1, axis=0)[elsewhere]
            columns["next_row"][unseen & ~elsewhere] = columns["row"][unseen & ~elsewhere]
        last = told | (~flagged & (next_state != following))
        beyond = columns["beyond"] = next_state == NONE
        next_state[beyond] = state[beyond]
        if not flagged.all():
            dead_end = ~np.isin(next_state, list(self._acted_in)) | beyond | (~read & columns["wrote"])
            ends = ~flagged & last & dead_end
            ends[-1] &= beyond[-1] or not read[-1]  # the script may only have stopped here
            columns["terminated"] |= ends
        if not self.facts.environment.get("from_gym"):
            # A script's own `done` may be its time limit, if it ends the longest episodes only.
            self._passed.update(np.unique(next_state[~last]).tolist())
            ends = np.flatnonzero(last)
            lengths = np.diff(ends, prepend=-1 - self._length)
            self._longest = max(self._longest, int(lengths.max(initial=0)))
            longest = ends[lengths == self._longest]
            columns["ends_known"] = flagged.copy()
            columns["ends_known"][longest[np.isin(next_state[longest], list(self._passed))]] = False
            handed = ends[ends < count]
            self._length = count - 1 - int(handed[-1]) if len(handed) else self._length + count
        columns["known"] &= ~beyond | last
        for name in ("state", "action", "next_state"):
            columns[name] = np.maximum(columns[name], 0)
        return np.asarray(last)
