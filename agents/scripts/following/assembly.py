"""Turning one thread's events into steps.

A step is a step call with the writes that follow it. Where a script has no such call, each update is a step.
Its state and action are the keys that the script used, and its next state is the row that the update read,
unless the environment's own observations are the keys.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.following.definitions import Definitions
from qtui.agents.scripts.following.episodes import MOST_WAITING, CallTracker
from qtui.agents.scripts.following.process import Event
from qtui.agents.scripts.following.runs import AT, RunAssembler
from qtui.agents.scripts.following.sites import UpdateSite
from qtui.agents.scripts.following.steps import OTHER, OWN, SET
from qtui.agents.scripts.following.tables import ProbedTable, TableKeys, TablePlace, spelt
from qtui.agents.scripts.probe import events

MOST_OPEN = 8  # runs that one thread takes turns at
_STATE, _ACTION, _REWARD, _PAID, _WROTE, _NEW, _SITE, _SHOWN_OLD, _SHOWN_NEW = (
    AT[name]
    for name in ("state", "action", "reward", "paid", "wrote", "new", "site", "shown_old", "shown_new")
)

Reads = tuple[int, ...]  # places; a negative number is one whose value was subtracted


class StepAssembler:
    """`hand_on` takes a run, whether its latest step is complete, and whether it is over."""

    def __init__(
        self,
        known: Definitions,
        new_number: Callable[[], int],
        hand_on: Callable[[RunAssembler, bool, bool], None],
    ) -> None:
        self._known, self._new_number, self._hand_on = known, new_number, hand_on
        self.runs: list[RunAssembler] = []  # the open ones
        self.calls = CallTracker()
        self._unobserved: list[Event] = []  # `observe` tells of a step only after its writes
        self._computed: tuple[int, bytes] | None = None  # by a function, since the last update
        self._handlers: dict[int, Callable[..., None]] = {
            events.WRITE: self._wrote,
            events.WRITES: self._wrote_many,
            events.SEEN: self._set,
            events.COMPUTED: self._note_computed,
        }

    def take(self, event: Event) -> None:
        kind, known = event[0], self._known
        if kind == events.CALL:
            if not known.observing:
                self.calls.called(known.calls[event[1]], *event[2:])
        elif handler := self._handlers.get(kind):
            if known.observing and len(self._unobserved) < MOST_WAITING:
                self._unobserved.append(event)
            else:
                handler(*event[1:])
        elif kind == events.OBSERVED:
            self.calls.observed(event[1], *event[3:])
            waiting, self._unobserved = self._unobserved, []
            for each in waiting:
                self._handlers[each[0]](*each[1:])
        elif kind == events.FORGOTTEN:
            known.forget(event[1])
        elif kind == events.MODEL:
            known.model = event[1]

    def close(self) -> None:
        self.calls.close()
        for run in self.runs:
            self._hand_on(run, True, True)
        self.runs = []

    # Writes

    def _note_computed(self, site: int, numbers: bytes) -> None:
        self._computed = site, numbers

    def _wrote(self, number: int, written: int, old: float, new: float, reads: Reads, numbers: bytes) -> None:
        if (place := self._known.places.get(written)) is None:
            return
        site, table = self._known.stores[number], place.table
        if (run := table.run or self._run_for(site, table, len(place.path), reads)) is None:
            table.note_cells([(place.path, new)])
            return
        state = place.state if place.state is not None else run.located(place)
        if state == NONE or (action := place.action) == NONE:
            return
        assert table.rows is not None
        if table.rows[state][action] != old == old and not run.facts.sweeps:
            run.change(table, state, action, old, SET)  # a new entry, or a change that no hook saw
        if not site.learns and not self._stands_for_update(run, site, state, old):
            run.change(table, state, action, new, SET)
            return
        if self._computed:
            (helper, first), self._computed = self._computed, None
            if site.uses(first, numbers, new):
                site, numbers = self._known.helped(helper, site, len(first)), first + numbers
        subject = self._subtracted(run, reads) if site.subtracts and not run.facts.sweeps else place
        source = self._source(run, subject or place, reads, site.names_source) if reads else NONE
        opened = (subject or not run.numbers or run.keys.indexing.by_call) and self._opens_step(
            run, subject or place, source, site, numbers, old, new
        )
        steps = run.steps
        is_own = steps[_STATE] == state and steps[_ACTION] == action
        if is_own and (opened or run.facts.sweeps or (not steps[_WROTE] and source == NONE)):
            run.change(table, state, action, new, OWN)
            steps[_WROTE], steps[_NEW] = True, new
            if old != old and (
                new == steps[_REWARD] or not site.learns
            ):  # some scripts begin an entry at its first reward
                steps[AT["old"]] = math.nan
        else:
            best = max((value for value in table.rows[source] if value == value), default=0.0)
            run.change(table, state, action, new, OTHER, source, best, site.reward(numbers))
        if run.keys.indexing.looks_ahead:
            run.note_outcomes(state, self.calls.take_tried(), bool(opened))

    def _wrote_many(self, number: int, written: int, cells: Any, reads: Reads, numbers: bytes) -> None:
        if (table := self._known.tables.get(written)) is None:
            return
        site = self._known.stores[number]
        depth = len(table.shape) or max((len(path) for path, _ in cells), default=2)
        run = table.run or self._run_for(site, table, depth, reads)
        if run is None or table.rows is None or not self._known.indexings.get(number):
            self._set(written, cells)
            return
        changed = [cell for cell in run.numbered(table, cells) if table.rows[cell[0]][cell[1]] != cell[2]]
        subject = self._subtracted(run, reads)
        makes_a_row = bool(changed) and all(map(math.isnan, table.rows[changed[0][0]]))
        if makes_a_row or not (subject or run.keys.indexing.spelling):
            self._set(written, cells)
            return
        source = self._source(run, subject, reads, site.names_source) if subject else NONE
        self._opens_step(run, subject, source, site, numbers, math.nan, math.nan)
        steps = run.steps
        for state, action, new in changed:
            is_own = steps[_STATE] == state and steps[_ACTION] == action
            old = run.change(table, state, action, new, OWN if is_own else OTHER)
            if is_own:
                steps[_NEW], steps[_SHOWN_OLD], steps[_SHOWN_NEW] = new, old, new
        steps[_WROTE] = True

    def _set(self, number: int, cells: Any) -> None:
        """Take in values that no update made."""
        if (table := self._known.tables.get(number)) is None:
            return
        if run := table.run:
            for state, action, value in run.numbered(table, cells):
                run.change(table, state, action, value, SET)
        elif table.array is not None:
            table.array.flat[np.frombuffer(cells[0], np.int64)] = np.frombuffer(cells[1])
        else:
            table.note_cells(cells)

    def _subtracted(self, run: RunAssembler, reads: Reads) -> TablePlace | None:
        """With traces, the cell whose TD error an update shares out."""
        for read in reversed(reads):
            place = self._known.places.get(-read)
            if place and place.table.run is run and run.located(place) != NONE and place.action != NONE:
                return place
        return None

    def _source(self, run: RunAssembler, written: TablePlace, reads: Reads, named: bool) -> int:
        """The last other state that was read; else its own, if that was read for more than the old value.

        `named` reads are those of the update's own lines, which leave out the old value.
        """
        source, places = NONE, self._known.places
        for read in reversed(reads):
            place = places.get(read)
            if place is not None and place.table.run is run:
                state = place.state if place.state is not None else run.located(place)
                if state != NONE and state != written.state:
                    return state
                if state != NONE and (
                    named or place.action != written.action or place.table is not written.table
                ):
                    source = state
        return source

    def _stands_for_update(self, run: RunAssembler, site: UpdateSite, state: int, old: float) -> bool:
        """Whether a plain store, such as `Q[s, a] = reward`, is a step's update."""
        call, indexing = self.calls.call, run.keys.indexing
        if not indexing.by_call:
            return site.has_reward or (run.facts.sweeps and bool(run.numbers))
        if call is None or run in self.calls.stepped:
            return False
        if site.has_reward or not (old == old and call.terminated):
            return site.has_reward
        return not indexing.spelling or run.keys.state(spelt(call.before, indexing.spelling), False) == state

    def _opens_step(
        self,
        run: RunAssembler,
        place: TablePlace | None,
        source: int,
        site: UpdateSite,
        numbers: bytes,
        old: float,
        new: float,
    ) -> bool:
        """Add the step that this update belongs to, unless an earlier update has."""
        calls, steps = self.calls, run.steps
        call, episode = calls.call if run.keys.indexing.by_call else None, calls.episode
        if call and episode:
            if run in calls.stepped and steps:
                return False
            calls.stepped.append(run)
            if run not in episode.runs:
                run.facts.environment = run.facts.environment or self._known.environments.get(
                    episode.environment, {}
                )
                calls.join(run)
        elif (
            run.facts.sweeps
            and place
            and steps
            and (steps[_STATE], steps[_ACTION]) == (place.state, place.action)
        ):
            return False  # a sum is being built up in place
        run.add_step(call, place, source)
        reward = site.reward(numbers)
        if reward != reward and call is None and site.has_reward:
            reward = 0.0  # the branch that ran has no reward in it
        if reward == reward:
            steps[_REWARD] = reward
            if call is None:
                steps[_PAID] = reward
        steps[_SITE], steps[_SHOWN_OLD], steps[_SHOWN_NEW] = site.number, old, new
        run.numbers[-1] = numbers
        return True

    # Runs

    def _run_for(self, site: UpdateSite, table: ProbedTable, depth: int, reads: Reads) -> RunAssembler | None:
        """The run that a table's first update begins or goes on with; None if it is no update."""
        indexing = self._known.indexings.get(site.number)
        if indexing is None or (indexing.action_axis is not None and depth < 2):
            return None
        mid_episode = not indexing.by_call or bool(self.calls.episode and self.calls.episode.runs)
        for run in reversed(self.runs):
            alike = run.keys.indexing == indexing and run.depth == depth
            if alike and run.tables[0].name == table.name and run.is_continued_by(table, mid_episode):
                run.move_to(table)
                return run
        self._retire()
        if site.number in self._known.pairs and not table.partner:
            table.partner = self._partner_of(table, reads)
        run = RunAssembler(self._new_number(), table, TableKeys(indexing, table.shape), depth)
        if indexing.looks_ahead:
            run.facts.sweeps, run.facts.environment = True, {"model": []}
        elif not indexing.by_call and self._known.model:
            run.facts.sweeps, run.facts.environment = True, self._known.modelled()
        self.runs.append(run)
        return run

    def _partner_of(self, table: ProbedTable, reads: Reads) -> ProbedTable | None:
        """In a later run of Double Q-learning: a like table in no run. One that was read, or the nearest."""
        tables, places = self._known.tables.values(), self._known.places
        read = {places[each].table for each in reads if each in places}
        free = [each for each in tables if each is not table and not each.run and each.shape == table.shape]
        return min(free, key=lambda each: (each not in read, abs(each.number - table.number)), default=None)

    def _retire(self) -> None:
        """Before a new run begins. An earlier one stays open only while its table may still be written."""
        for run in list(self.runs):
            over = all(table.forgotten for table in run.tables) or len(self.runs) >= MOST_OPEN
            self._hand_on(run, over or not (self.calls.episode and run in self.calls.episode.runs), over)
            if over:
                self.runs.remove(run)
                self.calls.forget(run)
                run.release()
