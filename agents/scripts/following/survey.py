"""Working out, from a stretch of events, which calls are steps and which stores update a table of values."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from qtui.agents.scripts.following.definitions import Definitions
from qtui.agents.scripts.following.process import Event
from qtui.agents.scripts.following.sites import CallSite, UpdateSite, reset_observation
from qtui.agents.scripts.following.tables import (
    SPELLINGS,
    Indexing,
    KeyPath,
    ProbedTable,
    TablePlace,
    flat,
    spelt,
)
from qtui.agents.scripts.probe import names
from qtui.agents.scripts.probe.events import CALL, MODEL, OBSERVED, WRITE, WRITES

ENOUGH = 120  # writes, to tell what a site does
MOST = 600  # that are looked at
LIKELY = 3  # the score from which a site's text alone marks it as an update


class SeenCall(NamedTuple):
    """A step call among the events that are surveyed."""

    arguments: tuple[Any, ...]
    before: Any  # the observations on either side of it
    after: Any
    episode: list[Any]  # all those of its episode
    with_state: bool = False
    number: int = 0


class SeenWrite(NamedTuple):
    """A write among the events that are surveyed, with what it read."""

    table: ProbedTable
    path: KeyPath | None  # of the cell that the update is for; None if it wrote many, and none stands out
    reads: list[TablePlace]
    call: SeenCall | None  # the latest step
    first: bool  # since that step


def needs_more(known: Definitions, window: list[Event]) -> bool:
    """Whether a possible update has written too seldom to tell, or a new step has had no update yet."""
    counts = Counter(
        event[1] for event in window if event[0] in (WRITE, WRITES) and event[1] not in known.indexings
    )
    likely = [count for site, count in counts.items() if known.stores[site].score >= LIKELY]
    possible = [count for site, count in counts.items() if known.stores[site].learns]
    if likely or possible:
        return max(likely or possible) < ENOUGH
    calls = (known.calls[site] for site in {event[1] for event in window if event[0] == CALL})
    unmet = any(not (call.calls or call.resets) and names.STEP.fullmatch(call.function) for call in calls)
    return unmet and not any(
        event[0] in (WRITE, WRITES) and known.indexings.get(event[1]) for event in window
    )


def survey(known: Definitions, window: list[Event]) -> None:
    writing = {event[1] for event in window if event[0] in (WRITE, WRITES)}
    calling = {event[1] for event in window if event[0] == CALL}
    if any(not (known.calls[site].is_step or known.calls[site].resets) for site in calling):
        _find_steps(known, window)
    if new := {site for site in writing if known.stores[site].learns and site not in known.indexings}:
        known.model = next((event[1] for event in window if event[0] == MODEL), known.model)
        _find_updates(known, _writes(known, window, new))


def _find_steps(known: Definitions, window: list[Event]) -> None:
    """A step is a call that returns a reward, and is the last such call before updates."""
    calls: Counter[CallSite] = Counter()
    followed: Counter[CallSite] = Counter()
    repeated: Counter[CallSite] = Counter()
    unread: dict[CallSite, Any] = {}
    latest = None
    for event in window:
        if event[0] == CALL:
            site = known.calls[event[1]]
            site.calls += 1
            if site.results is None and site.calls < MOST:
                site.read_results(event[4], math.nan)
                unread[site] = event[4]
            if site.results:
                calls[site] += 1
                repeated[site] += latest is site
                latest = site
        elif event[0] in (WRITE, WRITES) and known.indexings.get(event[1], known.stores[event[1]].learns):
            store = known.stores[event[1]]
            for site, results in unread.items() if latest is None else ():
                site.read_results(results, store.reward(event[-1]))
            if latest and (store.score >= LIKELY or known.pointed_out or not followed[latest]):
                followed[latest] += 1
                latest = None
            unread.clear()
    for site, count in calls.items():
        often = followed[site] >= max(0.2 * count, 1) or 2 * followed[site] > followed.total()
        site.is_step |= often and (
            2 * followed[site] >= max(followed.values()) or followed[site] > min(10, count / 2)
        )
        site.plays = not site.is_step and (site.plays or repeated[site] > count / 2)


def _writes(known: Definitions, window: list[Event], sites: set[int]) -> dict[UpdateSite, list[SeenWrite]]:
    writes: dict[UpdateSite, list[SeenWrite]] = defaultdict(list)
    episodes: dict[int, list[Any]] = defaultdict(list)
    call: SeenCall | None = None
    since: set[str] = set()  # the tables written since that call
    for event in window:
        if event[0] == CALL:
            _, number, environment, arguments, results = event
            site = known.calls[number]
            if site.resets:
                episodes[environment] = [reset_observation(site, results)]
            elif site.is_step and type(results) is tuple:
                episode = episodes[environment]
                before, count = episode[-1] if episode else None, call.number + 1 if call else 0
                call = SeenCall(arguments, before, site.observation(results), episode, site.with_state, count)
                since = set()
                episode += [arguments[0], call.after] if site.with_state else [call.after]
        elif event[0] == OBSERVED:
            for seen in writes.values():
                seen[-1] = seen[-1]._replace(
                    call=SeenCall((event[4],), event[3], event[6], [event[3]]), first=True
                )
        elif event[0] in (WRITE, WRITES):
            place = known.places.get(event[2]) if event[0] == WRITE else None
            table = place.table if place else known.tables.get(event[2])
            if table and event[1] in sites and len(seen := writes[known.stores[event[1]]]) < MOST:
                reads = [known.places[read] for read in event[-2] if read in known.places]
                place = next(
                    (known.places[-read] for read in event[-2][::-1] if -read in known.places), place
                )
                seen.append(
                    SeenWrite(table, place.path if place else None, reads, call, table.name not in since)
                )
            if table and known.stores[event[1]].learns:
                since.add(table.name)
    return writes


def _share(writes: Iterable[SeenWrite], holds: Callable[[Any], object]) -> float:
    marks = [bool(holds(write)) for write in writes]
    return sum(marks) / len(marks) if marks else 0.0


def _find_updates(known: Definitions, writes: dict[UpdateSite, list[SeenWrite]]) -> None:
    updates = {site: seen for site, seen in writes.items() if _is_update(known, site, seen)}
    indexings: dict[UpdateSite, Indexing] = {}
    for site, seen in updates.items():
        if site not in indexings:
            tables = {write.table for write in seen}
            alike = [
                other for other, theirs in updates.items() if any(write.table in tables for write in theirs)
            ]
            evidence = [write for other in alike for write in updates[other]]
            indexings.update(dict.fromkeys(alike, _indexing(known, seen[0].table.name, evidence)))
    earlier = [indexing for indexing in known.indexings.values() if indexing]
    of_states = any(each.action_axis is None and not each.by_call for each in (*indexings.values(), *earlier))
    written = {write.table for seen in updates.values() for write in seen}
    for site, seen in writes.items():
        table = seen[0].table
        indexing = table.run.keys.indexing if table.run else indexings.get(site)
        if (
            indexing
            and of_states
            and indexing.action_axis is not None
            and not indexing.by_call
            and not table.run
        ):
            indexing = None  # planning's action values are only a stage on the way to those of states
        known.indexings[site.number] = indexing
        others = [_other_tables(write) for write in seen]
        if indexing and indexing.action_axis is not None and any(tables & written for tables in others):
            known.pairs.add(site.number)
            for write, tables in zip(seen, others, strict=True):
                for other in tables & written:
                    write.table.partner, other.partner = other, write.table


def _other_tables(write: SeenWrite) -> set[ProbedTable]:
    """Those of its own shape that it read at another state."""
    state = (write.path or ())[:1]
    return {
        read.table for read in write.reads if read.path[:1] != state and read.table.shape == write.table.shape
    } - {write.table}


def _is_update(known: Definitions, site: UpdateSite, seen: list[SeenWrite]) -> bool:
    table = seen[-1].table
    if known.pointed_out or table.run:
        return bool(table.run) or any(write.table.chosen for write in seen)
    if any(write.path is None and not write.table.shape for write in seen) and not any(
        write.path for write in seen
    ):
        return site.score > LIKELY and bool(seen[0].reads)  # it only makes rows
    sizes = {read.table.size for write in seen for read in write.reads if read.table is not write.table}
    made_anew = len({write.table for write in seen}) > max(2, len(seen) / 200)
    if made_anew and all(len(write.path or ()) == 1 for write in seen):
        widest = max(len({write.path for write in seen}), table.size)
        if (
            widest not in sizes
            and _share(seen, lambda w: any(r.table is w.table and r.path != w.path for r in w.reads)) < 0.5
        ):
            return False  # scratch space, such as the values of one state's actions
    if site.score >= LIKELY:
        return True
    bootstraps = _share(
        seen, lambda w: w.path and any(r.table is w.table and r.path[:1] != w.path[:1] for r in w.reads)
    )
    return site.opaque and bootstraps > 0.5 and not names.OTHER_TABLE.fullmatch(table.name.rpartition(".")[2])


def _indexing(known: Definitions, name: str, seen: list[SeenWrite]) -> Indexing:
    by_call = known.observing or _share(seen, lambda write: write.call) > 0.5
    cells = [write for write in seen if write.path]
    called = [write for write in cells if write.call]
    firsts = [write for write in called if write.first]
    axis, argument = _action_axis(name.rpartition(".")[2], seen[0].table, cells, firsts)
    indexing = Indexing(axis, by_call)
    if known.observing:
        return indexing._replace(spelling=SPELLINGS[0], action_argument=0)
    if not by_call:
        return indexing
    if axis is None and _looks_ahead(called):
        return Indexing(None, looks_ahead=True)
    calls = list({id(write.call): write.call for write in seen if write.call}.values())
    indexing = indexing._replace(state_arguments=_state_arguments(calls))
    if not called:  # nothing but the table's shape says what the keys are
        return indexing._replace(spelling=SPELLINGS[0], action_argument=-1)
    for spelling in SPELLINGS:
        if _share(firsts, lambda write: _is_at_hand(write, indexing, spelling)) > 0.9:  # noqa: B023
            same = argument is not None or _share(firsts, lambda w: w.path[-1] in w.call.arguments[-1:]) > 0.1
            return indexing._replace(
                spelling=spelling, action_argument=(-1 if argument is None else argument) if same else None
            )
    for spelling in SPELLINGS:
        if _share(called[:200], lambda write: _is_in_episode(write, indexing, spelling)) > 0.9:  # noqa: B023
            at_once = (
                _share(firsts, lambda w: w.reads) > 0.8
                and len(firsts) > 0.9 * len(called)
                and argument is not None
            )
            if not at_once:
                return indexing._replace(
                    spelling=spelling, action_argument=_passed_action(indexing, called, calls)
                )
    return indexing


def _action_axis(
    name: str, table: ProbedTable, cells: list[SeenWrite], firsts: list[SeenWrite]
) -> tuple[int | None, int | None]:
    """Where in a path the action stands, and which argument of the step call is the same."""
    depth = len(table.shape) or max((len(write.path or ()) for write in cells), default=2)
    if depth == 1:
        return None, None
    reads = [read.path for write in cells for read in write.reads if read.table.name == table.name]
    is_q = bool(names.Q_TABLE.fullmatch(name))
    if not is_q and _share(firsts, lambda w: flat(w.path) in (flat(w.call.before), flat(w.call.after))) > 0.9:
        return None, None
    of_state = _state_arguments([write.call for write in firsts if write.call]) if firsts else ()
    for axis in (-1, 0):
        for argument in (-1, 0, 1, 2):
            if len(of_state) > 1 and argument in of_state:
                continue
            fits = _share(firsts, partial(_passes, axis, argument))
            if fits > 0.95 and _share(firsts, partial(_passes_state, argument)) > 0.6:
                continue
            if fits > 0.95 and len({write.path[axis] for write in firsts if write.path}) > (axis == 0):
                return axis, argument
    if any(len(path) == depth and path[0] is None and None not in path[1:] for path in reads) and not any(
        path[-1] is None or len(path) < depth for path in reads
    ):
        return 0, None
    by_rows = table.shape and any(len(path) == depth - 1 or path[-1] is None for path in reads)
    of_states = names.STATE_VALUES.fullmatch(name) and not is_q and not (by_rows and firsts)
    return (None if of_states else -1), None


def _looks_ahead(writes: list[SeenWrite]) -> bool:
    """Whether the cells are swept in a fixed order, with several step calls for each."""
    visits = [next(group) for _, group in itertools.groupby(writes, lambda write: write.path)]
    moves = set(itertools.pairwise(write.path for write in visits))
    in_order = len(moves) <= len({write.path for write in visits}) + 1
    calls = [write.call.number for write in visits if write.call]
    return len(calls) > 3 and in_order and calls[-1] - calls[0] > 1.5 * len(calls)


def _passes(axis: int, argument: int, write: Any) -> bool:
    return len(write.call.arguments) > max(argument, 0) and bool(
        write.call.arguments[argument] == write.path[axis]
    )


def _passes_state(argument: int, write: Any) -> bool:
    call = write.call
    return len(call.arguments) > max(argument, 1) and flat(call.arguments[argument]) == flat(call.before)


def _state_arguments(calls: list[SeenCall]) -> tuple[int, ...]:
    """As in step(state, action), or step(row, column, action)."""
    later = [call for call in calls if call.before is not None and len(call.arguments) > 1 - call.with_state]
    for places in ((0,), (1,), (0, 1), (1, 2)):
        same = sum(flat(call.arguments[places[0] : places[-1] + 1]) == flat(call.before) for call in later)
        if same > (0.3 if places == (0,) and calls[0].with_state else 0.6) * len(later):
            return places
    return ()


def _is_at_hand(write: SeenWrite, indexing: Indexing, spelling: str) -> bool:
    """Whether it writes the row of the state that was left, or reads that of the one reached."""
    assert write.call
    assert write.path
    before, after = (spelt(each, spelling) for each in (write.call.before, write.call.after))
    if indexing.state_arguments:
        before = spelt(indexing.given_state(write.call.arguments), spelling)
    paths = (read.path + (None,) * (len(write.path) - len(read.path)) for read in write.reads)
    return bool(
        indexing.split(write.path)[0] in (before, after)
        or (after is not None and after in (indexing.split(path)[0] for path in paths))
    )


def _is_in_episode(write: SeenWrite, indexing: Indexing, spelling: str) -> bool:
    assert write.call
    assert write.path
    state = indexing.split(write.path)[0]
    return any(spelt(each, spelling) == state for each in write.call.episode)


def _passed_action(indexing: Indexing, writes: list[SeenWrite], calls: list[SeenCall]) -> int | None:
    actions = {indexing.split(write.path)[1] for write in writes if write.path}
    for argument in (-1, 0):
        passed = [flat(call.arguments[argument]) for call in calls if call.arguments]
        if passed and sum(each in set(map(flat, actions)) for each in passed) > 0.7 * len(passed):
            return argument
    return None
