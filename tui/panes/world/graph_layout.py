"""Where a small MDP's boxes, arcs and labels go.

The states stand in a row. Arcs that lead right pass above it and those that lead left below it, each in a
lane of its own with its label written along it, so that no label is ever crossed or covered.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, product
from typing import NamedTuple

from qtui.envs.world import World
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.world.edges import Edge, edges_from, label_runs, node_name

MOST_STATES, _MOST_OUTCOMES, _MOST_EDGES = 12, 400, 40
_NARROWEST_VALUE = 6
_WIDE_GAP = 10


class Spacing(NamedTuple):
    """How generously a graph is drawn."""

    pitch: int  # columns from one arc's end to the next
    margin: int  # columns on each side of a loop's label, and of a box's outermost arcs
    stem: int  # rows between a box and the first lane
    box_height: int


_SPACINGS = [
    Spacing(*across, *down) for down in ((1, 4), (0, 4), (0, 3)) for across in ((2, 1), (2, 0), (1, 0))
]


class Node(NamedTuple):
    """The box of a state."""

    state: int
    x: int
    width: int


class Arc(NamedTuple):
    """An edge's path: out of a box at `start`, along a lane, and into a box at `end`."""

    edge: Edge
    above: bool
    start: int
    end: int
    lane: int = 0  # from 1, counted away from the boxes
    label: int = 0  # the column at which it begins

    @property
    def span(self) -> tuple[int, int]:
        return min(self.start, self.end), max(self.start, self.end)


class GraphLayout(NamedTuple):
    """A graph that fits."""

    nodes: tuple[Node, ...]
    arcs: tuple[Arc, ...]
    spacing: Spacing
    box_top: int
    width: int
    height: int


@lru_cache(maxsize=16)
def graph_layout(world: World, width: int, height: int, ascii_only: bool = False) -> GraphLayout | None:
    """The roomiest layout within this size; None if there is none."""
    if not (edges := _merged_edges(world)):
        return None
    ruler, order = Canvas(0, 0, ascii_only=ascii_only), _order(world)
    names = {state: ruler.measure(node_name(world, state)) for state in order}
    labels = {edge: ruler.measure("[]", *(text for text, _ in label_runs(world, edge))) for edge in edges}
    for spacing, most_gap in product(_SPACINGS, (_WIDE_GAP, width)):
        layout = _arranged(order, names, labels, spacing, width, most_gap)
        if layout and layout.height <= height:
            return layout
    return None


@lru_cache(maxsize=2)
def _merged_edges(world: World) -> tuple[Edge, ...]:
    """The edges, with actions that have one outcome in common sharing it; none if there are too many."""
    if (
        not world.model
        or world.shape[0] > MOST_STATES
        or (world.model.probability[world.legal] > 0).sum() > _MOST_OUTCOMES
    ):
        return ()
    actions: dict[Edge, tuple[int, ...]] = {}
    for edge in (edge for state in range(world.shape[0]) for edge in edges_from(world, state)):
        outcome = edge._replace(actions=() if edge.chance == 1 else edge.actions)
        actions[outcome] = actions.get(outcome, ()) + edge.actions
    edges = tuple(outcome._replace(actions=shared) for outcome, shared in actions.items())
    return edges if len(edges) <= _MOST_EDGES else ()


@lru_cache(maxsize=2)
def _order(world: World) -> list[int]:
    """The states from left to right: their own order, with any moved that makes the arcs shorter."""
    edges = _merged_edges(world)

    def length(order: list[int]) -> int:
        place = {state: index for index, state in enumerate(order)}
        return sum(abs(place[edge.state] - place[edge.target]) for edge in edges)

    order = list(range(world.shape[0]))
    while True:
        rests = [(state, [other for other in order if other != state]) for state in order[::-1]]
        moved = [[*rest[:at], state, *rest[at:]] for state, rest in rests for at in range(len(order))]
        if (best := min([order, *moved], key=length)) is order:
            return order
        order = best


def _arranged(
    order: list[int],
    names: dict[int, int],
    labels: dict[Edge, int],
    spacing: Spacing,
    width: int,
    most_gap: int,
) -> GraphLayout | None:
    place = {state: index for index, state in enumerate(order)}
    above = _sides(labels, place)
    ports = {
        (state, side): _ports(state, [edge for edge in labels if above[edge] == side], place, labels, spacing)
        for state in order
        for side in (True, False)
    }
    reach = {key: max(offsets.values(), default=0) + 1 for key, offsets in ports.items()}
    widths = []
    for state in order:
        name = names[state] + 3  # with the agent's mark, and a margin
        text = max(name + 1, _NARROWEST_VALUE + 2) if spacing.box_height > 3 else name + _NARROWEST_VALUE
        widths.append(2 + max(text, *(reach[state, side] + 2 * spacing.margin for side in (True, False))))
    gap = min((width - sum(widths)) // max(len(order) - 1, 1), most_gap)
    if gap < 1:
        return None
    lefts = accumulate((each + gap for each in widths), initial=0)
    nodes = {state: Node(state, x, each) for state, x, each in zip(order, lefts, widths, strict=False)}

    def column(state: int, edge: Edge, leaving: bool) -> int:
        node, key = nodes[state], (state, above[edge])
        offset = (node.width - reach[key]) // 2 + ports[key][edge, leaving]
        return node.x + (offset if above[edge] else node.width - 1 - offset)

    arcs = _in_lanes(
        [
            Arc(edge, above[edge], column(edge.state, edge, True), column(edge.target, edge, False))
            for edge in labels
        ]
    )
    places = [_label_place(arc, arcs, labels[arc.edge]) for arc in arcs]
    if None in places:
        return None
    top, bottom = (
        max((arc.lane + spacing.stem for arc in arcs if arc.above == side), default=0)
        for side in (True, False)
    )
    return GraphLayout(
        tuple(nodes.values()),
        tuple(arc._replace(label=at or 0) for arc, at in zip(arcs, places, strict=True)),
        spacing,
        top,
        sum(widths) + gap * (len(order) - 1),
        top + spacing.box_height + bottom,
    )


def _sides(labels: dict[Edge, int], place: dict[int, int]) -> dict[Edge, bool]:
    """Whether each edge goes above. An edge back to its own state takes that state's emptier side."""
    above = {edge: place[edge.target] > place[edge.state] for edge in labels if edge.state != edge.target}
    for loop in [edge for edge in labels if edge not in above]:
        sides = [side for edge, side in above.items() if edge.state == loop.state]
        above[loop] = sides.count(True) <= sides.count(False)
    return above


def _ports(
    state: int, edges: Sequence[Edge], place: dict[int, int], labels: dict[Edge, int], spacing: Spacing
) -> dict[tuple[Edge, bool], int]:
    """Where edges meet one side of a box, by edge and whether it is leaving.

    In the direction of travel come those that arrive, those that leave, and then the loops, nested.
    """
    by_length = sorted(edges, key=lambda edge: (abs(place[edge.state] - place[edge.target]), labels[edge]))
    loops = [edge for edge in by_length if edge.state == edge.target == state]
    arriving = [(edge, False) for edge in by_length if edge.target == state != edge.state]
    leaving = [(edge, True) for edge in by_length if edge.state == state]
    ports = {port: index * spacing.pitch for index, port in enumerate(arriving + leaving[::-1])}
    end = 0
    for loop in loops:
        end = ports[loop, False] = max(
            ports[loop, True] + labels[loop] + 2 * spacing.margin + 1, end + spacing.pitch
        )
    return ports


def _in_lanes(arcs: Sequence[Arc]) -> list[Arc]:
    """Each arc runs just outside the shorter ones that it overlaps."""
    placed: list[Arc] = []
    for arc in sorted(arcs, key=lambda arc: abs(arc.end - arc.start)):
        left, right = arc.span
        under = [
            other.lane
            for other in placed
            if other.above == arc.above and other.span[0] < right and left < other.span[1]
        ]
        placed.append(arc._replace(lane=max(under, default=0) + 1))
    return placed


def _label_place(arc: Arc, arcs: Sequence[Arc], width: int) -> int | None:
    """The middle of the longest stretch that no other arc crosses; None if the label is longer."""
    left, right = arc.span
    outer = [other for other in arcs if other.above == arc.above and other.lane > arc.lane]
    crossings = sorted(x for other in outer for x in other.span if left < x < right)
    start, end = max(pairwise([left, *crossings, right]), key=lambda stretch: stretch[1] - stretch[0])
    spare = end - start - 1 - width
    return None if spare < 0 else start + 1 + spare // 2
