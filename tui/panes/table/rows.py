"""The table with a row for each state."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from qtui.agents.notation import action_symbol
from qtui.envs.world import Ints, World
from qtui.tui.drawing.arrows import shown_actions, spelled
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.table.entries import entry
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.geometry import place_of
from qtui.tui.panes.world.terrain import terrain_at

_NARROWEST, _USUAL, _WIDEST = 7, 8, 9  # of a value's column


class Columns(NamedTuple):
    """The widths of the table's columns."""

    state: int
    place: int
    value: int
    actions: int  # how many are on show
    arrow: int
    v: int = 0  # how many columns of V come before the actions: 1 for a planner

    @property
    def width(self) -> int:
        return self.state + self.place + self.value * (self.v + self.actions) + self.arrow


@lru_cache(maxsize=2)
def wanted_columns(world: World, with_v: bool = False) -> Columns:
    states, actions = world.shape
    samples = range(0, states, max(states // 40, 1))
    place = min(max(len(world.place(state)) for state in (*samples, states - 1)), 14)
    place = 0 if world.layout and len(world.layout.cells) == 1 else place
    names = max(len(action_symbol(action)) for action in world.actions)
    return Columns(
        max(len(str(states - 1)), 2) + 1,
        place and place + 1,
        _USUAL,
        actions,
        min(max(names, 2), 5) + 1,
        int(with_v),
    )


@lru_cache(maxsize=2)
def first_states(world: World) -> Ints:
    """The first state of each row. States next to each other that are alike in having no moves share one."""
    kinds = np.zeros(world.shape[0], int)
    if layout := world.layout:
        letters = np.array(layout.cells).view(np.uint32).reshape(len(layout.cells), -1)
        kinds = letters[layout.places[:, 1], layout.places[:, 2]].astype(int)
    kinds = np.where(world.acts, -1, kinds)
    return np.flatnonzero(world.acts | (np.diff(kinds, prepend=-1) != 0))


def _row_of(world: World, state: int) -> int:
    return int(np.searchsorted(first_states(world), state, side="right")) - 1


def _fitting(world: World, width: int, with_v: bool) -> Columns:
    """The place gives way before the digits do, unless it is the state's only name or the pane is wide."""
    columns = wanted_columns(world, with_v)
    if columns.width > width:
        columns = columns._replace(arrow=3)
    tight = columns._replace(value=_NARROWEST).width
    if world.state_names and tight > width >= tight - columns.state + 1:  # a name says more than a number
        columns, tight = columns._replace(state=1), tight - columns.state + 1
    if (
        columns.width > width
        and columns.place > 3 + bool(world.state_names)
        and (tight > width or not (world.state_names or width > 40))
    ):
        columns = columns._replace(place=0)
    if 0 < columns._replace(value=_NARROWEST).width - width < columns.arrow:
        columns = columns._replace(arrow=1)  # a blank: the arrows give way before an action does
    room = width - columns.state - columns.place - columns.arrow
    count = columns.v + columns.actions
    value = max(_NARROWEST, min(room // count, _USUAL), min((room - 1) // count, _WIDEST))
    columns = columns._replace(value=value, actions=max(1, min(columns.actions, room // value - columns.v)))
    if columns.width == width and columns.arrow == 1:
        columns = columns._replace(arrow=0)  # the blank is of more use after the state's number
    return columns._replace(place=columns.place + (columns.width < width))


def draw_rows(canvas: Canvas, context: DrawContext, sheet: Sheet) -> None:
    world, side = context.world, context.sides[sheet.run]
    columns = _fitting(world, canvas.width, bool(side.frame.sweeps) and sheet.v is not None)
    total, width = len(first_states(world)), world.shape[1]
    canvas = canvas.part((canvas.width - columns.width) // 2, 0, columns.width)
    followed = context.following(side.focus)
    first = context.view_state.scroll(
        f"actions {sheet.run}", None if followed is None else context.cell[1], columns.actions, width
    )
    actions = range(first, first + columns.actions)
    states = _states(context, sheet, followed, canvas.height - 1)
    gap = 2 if canvas.height > 2 * total else 1
    canvas = canvas.part(0, max(canvas.height - 1 - gap * len(states), 0) // 2)

    x = canvas.write(
        0,
        0,
        ("s" if columns.state > 1 else "").rjust(columns.state)
        + (" cell" if world.layout and columns.place > 3 else "").ljust(columns.place),
        "muted",
    )
    for name in ["V"] * columns.v + [
        canvas.spell(action_symbol(world.actions[action])) for action in actions
    ]:
        name = name if len(name) < columns.value else name.split()[0][: columns.value - 1]
        x = canvas.write(x, 0, name.center(5).rjust(columns.value - 1).ljust(columns.value), "bold")
    if columns.actions < width:
        canvas.write_right(0, ("‹" if first else " ") + ("›" if actions.stop < width else " "), "accent")
    lit = {
        side.focus,
        side.agent,
        context.selected,
        *(state for state, _ in (*side.written, *side.read, *side.held)),
    }
    for row, state in enumerate(states):
        line = canvas.part(0, gap * (row + 1), height=1)
        if state is None:
            line.write(columns.state - canvas.measure("…"), 0, "…", "faint")
        else:
            cache_key = (
                None
                if state in lit or not world.acts[state]
                else (world, state, columns, actions, sheet.cache_key(state))
            )
            draw = partial(
                _draw_row, context=context, sheet=sheet, columns=columns, actions=actions, state=state
            )
            context.view_state.draw_cache.draw(line, cache_key, draw)


def _states(context: DrawContext, sheet: Sheet, followed: int | None, room: int) -> list[int | None]:
    """The rows on show. The row bootstrapped from is pinned to an edge if it lies beyond one."""
    world, side, firsts = context.world, context.sides[sheet.run], first_states(context.world)
    row = None if followed is None else _row_of(world, followed)
    top = context.view_state.scroll(f"states {sheet.run}", row, room, len(firsts))
    states: list[int | None] = list(firsts[top : top + room].tolist())
    first = firsts[top]
    source = next((state for state, _ in side.effects.read), None)
    if (
        context.selected is None
        and source is not None
        and source not in states
        and world.acts[source]
        and room >= 5
    ):
        kept = (
            states[2:]
            if followed in states[-2:] or (source < first and followed not in states[:2])
            else states[:-2]
        )
        states = [source, None, *kept] if source < first else [*kept, None, source]
    return states


def _draw_row(
    line: Canvas, context: DrawContext, sheet: Sheet, columns: Columns, actions: range, state: int
) -> None:
    world, side = context.world, context.sides[sheet.run]
    firsts, row = first_states(world), 0 if world.acts[state] else _row_of(world, state)
    last = (
        state if world.acts[state] else int(firsts[row + 1] if row + 1 < len(firsts) else world.shape[0]) - 1
    )
    place = f" {world.place(state)}"[: columns.place] if columns.place > 1 and last == state else ""
    number = str(state).rjust(columns.state - 1) if columns.state > 1 else ""
    label = number + (place if last == state else f"{'' if number else state}–{last}").ljust(columns.place)
    line.write(0, 0, "▶" if state <= side.focus <= last and not side.quiet else "", "updated")
    here = side.agent in range(state, last + 1) and not context.scene.blurred
    line.write(
        1,
        0,
        label,
        "selected" if context.selected in range(state, last + 1) else "agent" if here else "muted",
    )
    x = columns.state + columns.place + columns.v * columns.value
    # The action under the pointer, if there is one.
    line.on_click(lambda at, _: act("select", state, *actions[(at - x) // columns.value :][: at >= x]))
    if not world.acts[state]:
        line.write(
            max(columns.state + columns.place + 2, len(label) + 2), 0, _why_empty(world, state), "faint"
        )
        return
    if columns.v:
        text, ink = entry(context, sheet, state, None, columns.value)
        line.write(x - columns.value, 0, text, f"bold {ink}")
    best = shown_actions(world, state, sheet.ranks[state].tolist())
    for index, action in enumerate(actions):
        if world.legal[state, action]:
            text, ink = entry(context, sheet, state, action, columns.value)
            line.write(x + index * columns.value, 0, text, f"bold {ink}" if action in best else ink)
    if own := world.own_actions.get(state):
        names = ", ".join(action.name for action in own)
        after = x + max(len(own) - actions.start, 0) * columns.value + 1
        line.part(0, 0, columns.width - columns.arrow).write_runs(after, 0, [(f"({names})", "muted")])
    if columns.arrow < 2:
        return
    wrong = sheet.wrong is not None and sheet.wrong[state]
    arrow = spelled([world.actions_in(state)[action] for action in best], columns.arrow - 1 - wrong) + (
        "✗" if wrong else ""
    )
    line.write(
        columns.width - columns.arrow + 1,
        0,
        arrow,
        "bad bold" if wrong else "good bold" if sheet.has_flipped(state) else "bold",
    )


def _why_empty(world: World, state: int) -> str:
    if not world.layout:
        return "no moves"
    ground = terrain_at(world, world.layout, *place_of(world.layout, state), state).ground
    return "no moves" if ground == "floor" else ground
