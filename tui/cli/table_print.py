"""A Q-table and its arrows, as lines to print."""

import math

import numpy as np

from qtui.agents.notation import action_symbol, counted, state_name
from qtui.envs.world import CELL_NAMES, Floats, Ints, World
from qtui.tui.cli.printing import Line, page, paragraph
from qtui.tui.drawing.arrows import arrows, shown_actions, sign
from qtui.tui.drawing.canvas import TextRun
from qtui.tui.drawing.numbers import fitted

MOST_ROWS, ABRIDGED_ROWS = 100, 20
_TALLEST_GRID = 64
_VALUE_WIDTH = 8
_LONGEST_NAME = 14
_FILLED = {"#": "█", "C": "▒"}
_LETTER_INKS = {"G": "good bold", "H": "hole"}


def table_lines(
    world: World, q: Floats, ranks: Floats, interest: Floats | Ints, chosen_as: str
) -> list[Line]:
    """A Q-table as lines to print.

    `ranks` decides the arrows. Of a long table only the states of most `interest` are shown.
    """
    count, width = world.shape
    states = list(range(count))
    if count > MOST_ROWS:
        states = sorted(np.lexsort((-interest, ~world.acts))[:ABRIDGED_ROWS].tolist())
    sheet, digits = page(0), len(str(states[-1]))
    places = {state: _clipped(world.place(state)) for state in states}
    place_width = max(map(sheet.measure, [*places.values(), "cell"])) if any(places.values()) else 0

    def margin(number: object, place: str) -> TextRun:
        padding = " " * (place_width - sheet.measure(place))
        return f"{number:>{digits}}" + (f"  {place}{padding}" if place_width else ""), "muted"

    def right(text: str, column: int) -> str:
        return " " * (widths[column] - sheet.measure(text)) + text

    names = [_clipped(action_symbol(action)) for action in world.actions]
    widths = [1 + max(_VALUE_WIDTH, sheet.measure(name)) for name in names]
    arrow_width = max(min(width, 4), *map(sheet.measure, names))
    room = sheet.width - sheet.measure(margin("", "")[0]) - 2 - arrow_width
    columns = range(max(1, int(np.searchsorted(np.cumsum(widths), room, side="right"))))
    decimals = _decimals(q[states])

    heading = margin("s", "cell" if world.layout and not world.state_names else "")[0]
    lines: list[Line] = [[(heading + "".join(right(names[column], column) for column in columns), "bold")]]
    for state in states:
        line, actions = [margin(state, places[state])], world.actions_in(state)
        if not world.acts[state]:
            lines.append([*line, (right(CELL_NAMES.get(_letter(world, state), "end"), 0), "faint")])
            continue
        best = shown_actions(world, state, ranks[state].tolist())
        for column in columns:
            text = fitted(q[state, column], _VALUE_WIDTH, decimals) if column < len(actions) else ""
            line.append((right(text, column), "key" if column in best else ""))
        lines.append([*line, ("  " + arrows(world, state, ranks[state].tolist(), arrow_width), "accent")])

    for state in [state for state in states if state in world.own_actions and world.acts[state]][:3]:
        own = ", ".join(action.name for action in world.own_actions[state])
        lines += paragraph(f"In state {state_name(world, state)} the columns are {own}.", "faint")
    left_out = [
        f"{len(states)} of {count:,} states, {chosen_as}" if len(states) < count else "",
        f"the first {len(columns)} of {width} actions" if len(columns) < width else "",
    ]
    if shown := " and ".join(filter(None, left_out)):
        lines += paragraph(f"Shown: {shown}. --json has them all.", "faint")
    return lines


def _clipped(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def _decimals(values: Floats) -> int:
    """Four digits of a typical value, so that one outlier does not round the rest away."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return min(max(3 - math.floor(math.log10(np.median(sizes))), 2), 4) if sizes.size else 2


def _letter(world: World, state: int) -> str:
    if not world.layout:
        return ""
    _, row, column = world.layout.places[state]
    return str(world.layout.cells[row][column])


def grid_lines(world: World, ranks: Floats, state: int) -> list[Line]:
    """The arrows on the map, followed by a blank line. Of several layers, the one that `state` is in."""
    if not (layout := world.layout):
        return []
    layer = layout.places[state][0]
    rows, columns = layout.states[layer].shape
    width = min(page(0).width // columns, 4)
    if not width or rows > _TALLEST_GRID:
        return [
            *paragraph(f"The map, {counted(rows, 'row')} by {columns}, is too large to print.", "faint"),
            [],
        ]
    markers = {marker[:2]: marker.letter for marker in layout.markers[layer]} if layout.markers else {}
    lines = paragraph(layout.captions[layer], "muted") if layout.captions else []
    for row, states in enumerate(layout.states[layer].tolist()):
        line: Line = []
        for column, here in enumerate(states):
            letter = markers.get((row, column), layout.cells[row][column])
            cell = _cell(world, here, ranks[here].tolist(), letter, width)
            if (row, column) in layout.fences and width > 2:
                cell[-1:] = [(cell[-1][0][:-1], cell[-1][1]), ("│", "faint")]
            line += cell
        lines.append(line)
    if any(layout.wind) and width > 2:
        lines.append([("".join(f" {wind:<{width - 1}}" for wind in layout.wind) + "wind", "faint")])
    if legend := [f"{sign(action).lower()} {action.name}" for action in world.actions if not action.move]:
        lines += paragraph(" · ".join(legend), "faint")
    return [*lines, []]


def _cell(world: World, state: int, row: list[float], letter: str, width: int) -> Line:
    if letter in _FILLED and not world.acts[state]:
        return [(_FILLED[letter] * width, CELL_NAMES[letter])]
    lead = min(width - 1, 1)
    if not world.acts[state]:
        return [(" " * lead + letter.ljust(width - lead), _LETTER_INKS.get(letter, "bold"))]
    shown = arrows(world, state, row, max(width - 2, 1)).lower()
    label = (" " if letter == "F" else letter) * lead
    return [(label, "bold"), ((shown or "·").ljust(width - lead), "accent" if shown else "faint")]
