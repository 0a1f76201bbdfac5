"""State values, as lines to print: on the map with their arrows if it fits, and else as a list."""

import numpy as np

from qtui.envs.world import Floats, Layout, World
from qtui.tui.cli.printing import PrintedLine, page, paragraph
from qtui.tui.cli.table_print import (
    ABRIDGED_ROWS,
    MOST_ROWS,
    TALLEST_GRID,
    decimals_for,
    grid_lines,
    left_out,
)
from qtui.tui.drawing.arrows import arrows
from qtui.tui.drawing.numbers import fitted

_VALUE, _ARROWS = 9, 4  # their widths


def value_lines(world: World, v: Floats, ranks: Floats, state: int, heading: str = "V") -> list[PrintedLine]:
    """They end with a blank line. Of a map's several layers, the one that `state` is in is shown."""
    layout = world.layout
    if layout and layout.states.shape[1] <= TALLEST_GRID:
        layer = int(layout.places[state][0])
        caption = f" · {layout.captions[layer]}" if layout.captions else ""
        grid = _grid(world, layout, layer, v, ranks)
        if page(0).measure(*(text for text, _ in grid[0])) <= page(0).width:
            return [*paragraph(heading + caption, "bold"), *grid, []]
    return [*_listed(world, v, heading), [], *grid_lines(world, ranks, state)]


def _grid(world: World, layout: Layout, layer: int, v: Floats, ranks: Floats) -> list[PrintedLine]:
    states = layout.states[layer]
    texts = {state: fitted(v[state], _VALUE, decimals_for(v[states])) for state in states.flat}
    signs = {
        state: arrows(world, state, ranks[state].tolist(), _ARROWS)
        for state in states.flat
        if world.acts[state]
    }
    width, after = max(5, *map(len, texts.values())) + 2, max(2, *map(len, signs.values()), 0)

    def cell(state: int, letter: str) -> PrintedLine:
        if world.acts[state]:
            return [(texts[state].rjust(width), ""), (f" {signs[state]:<{after}}", "accent")]
        return [(f"{letter:>{width}} {'':<{after}}", "faint" if letter == "#" else "bold")]

    return [
        [run for state, letter in zip(row, letters, strict=True) for run in cell(state, letter)]
        for row, letters in zip(states.tolist(), layout.cells, strict=True)
    ]


def _listed(world: World, v: Floats, heading: str) -> list[PrintedLine]:
    acting = np.flatnonzero(world.acts)
    states = acting if len(acting) <= MOST_ROWS else np.sort(acting[np.argsort(-v[acting])[:ABRIDGED_ROWS]])
    names, measure = [world.place(state)[:30] or str(state) for state in states.tolist()], page(0).measure
    width, decimals = max(map(measure, [*names, "state"])), decimals_for(v[states])
    rows: list[PrintedLine] = [
        [
            (name + " " * (width - measure(name)), "muted"),
            (fitted(value, _VALUE, decimals).rjust(_VALUE + 2), ""),
        ]
        for name, value in zip(names, v[states].tolist(), strict=True)
    ]
    title: PrintedLine = [("state".ljust(width) + heading.rjust(_VALUE + 2), "bold")]
    return [title, *rows, *left_out(len(states), len(acting), "those of highest value")]
