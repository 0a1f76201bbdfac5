"""A map of values and best actions over two dimensions of a binned world."""

from functools import partial

import numpy as np

from qtui.agents.greedy import preferred_actions
from qtui.envs.bins import Bins
from qtui.envs.world import Action, Floats, Ints
from qtui.tui.drawing.arrows import sign
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.numbers import cell_number, fitted, short
from qtui.tui.drawing.palette import HEAT_LEVELS
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet

_LABELS = 6  # columns, left of the map
_LARGEST_CELL = 9, 4
_ROOMY = 10  # rows, from which the map has a line above it


def map_width(bins: Bins, width: int, height: int) -> int:
    """The columns that the map takes, out of these."""
    columns, rows = (*(bins.shape[axis] for axis in bins.axes), 1)[:2]
    across, _ = _cell_size(columns, rows, width - _LABELS, height - 2)
    return min(max(columns * across, 20) + _LABELS + (height >= _ROOMY), width)


def draw_bin_map(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet, bins: Bins) -> list[TextRun]:
    """Draw the map, and return captions that say which part of the table it is."""
    if sheet.instead:
        canvas.write_paragraph(0, sheet.instead, "muted")
        return []
    visits, roomy = side.frame.visits.sum(axis=1), canvas.height >= _ROOMY
    followed = context.following(side.centre)
    states, held = slice_through(bins, int(visits.argmax()) if followed is None else followed)
    marks = side.inks_by_state()
    marks |= {
        state: ink
        for state, ink in ((side.agent, "agent"), (context.selected, "chosen"))
        if state is not None
    }

    room = canvas.width - _LABELS - roomy, canvas.height - 1 - roomy
    if min(room) < 1:
        return []
    across, down = _cell_size(states.shape[1], len(states), *room)
    weights = visits + 0.0
    weights[list(marks)] = 2.0**60 * (1 + np.arange(len(marks)))  # a mark stays in sight
    shown = _thinned(_thinned(states, weights, room[1]).T, weights, room[0]).T
    height, width = len(shown) * down, shown.shape[1] * across
    canvas = canvas.part(0, (room[1] - height) // 2, _LABELS + max(width, 20))
    body = canvas.part(_LABELS, roomy, width, height)
    _draw_cells(body, context, sheet, shown, marks, (across, down))
    body.on_click(partial(_clicked, shown, across, down))
    _draw_axes(canvas, bins, sheet, roomy, width, height)
    thinned = f"{shown.size:,} of {states.size:,} bins" if shown.size < states.size else ""
    return [(thinned, "muted"), (held, "muted")]


def _cell_size(columns: int, rows: int, width: int, height: int) -> tuple[int, int]:
    across = min(max(width // columns, 1), _LARGEST_CELL[0])
    down = min(max(height // rows, 1), _LARGEST_CELL[1], max(across * 2 // 3, 1))
    return min(across, 3 * down + (2 if columns < 12 else 0)), down


def slice_through(bins: Bins, state: int) -> tuple[Ints, str]:
    """The map's states from its top left, and where the other dimensions are held."""
    place = bins.place(state)
    others = [axis for axis in range(len(place)) if axis not in bins.axes]
    states = np.arange(bins.size).reshape(bins.shape).transpose(*others, *bins.axes[::-1])
    held = [(bins.dimensions[axis], place[axis]) for axis in others if bins.shape[axis] > 1]
    text = ", ".join(f"{each.name} ≈ {round(each.centre(index), 9):.2g}" for each, index in held)
    return np.atleast_2d(states[tuple(place[axis] for axis in others)])[::-1], text and f"at {text}"


def _thinned(states: Ints, weights: Floats, rows: int) -> Ints:
    """At most so many rows. Where several states share a cell, it shows the weightiest."""
    if len(states) <= rows:
        return states
    edges, columns = np.linspace(0, len(states), rows + 1).round().astype(int), np.arange(states.shape[1])
    return np.array([part[weights[part].argmax(axis=0), columns] for part in np.split(states, edges[1:-1])])


def _clicked(shown: Ints, across: int, down: int, x: int, y: int) -> str:
    return act("select", int(shown[y // down, x // across]))


def action_marks(actions: tuple[Action, ...]) -> list[TextRun]:
    """A character and an ink for each action. Levels of a force show as its direction."""
    levels = all(action.name[0] in "+-" and "," not in action.name for action in actions)
    symbols = [
        "○" if action.name in ("coast", "+0") else "←→"[action.name[0] == "+"] if levels else sign(action)
        for action in actions
    ]
    return [(symbol, {"←": "series1", "→": "bold", "○": "muted"}.get(symbol, "")) for symbol in symbols]


def _draw_cells(
    canvas: Canvas,
    context: DrawContext,
    sheet: Sheet,
    shown: Ints,
    marks: dict[int, str],
    size: tuple[int, int],
) -> None:
    (across, down), symbols, states = size, action_marks(context.world.actions), shown.ravel()
    best = preferred_actions(sheet.ranks[states], context.world.legal[states])
    numbers = sheet.numbers[states].sum(axis=1) if sheet.summed else sheet.numbers[states].max(axis=1)
    columns = (
        best.sum(axis=1),
        best.argmax(axis=1),
        sheet.known[states].any(axis=1),
        sheet.hotness[states].max(axis=1),
    )
    with_numbers = context.view_state.numbers and down > 1 and across > 4
    for index, (ties, action, known, hotness) in enumerate(
        zip(*(each.tolist() for each in columns), strict=True)
    ):
        symbol, ink = symbols[action] if ties == 1 else ("=", "muted") if ties else ("·", "faint")
        paper, mark = sheet.heat.ink(hotness) if known else "heat0", marks.get(int(states[index]), "")
        lines = [""] * down
        lines[(down - 1) // 2] = f"[{symbol}]" if mark == "updated" and across > 2 else symbol
        if mark == "agent" and not canvas.shaded:
            lines[(down - 1) // 2] = "o"
        if with_numbers and known:
            lines[(down + 1) // 2] = cell_number(
                numbers[index],
                across - 1,
                0 if sheet.whole or (across < 7 and abs(numbers[index]) >= 10) else 2 if across > 6 else 1,
            )
        y, x = divmod(index, shown.shape[1])
        for row, line in enumerate(lines):
            own = ink if row == (down - 1) // 2 else ""
            canvas.write(x * across, y * down + row, f"{line:^{across}}", f"{paper} {mark or own}")


def _draw_axes(canvas: Canvas, bins: Bins, sheet: Sheet, roomy: bool, width: int, height: int) -> None:
    sideways, *upwards = (bins.dimensions[axis] for axis in bins.axes)
    below = canvas.part(_LABELS, roomy + height, max(width, len(sideways.name) + 12), 1)
    left = below.write(0, 0, short(sideways.low), "muted")
    below.write_right(0, short(sideways.high), "muted")
    below.part(left, 0, below.width - left - len(short(sideways.high))).write_centred(0, sideways.name)
    for name, low, high, _ in upwards:
        labels = canvas.part(0, roomy, _LABELS - 1, height)
        labels.write_right(0, fitted(high, 5, 2), "muted")
        labels.write_right(height - 1, fitted(low, 5, 2), "muted")
        if roomy:
            canvas.write(max(_LABELS - 1 - len(name), 0), 0, name)
        else:
            labels.write_right(height // 2, name if len(name) < _LABELS else name[:3] + ".")
    if roomy and canvas.shaded and sheet.known.any() and not sheet.summed and width >= 30:
        low_text, high_text = short(sheet.heat.low), short(sheet.heat.high)
        scale = [(" ", f"{sheet.scale}{level}") for level in range(1, HEAT_LEVELS)]
        left = _LABELS + width - len(scale) - len(low_text + high_text) - 2
        canvas.write_runs(left, 0, [(f"{low_text} ", "muted"), *scale, (f" {high_text}", "muted")])
