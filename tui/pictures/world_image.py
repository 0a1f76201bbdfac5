"""A world with its values, arrows and route as an image file, drawn by Matplotlib."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from qtui.agents.greedy import preferred_actions
from qtui.agents.notation import action_symbol
from qtui.agents.route import Route, route, starts_of
from qtui.envs.bins import Bins
from qtui.envs.blackjack import CARDS, HIT, card_name, deals_of
from qtui.envs.world import Bools, Floats, Ints, Layout, World
from qtui.tui.drawing.chart_image import picture
from qtui.tui.drawing.numbers import short
from qtui.tui.panes.heat import Heat
from qtui.tui.panes.world.bin_map import action_marks, slice_through
from qtui.tui.panes.world.blackjack import chart_states
from qtui.tui.panes.world.route_line import landing_of
from qtui.tui.panes.world.terrain import terrain_at

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDEST, _TALLEST, _LARGEST_CELL = 11.0, 8.0, 1.1  # inches
_SMALLEST_FOR_NUMBERS, _SMALLEST_FOR_ARROWS = 0.4, 0.12  # inches
_LISTED_STATES, _KEYED_ACTIONS = 40, 5
_TEXT, _ROUTE = "#22262e", "#d55e00"
_GROUNDS = {"goal": "#8fd9b0", "hole": "#3d2a30", "cliff": "#c9655f", "wall": "#7d8594", "end": "#d0d4db"}


def save_world_picture(
    path: Path, title: str, world: World, q: Floats, ranks: Floats | None = None, v: Floats | None = None
) -> None:
    """Arrows follow `ranks` and numbers `v`, or else `q`. A world with no grid or diagram is a table."""
    ranks = q if ranks is None else ranks
    arrows = preferred_actions(ranks, world.legal) & world.acts[:, None]
    values = np.where(world.legal, q, -np.inf).max(axis=1) if v is None else v
    if world.bins:
        _save_bin_map(path, title, world, world.bins, values, arrows)
        return
    if deals_of(world):
        _save_hit_charts(path, title, world, values, arrows)
        return
    if not (layout := world.layout):
        height = 0.6 + (0.4 if world.own_actions else 0.28) * min(int(world.acts.sum()), _LISTED_STATES)
        with picture(path, title, "each action's value · the best are bold", (7, height)) as figure:
            _draw_table(figure.subplots(), world, q, arrows)
        return
    start = int(world.model.start.argmax()) if world.model else 0
    layer = int(layout.places[start][0])
    # Of too many starts to draw, as Taxi has, the worst has most to show.
    starts = [int(state) for state in layout.states[layer].flat if world.model and world.model.start[state]]
    way = route(world, ranks, starts_of(world, min(starts, key=lambda state: values[state], default=start)))
    _, rows, columns = layout.states.shape
    cell = min(_WIDEST / columns, _TALLEST / rows, _LARGEST_CELL)
    notes = [
        f"each cell's {'best value' if v is None else 'V'} and actions",
        way.summary,
        *layout.captions[layer : layer + 1],
    ]
    with picture(path, title, " · ".join(notes), (max(cell * columns + 1, 7), cell * rows + 0.3)) as figure:
        axes, points = figure.subplots(), 72 * cell
        states = layout.states[layer]
        _draw_heat(axes, np.where(world.acts, values, np.nan)[states], "equal")
        _draw_terrain(axes, world, layout, layer, points)
        _draw_route(axes, world, layout, layer, way, points)
        if cell >= _SMALLEST_FOR_ARROWS:
            _draw_arrows(axes, world, layout, layer, arrows, points)
        for (row, column), state in np.ndenumerate(states):
            if world.acts[state] and cell >= _SMALLEST_FOR_NUMBERS:
                _write(axes, column + 0.46, row + 0.39, short(float(values[state])), points / 7.5, ha="right")


def _save_bin_map(path: Path, title: str, world: World, bins: Bins, values: Floats, arrows: Bools) -> None:
    """Any other dimensions are held at their middle bins."""
    middle = np.ravel_multi_index([count // 2 for count in bins.shape], bins.shape)
    states, held = slice_through(bins, int(middle))
    marks = [mark for mark, _ in action_marks(world.actions)]
    key = [f"{mark} {each.name}" for mark, each in zip(marks, world.actions, strict=True) if not each.move]
    notes = [f"each bin's value and best action {held}".strip(), *key[:_KEYED_ACTIONS]]
    with picture(path, title, " · ".join(notes), (8, 6)) as figure:
        axes = figure.subplots()
        _draw_choices(axes, states, values, arrows, marks)
        for axis, (name, low, high, count) in zip(
            (axes.xaxis, axes.yaxis), (bins.dimensions[each] for each in bins.axes), strict=False
        ):
            ends = [short(end) for end in (low, high)]
            axis.set_ticks([-0.5, count - 0.5], ends if axis is axes.xaxis else ends[::-1])
            axis.set_label_text(name)


def _save_hit_charts(path: Path, title: str, world: World, values: Floats, arrows: Bools) -> None:
    totals = range(21, 11, -1)
    with picture(path, title, "each hand's value · H hit, S stick", (11, 4.5)) as figure:
        for soft, axes in enumerate(figure.subplots(1, 2)):
            states = np.array(
                [[chart_states(world)[total, bool(soft), card] for card in CARDS] for total in totals]
            )
            _draw_choices(axes, states, values, arrows, ["S", "H"])
            axes.images[0].set_clim(min(values.min(), -1), max(values.max(), 1))  # one scale for both
            _draw_border(axes, arrows[states, HIT])
            axes.set_xticks(range(len(CARDS)), map(card_name, CARDS))
            axes.set_yticks(range(len(totals)), map(str, totals))
            axes.set(title=("no usable ace", "usable ace")[soft], xlabel="dealer", ylabel="player")


def _draw_border(axes: "Axes", inside: Bools) -> None:
    """A line between the cells that are inside and those that are not."""
    rows, columns = np.nonzero(inside[1:] != inside[:-1])
    axes.hlines(rows + 0.5, columns - 0.5, columns + 0.5, _ROUTE, linewidth=2.5, capstyle="projecting")
    rows, columns = np.nonzero(inside[:, 1:] != inside[:, :-1])
    axes.vlines(columns + 0.5, rows - 0.5, rows + 0.5, _ROUTE, linewidth=2.5, capstyle="projecting")


def _draw_choices(axes: "Axes", states: Ints, values: Floats, arrows: Bools, marks: list[str]) -> None:
    _draw_heat(axes, values[states], "auto")
    if max(states.shape) <= _LISTED_STATES:
        for (row, column), state in np.ndenumerate(states):
            text = "".join(marks[action] for action in np.flatnonzero(arrows[state]))
            _write(axes, column, row, text, min(13, 240 / max(states.shape)))


def _write(axes: "Axes", x: float, y: float, text: str, size: float, **style: Any) -> None:
    usual: dict[str, Any] = {"size": size, "color": _TEXT, "ha": "center", "va": "center", "zorder": 5}
    axes.text(x, y, text, **usual | style)


def _draw_heat(axes: "Axes", values: Floats, aspect: Any) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    heat, (rows, columns) = Heat(values.reshape(-1, 1)), values.shape
    colours = LinearSegmentedColormap.from_list("heat", ["#f4f6f8", "#5fa8e6"])
    image = axes.imshow(
        values, colours, aspect=aspect, interpolation="nearest", vmin=heat.low, vmax=heat.high
    )
    axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0.1, 0.02, 0.8)))
    if max(rows, columns) <= 2 * _LISTED_STATES:
        axes.hlines(np.arange(rows - 1) + 0.5, -0.5, columns - 0.5, "white", linewidth=1)
        axes.vlines(np.arange(columns - 1) + 0.5, -0.5, rows - 0.5, "white", linewidth=1)
    axes.set(xticks=[], yticks=[], xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), frame_on=False)
    axes.grid(False)
    axes.tick_params(length=0)


def _draw_terrain(axes: "Axes", world: World, layout: Layout, layer: int, points: float) -> None:
    from matplotlib.colors import to_rgba

    states = layout.states[layer]
    colours = np.zeros((*states.shape, 4))
    letters = {marker[:2]: marker.letter for marker in layout.markers[layer]} if layout.markers else {}
    for (row, column), state in np.ndenumerate(states):
        letter = letters.get((row, column), layout.cells[row][column])
        ground = terrain_at(world, layout, row, column, state).ground
        if ground != "floor":  # an exit's colour is faint, since its value is written on it
            colours[row, column] = to_rgba(_GROUNDS[ground], 0.45 if world.acts[state] else 1)
        if letter in "F#C" or points < 72 * _SMALLEST_FOR_ARROWS:
            continue
        text = f"{layout.rewards[letter]:+g}" if letter in layout.rewards and letter != "S" else letter
        if world.acts[state]:
            _write(axes, column - 0.44, row - 0.33, text, points / 5, weight="bold", ha="left")
        else:
            _write(
                axes,
                column,
                row,
                text,
                points / 3,
                weight="bold",
                color="white" if ground == "hole" else _TEXT,
            )
    axes.imshow(colours, interpolation="nearest")
    for row, column in layout.fences:
        axes.plot([column + 0.5] * 2, [row - 0.5, row + 0.5], color=_TEXT, linewidth=points / 16)
    if any(layout.wind):
        pushes = [f"{'↑' if wind > 0 else '↓'}{abs(wind)}" if wind else "" for wind in layout.wind]
        axes.set_xticks(range(len(pushes)), pushes)


def _draw_route(axes: "Axes", world: World, layout: Layout, layer: int, way: Route, points: float) -> None:
    """Thicker where more episodes go. A fall ends at the edge, and not at the start that it leads to."""
    from matplotlib.collections import LineCollection

    lines, widths = [], []
    for leg in way.legs:
        on, row, column = layout.places[leg.state].tolist()
        to_row, to_column = landing_of(world, layout, leg)
        if leg.event:  # stop short of the cell's letter
            to_row, to_column = (
                to_row + 0.3 * np.sign(row - to_row),
                to_column + 0.3 * np.sign(column - to_column),
            )
        if on == layer:
            lines.append([(column, row), (to_column, to_row)])
            widths.append(max(points / 11, 1.2) * (0.15 + 0.85 * leg.share))
    axes.add_collection(LineCollection(lines, colors=_ROUTE, linewidths=widths, capstyle="round", zorder=3))


def _draw_arrows(
    axes: "Axes", world: World, layout: Layout, layer: int, arrows: Bools, points: float
) -> None:
    moves = []
    for (row, column), state in np.ndenumerate(layout.states[layer]):
        best = [world.actions_in(int(state))[action] for action in arrows[state].nonzero()[0]]
        moves += [(column, row, 0.3 * each.move[1], 0.3 * each.move[0]) for each in best if each.move]
        if others := [action_symbol(each) for each in best if not each.move]:
            _write(axes, column, row, "\n".join(others), points / 6)
    if moves:
        axes.quiver(
            *zip(*moves, strict=True), angles="xy", scale_units="xy", scale=1, units="xy", width=0.035,
            headwidth=4.5, headlength=4, headaxislength=3.6, color=_TEXT, zorder=4,
        )  # fmt: skip


def _draw_table(axes: "Axes", world: World, q: Floats, arrows: Bools) -> None:
    states = np.flatnonzero(world.acts)
    values = np.where(world.legal, q, np.nan)[states]
    _draw_heat(axes, values, "auto")
    if not world.own_actions:
        axes.set_xticks(range(world.shape[1]), [action.name for action in world.actions])
        axes.xaxis.tick_top()
    named = states[:: -(-len(states) // _LISTED_STATES) or 1]
    axes.set_yticks(
        states.searchsorted(named), [world.place(state)[:30] or state for state in named.tolist()]
    )
    axes.tick_params(length=0, labelsize=8)
    for row, state in enumerate(states.tolist() if len(states) <= _LISTED_STATES else ()):
        for column, action in enumerate(world.actions_in(state)):
            text = f"{action.name[:12] if world.own_actions else ''}\n{short(q[state, column])}".strip()
            size = min(9, 70 / world.shape[1])
            _write(axes, column, row, text, size, weight="bold" if arrows[state, column] else "normal")
