"""The route as a line through the grid's cells."""

from collections import defaultdict, deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from qtui.agents.greedy import preferred_actions
from qtui.agents.route import Leg, Route, route_along, starts_of
from qtui.agents.timeline.effects import Transition
from qtui.envs.world import Event, Floats, Ints, Layout, World
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.pixels import write_over
from qtui.tui.panes.world.geometry import Place, Viewport, place_of

DIRECTIONS = ((0, -1), (1, 0), (0, 1), (-1, 0))
LIGHT, HEAVY = 1, 2

Arms = tuple[int, ...]  # the line's weight towards each of DIRECTIONS
NO_ARMS = (0, 0, 0, 0)

_MOST_STATES = 1500  # of a route that is worked out between two frames
_LIGHT_SHARE, _HEAVY_SHARE = 0.1, 0.45


class RouteLine(NamedTuple):
    """A route, laid on one layer of a grid."""

    summary: str
    arms: dict[int, dict[int, Arms]]  # by row and column
    states: frozenset[int]  # those whose arrows it follows
    taken: dict[int, int]  # where there is one path, the action that it takes in each of them
    ring: tuple[Place, ...]  # a loop of one or two cells, which a line alone would not show


NO_ROUTE = RouteLine("", {}, frozenset(), {}, ())


class _Remembered(NamedTuple):
    """A line, with all that it was made from."""

    setting: tuple[World, tuple[int, ...], int]
    states: Ints
    arrows: bytes  # of those states
    line: RouteLine


_remembered: deque[_Remembered] = deque(maxlen=4)


def route_line(world: World, ranks: Floats, agent: int, layer: int) -> RouteLine:
    """It is worked out again only when an arrow that it follows has changed."""
    if not (world.model and world.layout):
        return NO_ROUTE
    setting = world, starts_of(world, agent), layer

    def arrows_at(states: Ints) -> bytes:
        return preferred_actions(ranks[states], world.legal[states]).tobytes()

    for each in _remembered:
        if each.setting == setting and each.arrows == arrows_at(each.states):
            return each.line
    route = route_along(world, preferred_actions(ranks, world.legal), setting[1], _MOST_STATES)
    shown = route is not None and world.acts[list(setting[1])].any()
    line = _laid_on(world, world.layout, route, layer) if route and shown else NO_ROUTE
    states = np.array(route.states) if route else np.arange(len(ranks))
    _remembered.appendleft(_Remembered(setting, states, arrows_at(states), line))
    return line


def _laid_on(world: World, layout: Layout, route: Route, layer: int) -> RouteLine:
    here = [state for state in route.loop if layout.places[state][0] == layer]
    ring = sorted(place_of(layout, state) for state in here) if len(route.loop) <= 2 else []
    arms: dict[int, dict[int, Arms]] = defaultdict(dict)
    legs = [leg for leg in route.legs if leg.share >= _LIGHT_SHARE]
    for leg in legs:
        weight = HEAVY if leg.share >= _HEAVY_SHARE and layout.places[leg.state][0] == layer else LIGHT
        for one, other in pairwise(_cells_of(world, layout, leg)):
            for (row, column), (to_row, to_column) in (one, other), (other, one):
                weights = list(arms[row].get(column, NO_ARMS))
                way = DIRECTIONS.index((to_row - row, to_column - column))
                weights[way] = max(weights[way], weight)
                arms[row][column] = tuple(weights)
    return RouteLine(
        route.summary,
        dict(arms),
        frozenset(leg.state for leg in legs),
        {leg.state: leg.moved for leg in legs if route.certain},
        tuple(ring),
    )


def landing_of(world: World, layout: Layout, move: Leg | Transition) -> Place:
    """Where a move takes the agent, which for a fall is the cliff and not the start."""
    if move.event != Event.CLIFF:
        return place_of(layout, move.next_state)
    row, column = place_of(layout, move.state)
    down, across = world.actions_in(move.state)[move.moved].move or (0, 0)
    return row + down, column + across


def _cells_of(world: World, layout: Layout, leg: Leg) -> list[Place]:
    """Across first, and then up or down, as the wind blows."""
    (row, column), (last_row, last_column) = place_of(layout, leg.state), landing_of(world, layout, leg)
    along = [(row, at) for at in range(column, last_column, 1 if last_column > column else -1)]
    return [
        *along,
        *((at, last_column) for at in range(row, last_row, 1 if last_row > row else -1)),
        (last_row, last_column),
    ]


def draw_ring(port: Viewport, ring: tuple[Place, ...], ink: str) -> None:
    """A closed line around the cells of a short loop, or a sign for one where tiles are small."""
    (left, top), (right, bottom) = port.corner(*ring[0]), port.corner(*ring[-1])
    left, right = sorted((left, right))
    middle = (port.across - 1) // 2
    if port.down < 3:
        if port.across >= 3:
            write_over(port.canvas, right + middle + 1, bottom // 2, "↻", f"{ink} bold")
        return
    reach = min(middle, port.down)
    box = port.canvas.part(
        left + middle - reach, top // 2, right - left + 2 * reach + 1, (bottom - top) // 2 + port.down
    )
    _outline(box, ink)


def _outline(box: Canvas, ink: str) -> None:
    inner = "─" * (box.width - 2)
    write_over(box, 0, 0, f"╭{inner}╮", ink)
    write_over(box, 0, box.height - 1, f"╰{inner}╯", ink)
    for y in range(1, box.height - 1):
        for x in 0, box.width - 1:
            write_over(box, x, y, "│", ink)
    write_over(box, box.width - 2, 0, "▸", ink)
    write_over(box, 1, box.height - 1, "◂", ink)
