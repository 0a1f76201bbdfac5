"""Turning one thread's events into steps.

A step is a step call with the writes that follow it. Where a script has no such call, each update is a step.
Its state and action are the keys that the script used, and its next state is the row that the update read,
unless the environment's own observations are the keys.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.following.definitions import Definitions
from qtui.agents.scripts.following.process import Event
from qtui.agents.scripts.following.runs import AT, RunAssembler
from qtui.agents.scripts.following.sites import UpdateSite, reset_observation
from qtui.agents.scripts.following.steps import OTHER, OWN, SET
from qtui.agents.scripts.following.survey import given_state
from qtui.agents.scripts.following.tables import Indexing, ProbedTable, TableKeys, TablePlace, spelt
from qtui.agents.scripts.probe import events

MOST_WAITING = 100_000  # steps of an episode that has had no update yet
MOST_OPEN = 8  # runs that one thread takes turns at
NAN = math.nan
_STATE, _ACTION, _REWARD, _WROTE, _OLD, _NEW = (
    AT[name] for name in ("state", "action", "reward", "wrote", "old", "new")
)


class StepCall(NamedTuple):
    site: int
    arguments: tuple[Any, ...]
    before: Any  # observations
    after: Any
    reward: float
    terminated: bool
    truncated: bool
    ends_known: bool
    begins: bool  # an episode


class Episode:
    """Where one environment stands."""

    def __init__(self, environment: int, observation: Any = None) -> None:
        self.environment, self.observation = environment, observation
        self.begun = self.over = self.strayed = False
        self.calls: list[StepCall] = []  # that are not yet steps of a run
        self.runs: list[RunAssembler] = []  # those that it has updated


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
        self.idle = 0  # steps in episodes that updated nothing, and in test games
        self._episodes: dict[int, Episode] = {}  # by environment
        self._episode: Episode | None = None  # of the latest step call
        self._call: StepCall | None = None
        self._stepped: list[RunAssembler] = []  # the runs in which that call is a step already
        self._unobserved: list[Event] = []
        self._computed: Event | None = None  # by a function, since the last update

    def take(self, event: Event) -> None:
        kind = event[0]
        if kind == events.CALL:
            if not self._known.observing:
                self._called(*event[1:])
        elif kind in (events.WRITE, events.WRITES):
            if self._known.observing and len(self._unobserved) < MOST_WAITING:
                self._unobserved.append(event)
            else:
                (self._wrote if kind == events.WRITE else self._wrote_many)(*event[1:])
        elif kind == events.COMPUTED:
            self._computed = event
        elif kind == events.SEEN:
            if self._unobserved:
                self._unobserved.append(event)
            else:
                self._set(event[1], event[2])
        elif kind == events.OBSERVED:
            self._observed(*event[1:])
        elif kind == events.FORGOTTEN:
            self._known.forget(event[1])
        elif kind == events.MODEL:
            self._known.model = event[1]

    def close(self) -> None:
        if self._episode and self._call:
            for run in self._episode.runs:
                if run not in self._stepped and (self._call.terminated or self._call.truncated):
                    self._add_step(run, self._call, None, NONE)
        for run in self.runs:
            self._hand_on(run, True, True)
        self.runs = []

    # Calls

    def _called(self, number: int, environment: int, arguments: tuple[Any, ...], results: Any) -> None:
        site = self._known.calls[number]
        if not site.is_step or type(results) is not tuple:
            if site.resets:
                self._begin_episode(environment, reset_observation(site, results))
            elif (
                site.results
                and site.function == "step"
                and type(results) is tuple
                and environment in self._episodes
            ):
                self._episodes[environment].observation = site.observation(
                    results
                )  # a step that no update follows
                self._episodes[environment].strayed = True
            self.idle += site.plays
            return
        assert site.results
        _, paid, ended, cut, info = site.results
        try:
            reward, after = float(results[paid]), site.observation(results)
            terminated = ended is not None and bool(results[ended])
            truncated = cut is not None and bool(results[cut]) and not terminated
            if terminated and info is not None and cut is None and results[info]["truncated"]:
                terminated, truncated = False, True
        except (TypeError, ValueError, IndexError):
            return
        episode = self._episodes.get(environment)
        if episode is None or episode.over:
            episode = self._begin_episode(environment, None)
        call = StepCall(
            number,
            arguments,
            episode.observation,
            after,
            reward,
            terminated,
            truncated,
            ended is not None,
            not episode.begun,
        )
        self._next_call(episode, call)

    def _next_call(self, episode: Episode, call: StepCall) -> None:
        if self._episode and self._call:
            if not self._episode.runs and len(self._episode.calls) < MOST_WAITING:
                self._episode.calls.append(self._call)
            elif not self._stepped and self._episode.runs:
                self._add_step(self._episode.runs[-1], self._call, None, NONE)
            if self._episode is not self._episodes.get(self._episode.environment):
                self._drop(self._episode)
        episode.observation, episode.begun, episode.over = call.after, True, call.terminated or call.truncated
        self._episode, self._call, self._stepped = episode, call, []

    def _begin_episode(self, environment: int, observation: Any) -> Episode:
        if (earlier := self._episodes.pop(environment, None)) and earlier is not self._episode:
            self._drop(earlier)
        if len(self._episodes) > 64:
            self._drop(self._episodes.pop(next(iter(self._episodes))))
        episode = self._episodes[environment] = Episode(environment, observation)
        return episode

    def _drop(self, episode: Episode) -> None:
        self.idle += len(episode.calls)
        if self.runs:
            self.runs[-1].facts.idle_steps += len(episode.calls)
        episode.calls = []

    def _observed(
        self, site: int, number: int, state: Any, action: Any, reward: float, after: Any, *ends: bool
    ) -> None:
        """`observe` tells of a step after its writes."""
        episode = self._episodes.get(0)
        if episode is None or episode.over or episode.observation != state:
            episode = self._begin_episode(0, state)
        terminated, truncated = ends[0], ends[1] and not ends[0]
        call = StepCall(site, (action,), state, after, reward, terminated, truncated, True, not episode.begun)
        self._next_call(episode, call)
        waiting, self._unobserved = self._unobserved, []
        for event in waiting:
            {events.WRITE: self._wrote, events.WRITES: self._wrote_many, events.SEEN: self._set}[event[0]](
                *event[1:]
            )  # type: ignore[operator]

    # Writes

    def _wrote(
        self, number: int, written: int, old: float, new: float, reads: tuple[int, ...], numbers: bytes
    ) -> None:
        if (place := self._known.places.get(written)) is None:
            return
        site, table = self._known.stores[number], place.table
        if (run := table.run or self._run_for(site, table, len(place.path))) is None:
            table.note_cells([(place.path, new)])
            return
        state = place.state if place.state is not None else self._located(place, run)
        if state == NONE or (action := place.action) == NONE:
            return
        assert table.rows is not None
        before = table.rows[state][action]
        if before != old == old and not run.facts.sweeps:  # a new entry, or a change that no hook saw
            run.change(table, state, action, old, SET)
        if not site.learns and not self._is_last_update(run, site, state, action, old):
            run.change(table, state, action, new, SET)
            return
        if self._computed:
            (_, helper, first), self._computed = self._computed, None
            if site.uses(first, numbers, new):
                site, numbers = self._known.helped(helper, site, len(first)), first + numbers
        source = self._source(run, place, reads, site.names_source) if reads else NONE
        if self._opens_step(run, place, source, site, numbers, old, new):
            steps = run.steps
            if steps[_STATE] == state and steps[_ACTION] == action:
                run.change(table, state, action, new, OWN)
                steps[_WROTE], steps[_NEW] = True, new
                return
        elif run.facts.sweeps:  # a sum that is built up in place
            run.change(table, state, action, new, OWN)
            run.steps[_NEW] = new
            return
        elif (
            not run.steps[_WROTE]
            and source == NONE
            and (run.steps[_STATE], run.steps[_ACTION]) == (state, action)
        ):
            run.change(table, state, action, new, OWN)
            run.steps[_WROTE], run.steps[_NEW] = True, new
            return
        values = [value for value in table.rows[source] if value == value]
        run.change(table, state, action, new, OTHER, source, max(values, default=0.0), site.reward(numbers))

    def _wrote_many(
        self, number: int, written: int, cells: Any, reads: tuple[int, ...], numbers: bytes
    ) -> None:
        if (table := self._known.tables.get(written)) is None:
            return
        site = self._known.stores[number]
        depth = len(table.shape) or max((len(path) for path, _ in cells), default=2)
        if (run := table.run or self._run_for(site, table, depth)) is None or not site.learns:
            self._set(written, cells)
            return
        assert table.rows is not None
        changed = [
            cell for cell in self._numbered(run, table, cells) if table.rows[cell[0]][cell[1]] != cell[2]
        ]
        makes_a_row = bool(changed) and all(map(math.isnan, table.rows[changed[0][0]]))
        if makes_a_row or not self._known.indexings.get(number):
            self._set(written, cells)
            return
        places = [self._known.places[read] for read in reads if read in self._known.places]
        own = next(
            (
                p
                for p in places[::-1]
                if p.table is table and self._located(p, run) != NONE and p.action != NONE
            ),
            None,
        )
        if own is None and changed and not run.keys.indexing.spelling:
            own = TablePlace(table, ())
            own.state, own.action = changed[0][:2]
        if own is None and not run.keys.indexing.spelling:
            return
        self._opens_step(
            run,
            own,
            self._source(run, own, reads, site.names_source) if own else NONE,
            site,
            numbers,
            NAN,
            NAN,
        )
        steps = run.steps
        for state, action, new in changed:
            is_own = steps[_STATE] == state and steps[_ACTION] == action
            old = run.change(table, state, action, new, OWN if is_own else OTHER)
            if is_own:
                steps[_NEW], steps[AT["shown_old"]], steps[AT["shown_new"]] = new, old, new
        steps[_WROTE] = True

    def _set(self, number: int, cells: Any) -> None:
        """Take in values that no update made."""
        if (table := self._known.tables.get(number)) is None:
            return
        if run := table.run:
            for state, action, value in self._numbered(run, table, cells):
                run.change(table, state, action, value, SET)
        elif table.array is not None:
            table.array.flat[np.frombuffer(cells[0], np.int64)] = np.frombuffer(cells[1])
        else:
            table.note_cells(cells)

    def _numbered(self, run: RunAssembler, table: ProbedTable, cells: Any) -> list[tuple[int, int, float]]:
        keys = run.keys
        if table.shape:
            index, (states, actions) = np.frombuffer(cells[0], np.int64), keys.shape
            state, action = (
                divmod(index, states)[::-1] if keys.indexing.action_axis == 0 else divmod(index, actions)
            )
            return list(zip(state.tolist(), action.tolist(), np.frombuffer(cells[1]).tolist(), strict=True))
        split: Iterable[Any] = (
            (*keys.indexing.split(path), value) for path, value in cells if len(path) == run.depth
        )
        numbered = [(keys.state(state), keys.action(action), value) for state, action, value in split]
        if len(keys.actions) != run.width:
            run.fit_width()
        return [cell for cell in numbered if cell[0] != NONE != cell[1]]

    def _located(self, place: TablePlace, run: RunAssembler) -> int:
        if place.state is not None:
            return place.state
        state = place.locate(run.keys, run.depth)
        if len(run.keys.actions) != run.width:
            run.fit_width()
        return state

    def _source(self, run: RunAssembler, written: TablePlace, reads: tuple[int, ...], named: bool) -> int:
        """The last other state that was read; else its own, if that was read for more than the old value.

        `named` reads are those of the update's own lines, which leave out the old value.
        """
        source, places = NONE, self._known.places
        for read in reversed(reads):
            place = places.get(read)
            if place is not None and place.table.run is run:
                state = place.state if place.state is not None else self._located(place, run)
                if state != NONE and state != written.state:
                    return state
                if (
                    state != NONE and (place.action != written.action or place.table is not written.table)
                ) or (state != NONE and named):
                    source = state
        return source

    def _is_last_update(
        self, run: RunAssembler, site: UpdateSite, state: int, action: int, old: float
    ) -> bool:
        """Whether a plain store, such as `Q[s, a] = reward`, stands in for an update."""
        if not run.keys.indexing.by_call:
            return site.has_reward or (run.facts.sweeps and bool(run.numbers))
        call = self._call
        if call is None or run in self._stepped or not (site.has_reward or (old == old and call.terminated)):
            return False
        spelling = run.keys.indexing.spelling
        return not spelling or site.has_reward or run.keys.state(spelt(call.before, spelling), False) == state

    # Steps and runs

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
        call, episode = self._call, self._episode
        if run.keys.indexing.by_call and call and episode:
            if run in self._stepped:
                return not run.numbers and self._add_step(run, call, place, source)
            self._stepped.append(run)
            if run not in episode.runs:
                self._join(run, episode)
        elif (
            run.facts.sweeps
            and place
            and run.numbers
            and (run.steps[_STATE], run.steps[_ACTION]) == (place.state, place.action)
        ):
            return False
        else:
            call = None
        self._add_step(run, call, place, source)
        steps = run.steps
        reward = site.reward(numbers)
        if reward != reward and call is None and site.has_reward:
            reward = 0.0  # the branch that ran has no reward in it
        if reward == reward:
            steps[_REWARD], run.facts.reward_text = reward, site.reward_text
            if call is None:
                steps[AT["paid"]] = reward
        steps[AT["site"]], steps[AT["shown_old"]], steps[AT["shown_new"]] = site.number, old, new
        run.numbers[-1] = numbers
        return True

    def _join(self, run: RunAssembler, episode: Episode) -> None:
        """At an episode's first update of a run. Its earlier steps become the run's."""
        if not run.facts.environment:
            run.facts.environment = self._known.environments.get(episode.environment, {})
        episode.runs.append(run)
        for call in episode.calls:
            self._add_step(run, call, None, NONE)
        episode.calls = []

    def _add_step(
        self, run: RunAssembler, call: StepCall | None, place: TablePlace | None, source: int
    ) -> bool:
        keys, table = run.keys, place.table if place else run.tables[0]
        state, action, next_state = (place.state, place.action, source) if place else (NONE, NONE, NONE)
        assert state is not None
        if call and (spelling := keys.indexing.spelling):
            state, action, next_state = self._as_observed(run, call, spelling, state, action)
        elif place is None and run.numbers and call and not call.begins:
            state = int(run.steps[AT["next_state"]])
        known = state != NONE != action
        assert table.rows is not None
        row = table.rows[state]
        run.rows += row
        run.rows += table.rows[next_state]
        if table.partner and table.partner.rows is not None:
            run.rows += table.partner.rows[state] + table.partner.rows[next_state]
        old = row[action] if known else NAN
        run.numbers.append(b"")
        if call:
            ends = call.terminated, call.truncated, call.ends_known, call.begins
            run.steps += state, action, call.reward, call.reward, next_state, *ends, known, call.site
        else:
            begins = run.facts.sweeps and run.begins_sweep(state, action)
            run.steps += state, action, NAN, NAN, next_state, False, False, False, begins, known, 0
        run.steps += False, old, old, old, old, source != NONE
        return True

    def _as_observed(
        self, run: RunAssembler, call: StepCall, spelling: str, state: int, action: int
    ) -> tuple[int, int, int]:
        keys = run.keys
        indexing = keys.indexing
        before = (
            given_state(call.arguments, indexing)
            if indexing.state_arguments and not (call.begins and call.before is not None)
            else call.before
        )
        written = state
        if before is not None:
            state = keys.state(
                before if type(before) is int and spelling == "as it is" else spelt(before, spelling)
            )
        after = (
            call.after if type(call.after) is int and spelling == "as it is" else spelt(call.after, spelling)
        )
        alike = not keys.states or type(after) is type(keys.states[0])  # unlike the word "terminal"
        next_state = keys.state(after, add=alike and not (call.terminated and type(after) is str))
        if (
            call.begins
            and written not in (NONE, state, next_state)
            and self._episode
            and not self._episode.strayed
        ):
            carried = run.numbers and written == run.steps[AT["next_state"]]
            state = state if carried else written  # the script may set the start itself, after the reset
        if indexing.action_axis is None:
            action = 0
        elif indexing.action_argument is not None and call.arguments:
            label = call.arguments[indexing.action_argument]
            action = NONE if label is None or type(label) is dict else keys.action(label)
            if len(keys.actions) != run.width:
                run.fit_width()
        return state, action, next_state

    def _run_for(self, site: UpdateSite, table: ProbedTable, depth: int) -> RunAssembler | None:
        """The run that a table's first update begins or goes on with; None if it is no update."""
        indexing: Indexing | None = self._known.indexings.get(site.number)
        if indexing is None or (indexing.action_axis is not None and depth < 2):
            return None
        mid_episode = not indexing.by_call or bool(self._episode and self._episode.runs)
        for run in reversed(self.runs):
            alike = run.keys.indexing == indexing and run.depth == depth
            if alike and run.tables[0].name == table.name and run.is_continued_by(table, mid_episode):
                run.move_to(table)
                return run
        self._retire()
        if site.number in self._known.pairs and not table.partner:
            table.partner = self._partner_of(table)
        run = RunAssembler(self._new_number(), table, TableKeys(indexing, table.shape), depth)
        if not indexing.by_call and self._known.model:
            run.facts.sweeps, run.facts.environment = True, self._known.modelled()
        self.runs.append(run)
        return run

    def _partner_of(self, table: ProbedTable) -> ProbedTable | None:
        """In a later run of Double Q-learning: the newest table of the same shape that is in no run."""
        free = [
            each
            for each in self._known.tables.values()
            if each is not table and not each.run and each.shape == table.shape
        ]
        if not free:
            return None
        partner = min(free, key=lambda each: abs(each.number - table.number))
        partner.partner = table
        return partner

    def _retire(self) -> None:
        """Before a new run begins. An earlier one stays open only while its table may still be written."""
        for run in list(self.runs):
            over = all(table.forgotten for table in run.tables) or len(self.runs) >= MOST_OPEN
            self._hand_on(run, over or not (self._episode and run in self._episode.runs), over)
            if over:
                self.runs.remove(run)
                run.release()
                for episode in (*self._episodes.values(), self._episode):
                    if episode and run in episode.runs:
                        episode.runs.remove(run)
