"""A Q-table and its arrows, as lines to print."""

import math
from typing import Any

import numpy as np

from qtui.agents.notation import action_symbol, counted
from qtui.envs.world import CELL_NAMES, Floats, Ints, World
from qtui.tui.cli.printing import PrintedLine, page, paragraph
from qtui.tui.drawing.arrows import arrows, shown_actions, sign
from qtui.tui.drawing.canvas import TextRun
from qtui.tui.drawing.numbers import fitted

MOST_ROWS, ABRIDGED_ROWS = 100, 20
_MOST_ACTIONS = 10
TALLEST_GRID = 64
_VALUE_WIDTH = 8
_LONGEST_NAME = 14
_FILLED = {"#": "█", "C": "▒"}
_LETTER_INKS = {"G": "good bold", "H": "hole"}


def table_data(world: World, q: Floats) -> dict[str, Any]:
    """The fields of `--json` that hold a table. `v` is each state's best value, or 0 with no action."""
    states = range(world.shape[0])
    data = {
        "states": [world.place(state) or str(state) for state in states],
        "actions": [action.name for action in world.actions],
        "q": q,
        "v": np.where(world.acts, np.fmax.reduce(q, axis=1), 0.0),
    }
    if world.own_actions:
        own = [world.actions_in(state) if world.acts[state] else () for state in states]
        data["state_actions"] = [[action.name for action in actions] for actions in own]
    return data


def table_lines(
    world: World, q: Floats, ranks: Floats, interest: Floats | Ints, chosen_as: str
) -> list[PrintedLine]:
    """A Q-table as lines to print.

    `ranks` decides the arrows. Of a long table only the states of most `interest` are shown.
    """
    count, width = world.shape
    states = list(range(count))
    if count > MOST_ROWS:
        states = sorted(np.lexsort((-interest, ~world.acts))[:ABRIDGED_ROWS].tolist())
    if world.own_actions and not world.layout:
        return _pair_lines(world, q, ranks, states) + left_out(len(states), count, chosen_as)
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
    decimals = decimals_for(q[states])

    heading = margin("s", "cell" if world.layout and not world.state_names else "")[0]
    lines: list[PrintedLine] = [
        [(heading + "".join(right(names[column], column) for column in columns), "bold")]
    ]
    for state in states:
        line, actions = [margin(state, places[state])], world.actions_in(state)
        if not world.acts[state]:
            lines.append([*line, (right(CELL_NAMES.get(_letter(world, state), "end"), 0), "faint")])
            continue
        best = shown_actions(world, state, ranks[state].tolist())
        for column in columns:
            text = fitted(q[state, column], _VALUE_WIDTH, decimals) if column < len(actions) else ""
            line.append((right(text, column), "key" if column in best else ""))
        own = ", ".join(action.name for action in world.own_actions.get(state, ()))
        shown = arrows(world, state, ranks[state].tolist(), arrow_width)
        lines.append([*line, (f"  {shown}", "accent"), (own and f" ({own})", "faint")])
    actions_shown = f"the first {len(columns)} of {width} actions" if len(columns) < width else ""
    return lines + left_out(len(states), count, chosen_as, actions_shown)


def _pair_lines(world: World, q: Floats, ranks: Floats, states: list[int]) -> list[PrintedLine]:
    """A row for each state and action, of which the best come first if a state has many."""
    measure, decimals = page(0).measure, decimals_for(q[states])
    rows = [("state", "action", "value", False)]
    for state in states:
        name, actions = _clipped(world.place(state) or str(state)), world.actions_in(state)
        if not world.acts[state]:
            rows.append((name, "", "end", False))
            continue
        best = shown_actions(world, state, ranks[state].tolist())
        shown = sorted(np.argsort(-ranks[state, : len(actions)], kind="stable")[:_MOST_ACTIONS].tolist())
        for action in shown:
            value = fitted(q[state, action], _VALUE_WIDTH, decimals)
            rows.append(
                (name if action == shown[0] else "", _clipped(actions[action].name), value, action in best)
            )
        if len(shown) < len(actions):
            rows.append(("", f"{len(actions) - len(shown)} more", "", False))
    state_width, action_width = (max(map(measure, names)) + 2 for names in [*zip(*rows, strict=True)][:2])
    return [
        [
            (name + " " * (state_width - measure(name)), "muted" if index else "bold"),
            (
                action + " " * (action_width - measure(action)) + value.rjust(_VALUE_WIDTH),
                "key" if is_best else "" if index else "bold",
            ),
            ("  ◀" if is_best else "", "accent"),
        ]
        for index, (name, action, value, is_best) in enumerate(rows)
    ]


def left_out(shown: int, count: int, chosen_as: str, actions_shown: str = "") -> list[PrintedLine]:
    parts = f"{shown} of {count:,} states, {chosen_as}" if shown < count else "", actions_shown
    text = " and ".join(filter(None, parts))
    return paragraph(f"Shown: {text}. --json has them all.", "faint") if text else []


def _clipped(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def decimals_for(values: Floats) -> int:
    """Four digits of a typical value, so that one outlier does not round the rest away."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return min(max(3 - math.floor(math.log10(np.median(sizes))), 2), 4) if sizes.size else 2


def _letter(world: World, state: int) -> str:
    if not world.layout:
        return ""
    _, row, column = world.layout.places[state]
    return str(world.layout.cells[row][column])


def grid_lines(world: World, ranks: Floats, state: int) -> list[PrintedLine]:
    """The arrows on the map, followed by a blank line. Of several layers, the one that `state` is in."""
    if not (layout := world.layout):
        return []
    layer = layout.places[state][0]
    rows, columns = layout.states[layer].shape
    width = min(page(0).width // columns, 4)
    if not width or rows > TALLEST_GRID:
        return [
            *paragraph(f"The map, {counted(rows, 'row')} by {columns}, is too large to print.", "faint"),
            [],
        ]
    markers = {marker[:2]: marker.letter for marker in layout.markers[layer]} if layout.markers else {}
    lines = paragraph(layout.captions[layer], "muted") if layout.captions else []
    for row, states in enumerate(layout.states[layer].tolist()):
        line: PrintedLine = []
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


def _cell(world: World, state: int, row: list[float], letter: str, width: int) -> PrintedLine:
    if letter in _FILLED and not world.acts[state]:
        return [(_FILLED[letter] * width, CELL_NAMES[letter])]
    lead = min(width - 1, 1)
    if not world.acts[state]:
        return [(" " * lead + letter.ljust(width - lead), _LETTER_INKS.get(letter, "bold"))]
    shown = arrows(world, state, row, max(width - 2, 1)).lower()
    label = (" " if letter == "F" else letter) * lead
    return [(label, "bold"), ((shown or "·").ljust(width - lead), "accent" if shown else "faint")]
