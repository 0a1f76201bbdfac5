"""Gathering one run's steps as they come, and turning them into a batch."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.following.steps import CELL_CHANGE, SET, RunFacts, Steps
from qtui.agents.scripts.following.tables import ProbedTable, Rows, TableKeys, TablePlace, spelt
from qtui.envs.world import Bools

# A step is gathered as these numbers, in one flat list: a tuple for each would keep the collector busy.
FIELDS = (
    *("state", "action", "reward", "paid", "next_state", "terminated", "truncated", "ends_known"),
    *("begins", "known", "site", "wrote", "old", "new", "shown_old", "shown_new", "read"),
)
WIDTH = len(FIELDS)
AT = {name: index - WIDTH for index, name in enumerate(FIELDS)}  # from the end of the list
CHANGE_WIDTH = len(CELL_CHANGE.names or ())


class StepCall(NamedTuple):
    """What a call of a step said."""

    site: int
    arguments: tuple[Any, ...]
    before: Any  # observations
    after: Any
    reward: float
    terminated: bool
    truncated: bool
    ends_known: bool
    begins: bool  # an episode
    from_reset: bool  # and `before` is what the reset returned


class RunAssembler:
    """A run's tables as they stand, and its steps that have not been handed on."""

    def __init__(self, number: int, table: ProbedTable, keys: TableKeys, depth: int) -> None:
        self.keys, self.depth = keys, depth
        self.tables = [table, table.partner] if table.partner and not table.partner.run else [table]
        for each in self.tables:
            each.rows, each.run = each.laid_out(keys), self
        self.width = len(keys.actions)
        self._widen()
        start = np.mean([rows.as_array() for rows in self._all_rows()], axis=0)
        name = " and ".join(dict.fromkeys(each.name for each in self.tables))
        self.facts = RunFacts(
            number, name, keys, start, table.integer, table.one_row, len(self.tables) == 2, table.given
        )
        self.steps: list[float] = []
        self.rows: list[float] = []  # a step's own and next rows, and then any other table's
        self.numbers: list[bytes] = []
        self.changes: list[float] = []
        self.marks: deque[tuple[int, int]] = deque(maxlen=8)  # the cells that updates last changed
        self._episodes = self._length = self._longest = 0
        self._modelled: dict[int, int] = {}  # by state: how many of its outcomes are known
        self._modelling = False
        self._swept: set[tuple[int, int]] = set()
        self._acted_in: set[int] = set()
        self._passed: set[int] = set()  # states that an episode has gone on from

    def _all_rows(self) -> list[Rows]:
        return [table.rows for table in self.tables if table.rows is not None]

    def other_rows(self, table: ProbedTable) -> Rows:
        """Those of the second table, in a run that has two."""
        return self._all_rows()[table is self.tables[0]]

    def _widen(self) -> None:
        for rows in self._all_rows():
            rows.widen()

    def _fit_width(self) -> None:
        """In case a new action has been met."""
        if len(self.keys.actions) == self.width:
            return
        extra = [math.nan] * (len(self.keys.actions) - self.width)
        count, width = 2 * len(self.tables) * len(self.numbers), self.width
        self.rows = [
            value for at in range(count) for value in self.rows[at * width : (at + 1) * width] + extra
        ]
        self.width = len(self.keys.actions)
        self._widen()

    def located(self, place: TablePlace) -> int:
        """Its state, which is worked out once."""
        state = place.locate(self.keys, self.depth) if place.state is None else place.state
        self._fit_width()
        return state

    def numbered(self, table: ProbedTable, cells: Any) -> list[tuple[int, int, float]]:
        """The state, action and value of each of the cells that the probe sent."""
        keys = self.keys
        if table.shape:
            index, (states, actions) = np.frombuffer(cells[0], np.int64), keys.shape
            state, action = (
                divmod(index, actions) if keys.indexing.action_axis else divmod(index, states)[::-1]
            )
            return list(zip(state.tolist(), action.tolist(), np.frombuffer(cells[1]).tolist(), strict=True))
        split = [(keys.indexing.split(path), value) for path, value in cells if len(path) == self.depth]
        numbered = [(keys.state(state), keys.action(action), value) for (state, action), value in split]
        self._fit_width()
        return [cell for cell in numbered if cell[0] != NONE != cell[1]]

    def add_step(self, call: StepCall | None, place: TablePlace | None, source: int) -> None:
        """For a call, an update of `place` that read the state `source`, or both."""
        table = place.table if place else self.tables[0]
        state, action, next_state = (place.state, place.action, source) if place else (NONE, NONE, NONE)
        assert state is not None
        assert table.rows is not None
        if call and self.keys.indexing.spelling:
            state, action, next_state = self._as_observed(call, state, action)
        elif place is None and self.numbers and call and not call.begins:
            state = int(self.steps[AT["next_state"]])
        known, row = state != NONE != action, table.rows[state]
        self.rows += row
        self.rows += table.rows[next_state]
        if self.facts.double:
            other = self.other_rows(table)
            self.rows += other[state] + other[next_state]
        old = row[action] if known else math.nan
        self.numbers.append(b"")
        if call:
            self.steps += state, action, call.reward, call.reward, next_state, *call[5:9], known, call.site
        else:
            begins = self.facts.sweeps and self._begins_sweep(state, action)
            self.steps += state, action, math.nan, math.nan, next_state, False, False, False, begins, known, 0
        self.steps += False, old, old, old, old, source != NONE

    def _as_observed(self, call: StepCall, written: int, action: int) -> tuple[int, int, int]:
        keys, indexing = self.keys, self.keys.indexing
        before, after, spelling = call.before, call.after, indexing.spelling
        if indexing.state_arguments and not (call.begins and before is not None):
            before = indexing.given_state(call.arguments)
        if type(before) is not int or type(after) is not int or spelling != "as it is":
            before, after = None if before is None else spelt(before, spelling), spelt(after, spelling)
        state = written if before is None else keys.state(before)
        alike = not keys.states or type(after) is type(keys.states[0])  # unlike the word "terminal"
        next_state = keys.state(after, alike and not (call.terminated and type(after) is str))
        if call.begins and call.from_reset and written not in (NONE, state, next_state):
            carried = self.numbers and written == self.steps[AT["next_state"]]
            state = state if carried else written  # the script may set the start itself, after the reset
        if indexing.action_axis is None:
            action = 0
        elif indexing.action_argument is not None and call.arguments:
            label = call.arguments[indexing.action_argument]
            action = NONE if label is None or type(label) is dict else keys.action(label)
            self._fit_width()
        return state, action, next_state

    def note_outcomes(self, state: int, calls: list[StepCall], first: bool) -> None:
        """Where a script plans by calling its step for each action, its first sweep shows its model."""
        self._modelling = state not in self._modelled if first else self._modelling
        for call in calls if self._modelling else ():
            action = self._modelled.get(state, 0)
            outcome = self.keys.label(state), action, 1.0, call.after, call.reward, call.terminated
            self.facts.environment["model"].append(outcome)
            self._modelled[state] = action + 1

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
        if len(self.tables) == 2:
            other = self.other_rows(table)[state][action]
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
        self._fit_width()
        assert earlier.rows is not None
        table.rows, table.run, self.tables = earlier.rows, self, [table]
        before, after = earlier.rows.as_array(), rows.as_array()
        for state, action in np.argwhere((before != after) & ~np.isnan(after)).tolist():
            self.change(table, state, action, after[state, action], SET)

    def _begins_sweep(self, state: int, action: int) -> bool:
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
        # An update that read nothing more, before one of the same state, may or may not be an end.
        columns["known"] &= flagged | (next_state != NONE) | (following != state)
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
