"""The route: where the greedy arrows lead from the start, as plain data for a screen or a picture."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qtui.agents.greedy import preferred_actions
from qtui.agents.notation import counted
from qtui.envs.world import Bools, Event, Floats, Model, World

_DENSE_STATES = 200
_LEAK = 1e-10  # the chance a step of leaving, which keeps the visits to a loop finite
_TRAPPED = 1e6  # mean visits past which a state is in a loop
_RARE = 0.01  # a smaller share of episodes is left out
_FEW_STARTS = 8


class Leg(NamedTuple):
    """A move along the route. After a fall from a cliff, `next_state` is the start."""

    state: int
    next_state: int
    moved: int  # the action that really happens
    event: Event
    share: float  # of episodes, up to 1; a move that is made back again does not count


class Route(NamedTuple):
    """The legs in the order that they are first reached, and how the episodes along them end.

    The shares that `wins`, `loops` and `stops` give are of episodes with no time limit.
    """

    legs: tuple[Leg, ...] = ()
    loop: frozenset[int] = frozenset()  # the states that are never left behind
    steps: float = 0.0  # the mean, unless it loops
    certain: bool = True  # there is one path
    wins: float = 0.0
    loops: float = 0.0
    stops: float = 1.0  # at a state with no arrow yet
    states: tuple[int, ...] = ()  # all that it reaches: no other state's arrows matter to it

    @property
    def summary(self) -> str:
        if self.loops > _RARE:
            return "route loops" if self.loops > 1 - _RARE else "route may loop"
        if self.stops > 0.5:
            return "no route yet"
        if self.stops > _RARE:
            return "route unfinished"
        steps = counted(round(self.steps), "step")
        if not self.certain:
            return f"route about {steps}"
        return f"route falls in after {steps}" if self.legs[-1].event == Event.HOLE else f"route {steps}"


class _GreedyOutcome(NamedTuple):
    """One outcome of a greedy action, with its chance."""

    state: int
    next_state: int
    moved: int
    event: int
    ends: bool
    chance: float


def starts_of(world: World, otherwise: int) -> tuple[int, ...]:
    """The world's starts. If it has too many to draw, as Taxi has, `otherwise` stands for them."""
    starts = np.flatnonzero(world.model.start).tolist() if world.model else []
    return tuple(starts) if 0 < len(starts) <= _FEW_STARTS else (otherwise,)


def route(world: World, q: Floats, starts: tuple[int, ...] | None = None) -> Route:
    """Follow a table's arrows, splitting ties evenly. By default it begins at the world's start."""
    if not world.model:
        return Route()
    starts = starts or starts_of(world, int(world.model.start.argmax()))
    return route_along(world, preferred_actions(q, world.legal), starts) or Route()


def route_along(world: World, arrows: Bools, starts: tuple[int, ...], most_states: int = 0) -> Route | None:
    """The route of these `arrows`; None if it spreads over more than `most_states`, where that is given."""
    assert world.model
    found = _spread_over_ties(world, world.model, arrows, starts, most_states)
    if found and not (found.certain or found.loop or world.model.stochastic):
        # Where tied arrows only offer ways that are all as good, one of them stands for the rest.
        one = _spread_over_ties(
            world, world.model, arrows & (arrows.cumsum(axis=1) == 1), starts, most_states
        )
        if one and np.allclose((one.steps, one.wins, one.stops), (found.steps, found.wins, found.stops)):
            return one._replace(states=found.states)
    return found


def _spread_over_ties(
    world: World, model: Model, arrows: Bools, starts: tuple[int, ...], most_states: int
) -> Route | None:
    reached, links = list(starts), []
    number = {state: index for index, state in enumerate(reached)}
    for state in reached:
        for link in _links_from(world, model, arrows[state], state):
            links.append(link)
            if not link.ends and link.next_state not in number:
                number[link.next_state] = len(reached)
                reached.append(link.next_state)
        if 0 < most_states < len(reached):
            return None
    if not links:
        return Route(states=starts)
    visits = dict(zip(reached, _mean_visits(number, links, len(starts)).tolist(), strict=True))
    moving = {link.state for link in links}
    steps = sum(visits[state] for state in moving)
    loop = frozenset(state for state in moving if visits[state] > _TRAPPED)
    return Route(
        legs=tuple(_legs(links, visits, loop)),
        loop=loop,
        states=tuple(reached),
        steps=steps,
        certain=len(starts) == 1 and len(links) == len(moving),
        wins=sum(visits[link.state] * link.chance for link in links if link.event == Event.GOAL),
        loops=steps * _LEAK if loop else 0.0,
        stops=sum(visits[state] for state in reached if state not in moving),
    )


def _links_from(world: World, model: Model, arrows: Bools, state: int) -> Iterator[_GreedyOutcome]:
    # A state with one action, such as an exit, needs no arrow.
    actions = [0] if len(world.actions_in(state)) == 1 else arrows.nonzero()[0].tolist()
    for action in actions if world.acts[state] else ():
        columns = model.next_state, model.moved, model.event, model.ends, model.probability
        for there, moved, event, ends, chance in zip(
            *(each[state, action].tolist() for each in columns), strict=True
        ):
            if chance:
                yield _GreedyOutcome(
                    state, there, moved, event, ends or not world.acts[there], chance / len(actions)
                )


def _mean_visits(number: dict[int, int], links: list[_GreedyOutcome], starts: int) -> Floats:
    """By each state's `number`. The first few states are the starts."""
    size, onward = len(number), [link for link in links if not link.ends]
    rows = [*range(size), *(number[link.next_state] for link in onward)]
    columns = [*range(size), *(number[link.state] for link in onward)]
    entries = [*[1.0] * size, *((_LEAK - 1) * link.chance for link in onward)]
    start = (np.arange(size) < starts) / starts
    if size <= _DENSE_STATES:
        matrix = np.zeros((size, size))
        np.add.at(matrix, (rows, columns), entries)
        return np.asarray(np.linalg.solve(matrix, start), np.float64)
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import spsolve

    return np.asarray(spsolve(csc_array((entries, (rows, columns)), (size, size)), start))


def _legs(links: list[_GreedyOutcome], visits: dict[int, float], loop: frozenset[int]) -> Iterator[Leg]:
    flows: dict[tuple[int, int, int], float] = defaultdict(float)
    moves: dict[tuple[int, int, int], int] = {}
    for state, next_state, moved, event, _, chance in links:
        flows[state, next_state, event] += visits[state] * chance
        moves.setdefault((state, next_state, event), moved)
    for (state, next_state, event), moved in moves.items():
        undone = 0.0 if state in loop or event else flows.get((next_state, state, event), 0.0)
        if (share := flows[state, next_state, event] - undone) > _RARE:
            yield Leg(state, next_state, moved, Event(event), round(min(share, 1.0), 4))
