"""Finding a Q-table among cells, as qtui, NumPy, pandas and spreadsheets lay it out."""

from collections.abc import Sequence
from itertools import dropwhile

import numpy as np

from qtui.agents.notation import counted, state_name
from qtui.agents.saving.cells import TextRow, is_number, numbers_in, rows_in
from qtui.agents.saving.table_labels import (
    action_spellings,
    actions_named,
    numbered,
    states_named,
    unknown_state,
    word,
)
from qtui.envs.errors import InputError
from qtui.envs.options import brief
from qtui.envs.world import Floats, World

STATE, PLACE, ACTION, VALUE = "state", "place", "action", "value"
_LABELS = STATE, PLACE, "row", "column", "col", "x", "y"
_SPARE_COLUMNS, _TITLE_ROWS = 20, 50


def table_in(text: str, world: World) -> Floats:
    """One row a state, with NaN for a cell that is empty or left out."""
    width, lines = world.shape[1], rows_in(text)
    for index, row in enumerate(lines[:_TITLE_ROWS]):
        if {STATE, ACTION} <= set(words := [word(cell) for cell in row.cells]) and {VALUE, "q"} & set(words):
            return _from_pairs(words, _padded(lines[index + 1 :], len(words)), world)
    header, rows = _split_header(lines, world)
    if not rows:
        raise InputError(f"it has no rows of {width} numbers, one for each action of {world.title}.")
    length = max(len(row.cells) for row in rows)
    if length > max(2 * width + _SPARE_COLUMNS, len(header.cells) if header else 0):
        raise _wrong_width(length, rows, world)
    if len(rows) > world.shape[0] or _is_transposed(length, rows, world):
        _check_height(rows, world)
    rows = _padded(rows, length)
    used = [column for column in range(length) if any(row.cells[column] for row in rows)]
    headings, columns = _by_name(header, rows, used, world) if header else _by_position(rows, used, world)
    states = _states(rows, headings, world)
    values = _numbers(rows, list(columns.values()))
    q = np.full(world.shape, np.nan)
    where = {name: index for index, name in enumerate(columns)}
    for state, row_values in zip(states, values, strict=True):
        for action, own in enumerate(world.actions_in(state)):
            if (column := where.get(own.name, where.get(world.actions[action].name))) is not None:
                q[state, action] = row_values[column]
    return q


def _padded(rows: Sequence[TextRow], length: int) -> list[TextRow]:
    return [TextRow(line, cells + [""] * (length - len(cells))) for line, cells in rows]


def _numbers(rows: Sequence[TextRow], columns: Sequence[int]) -> Floats:
    return np.array(
        numbers_in([TextRow(line, [cells[column] for column in columns]) for line, cells in rows])
    )


def _from_pairs(headings: list[str], rows: list[TextRow], world: World) -> Floats:
    """From a row for each state and action."""
    rows = [row for row in rows if not row.is_comment]
    if not rows:
        raise InputError("it has no rows below its header.")
    labels = {column: heading for column, heading in enumerate(headings) if heading in (STATE, PLACE)}
    values = _numbers(rows, [headings.index(VALUE if VALUE in headings else "q")])[:, 0]
    by_state: dict[int, list[int]] = {}
    for index, state in enumerate(_labelled(rows, labels, world)):
        by_state.setdefault(state, []).append(index)
    q, column = np.full(world.shape, np.nan), headings.index(ACTION)
    for state, indices in by_state.items():
        actions = actions_named([rows[index].cells[column] for index in indices], world, state)
        if len(set(actions)) < len(actions):
            again = next(index for count, index in enumerate(indices) if actions[count] in actions[:count])
            raise InputError(f"line {rows[again].line} repeats a state and action.")
        q[state, actions] = values[indices]
    return q


def _split_header(rows: list[TextRow], world: World) -> tuple[TextRow | None, list[TextRow]]:
    """The row that names the actions, if any, and those of the states. Titles and comments are dropped."""
    states, width = world.shape
    first = next((i for i, row in enumerate(rows) if _is_data(row, world)), len(rows))
    named = next(
        (i for i in reversed(range(min(first + 1, len(rows), _TITLE_ROWS))) if _names(rows[i], world)), None
    )
    if named is not None:
        data = [row for row in rows[named + 1 :] if not row.is_comment]
        return _unmarked(rows[named]), list(dropwhile(lambda row: not any(map(is_number, row.cells)), data))
    data = [row for row in rows[first:] if not row.is_comment]
    if not data:
        return None, []
    # pandas numbers the columns that have no names, and a row of values may count from 0 by chance.
    top = data[0].filled
    stands_out = len(data) == states + 1 or len(top) < len(data[-1].filled) or not is_number(top[0])
    if stands_out and len(data) > 1 and (header := _renamed(data[0], world)):
        return header, data[1:]
    for row in map(_unmarked, reversed(rows[max(first - 2, 0) : first])):
        if header := _renamed(row, world):
            return header, data
        words = row.filled[-width:]
        if width <= len(row.filled) <= len(top) + 1 and not any(map(is_number, words)) and width > 1:
            raise InputError(
                f"line {row.line} heads the columns {', '.join(map(brief, words[:6]))}, "
                f"which are not the actions of "
                f"{world.title}. Name them {', '.join(action.name for action in world.actions)}, in any "
                "order, or delete the line if that is their order."
            )
    return None, data


def _unmarked(row: TextRow) -> TextRow:
    """np.savetxt's mark is no column."""
    return TextRow(row.line, row.cells[1:]) if row.cells[0] == "#" else row


def _renamed(row: TextRow, world: World) -> TextRow | None:
    """A header whose last cells number the actions, with their names instead."""
    width = world.shape[1]
    columns = [column for column, cell in enumerate(row.cells) if cell][-width:]
    actions = numbered([row.cells[column].lstrip("# ") for column in columns], width) or []
    if sorted(actions) != list(range(width)):
        return None
    names = {column: world.actions[action].name for column, action in zip(columns, actions, strict=True)}
    return TextRow(row.line, [names.get(column, cell) for column, cell in enumerate(row.cells)])


def _is_data(row: TextRow, world: World) -> bool:
    """Whether a row holds a state's values, with at most two labels."""
    numbers = sum(map(is_number, row.filled))
    return numbers >= max(min(world.shape[1], 2), len(row.filled) - 2) and not row.is_comment


def _names(header: TextRow, world: World) -> dict[str, int]:
    """The column of each action that this row names. Initials and compass points count if all are there."""
    columns = {word(cell): column for column, cell in enumerate(header.cells) if cell and not is_number(cell)}
    names = [action.name for action in world.actions]
    own = {action.name for actions in world.own_actions.values() for action in actions}
    found = {name: columns[word(name)] for name in (*names, *sorted(own)) if word(name) in columns}
    for words in action_spellings(world.actions):
        if columns.keys() >= set(words):
            return {name: columns[each] for name, each in zip(names, words, strict=True)} | found
    return found if 2 * len(found) >= len(names) else {}


def _by_name(
    header: TextRow, rows: list[TextRow], used: list[int], world: World
) -> tuple[dict[int, str], dict[str, int]]:
    """The heading of each column that may label the states, and the column of each action."""
    names = _names(header, world)
    if len(world.own_actions) < world.acts.sum():
        for missing in (action.name for action in world.actions if action.name not in names):
            expected = ", ".join(action.name for action in world.actions)
            raise InputError(f"line {header.line} names no column {missing!r}. The actions are {expected}.")
    words = [word(cell) for cell in header.cells]
    for twice in (column for column in names.values() if words.count(words[column]) > 1):
        raise InputError(f"line {header.line} has two columns named {brief(header.cells[twice])}.")
    # R, and pandas when it prints, leave the first column without a name.
    shift = max(used[-1] + 1 - len(header.cells), 0)
    if shift > 1 or (shift and not _names_states(rows, 0, world)):
        line = next(row.line for row in rows if row.cells[used[-1]])
        raise InputError(f"line {line} has more cells than the header. Write decimals with a point: 0.5.")
    columns = {name: column + shift for name, column in names.items()}
    if max(columns.values()) >= len(rows[0].cells):
        raise _wrong_width(len(used), rows, world)
    words = [""] * shift + words
    others = [column for column in used if column not in columns.values()]
    first = min(columns.values())
    labels = [at for at in others if at < first or words[at] in _LABELS or _names_states(rows, at, world)]
    return {at: words[at] for at in labels}, columns


def _by_position(rows: list[TextRow], used: list[int], world: World) -> tuple[dict[int, str], dict[str, int]]:
    width = world.shape[1]
    numeric = [column for column in used if any(is_number(row.cells[column]) for row in rows)]
    # In a tiny table, values may count from 0 by chance.
    while numeric and (len(numeric) > width or len(rows) > 3) and _names_states(rows, numeric[0], world):
        numeric.pop(0)
    if len(numeric) != width:
        raise _wrong_width(len(numeric), rows, world)
    labels = {
        at: "" for at in used if at < numeric[0] or (at not in numeric and _names_states(rows, at, world))
    }
    return labels, {action.name: column for action, column in zip(world.actions, numeric, strict=True)}


def _names_states(rows: Sequence[TextRow], column: int, world: World) -> bool:
    states = states_named([row.cells[column] for row in rows], world)
    return None not in states and len(set(states)) == len(rows)


def _states(rows: list[TextRow], headings: dict[int, str], world: World) -> list[int]:
    """The state of each row."""
    by_heading = {heading: column for column, heading in headings.items()}
    if {"x", "y"} <= by_heading.keys() and STATE not in by_heading:
        raise InputError("x and y could count in several ways. Head them row and column, from the top left.")
    across = by_heading.get("column", by_heading.get("col"))
    unnamed = [at for at, heading in headings.items() if not heading and not _names_states(rows, at, world)]
    parts = (by_heading["row"], across) if "row" in by_heading and across is not None else unnamed
    if len(parts) == 2 and world.layout:
        rows = [TextRow(line, [*cells, f"({cells[parts[0]]},{cells[parts[1]]})"]) for line, cells in rows]
        headings = {at: text for at, text in headings.items() if at not in parts} | {-1: PLACE}
    labels = {at: heading for at, heading in headings.items() if _is_label(rows, at, heading, world)}
    if not labels:
        _check_height(rows, world)
        return list(range(len(rows)))
    states, lines = _labelled(rows, labels, world), dict[int, int]()
    for row, state in zip(rows, states, strict=True):
        if lines.setdefault(state, row.line) != row.line:
            raise InputError(
                f"lines {lines[state]} and {row.line} both have state {state_name(world, state)}."
            )
    for state in np.flatnonzero(world.acts).tolist():
        if state not in lines:
            raise InputError(
                f"it has no row for state {state_name(world, state)}. Add one, with zeros if need be."
            )
    return states


def _is_label(rows: Sequence[TextRow], column: int, heading: str, world: World) -> bool:
    """Not a note, such as the best action, nor a count of the lines."""
    cells = [row.cells[column] for row in rows]
    if heading in (STATE, PLACE):
        return True
    if not world.state_names and numbered(cells, len(rows)) == list(range(len(rows))):
        return False
    states = states_named(cells, world)
    if heading and all(map(is_number, cells)):  # such as a count of visits
        return None not in states and len(set(states)) == len(rows)
    return states != list(range(len(rows))) and 2 * len(set(cells)) > len(rows)


def _labelled(rows: Sequence[TextRow], headings: dict[int, str], world: World) -> list[int]:
    """The state of each row, on which all these columns must agree."""
    states: list[int] = []
    for column, heading in headings.items():
        labels = [row.cells[column] for row in rows]
        found = states_named(labels, world, numbers_first=heading == STATE and PLACE in headings.values())
        for index, (row, state) in enumerate(zip(rows, found, strict=True)):
            if state is None:
                raise InputError(f"line {row.line} has {unknown_state(labels[index], world)}")
            if states and state != states[index] and not _same_name(state, states[index], world):
                raise InputError(
                    f"line {row.line} has {brief(labels[index])} beside state "
                    f"{state_name(world, states[index])}. Is it the table of another world?"
                )
        states = states or [state for state in found if state is not None]
    return states


def _same_name(state: int, other: int, world: World) -> bool:
    return bool(world.state_names) and world.place(state) == world.place(other)


def _check_height(rows: Sequence[TextRow], world: World) -> None:
    if len(rows) != world.shape[0]:
        raise InputError(
            f"it has {counted(len(rows), 'row')} of values (lines {rows[0].line} to {rows[-1].line}), and "
            f"{world.title} has {counted(world.shape[0], 'state')}. "
            + _mend(max(len(row.cells) for row in rows), rows, world, "row")
        )


def _wrong_width(columns: int, rows: Sequence[TextRow], world: World) -> InputError:
    return InputError(
        f"it has {counted(columns, 'column')} of values, and {world.title} has "
        f"{counted(world.shape[1], 'action')}. {_mend(columns, rows, world, 'column')}"
    )


def _mend(columns: int, rows: Sequence[TextRow], world: World, noun: str) -> str:
    return "Transpose it." if _is_transposed(columns, rows, world) else f"It needs one {noun} for each."


def _is_transposed(columns: int, rows: Sequence[TextRow], world: World) -> bool:
    return len(rows) - world.shape[1] in (0, 1) and columns - world.shape[0] in (0, 1)
