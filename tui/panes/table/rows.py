"""The table with a row for each state."""

from functools import lru_cache, partial
from typing import NamedTuple

from qtui.agents.notation import action_symbol
from qtui.envs.world import World
from qtui.tui.drawing.arrows import arrows
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.table.entries import entry
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet

_NARROWEST, _USUAL, _WIDEST = 7, 8, 9  # of a value's column


class Columns(NamedTuple):
    """The widths of the table's columns."""

    state: int
    place: int
    value: int
    actions: int  # how many are on show
    arrow: int

    @property
    def width(self) -> int:
        return self.state + self.place + self.value * self.actions + self.arrow


@lru_cache(maxsize=2)
def wanted_columns(world: World) -> Columns:
    states, actions = world.shape
    samples = range(0, states, max(states // 40, 1))
    place = min(max(len(world.place(state)) for state in (*samples, states - 1)), 14)
    place = 0 if world.layout and len(world.layout.cells) == 1 else place
    names = max(len(action_symbol(action)) for action in world.actions)
    return Columns(
        max(len(str(states - 1)), 2) + 1, place and place + 1, _USUAL, actions, min(max(names, 2), 5) + 1
    )


def _fitting(world: World, width: int) -> Columns:
    """The place gives way before the digits do, unless it is the state's only name or the pane is wide."""
    columns = wanted_columns(world)
    if columns.width > width:
        columns = columns._replace(arrow=3)
    tight = columns._replace(value=_NARROWEST).width
    if (
        columns.width > width
        and columns.place > 3 + bool(world.state_names)
        and (tight > width or not (world.state_names or width > 40))
    ):
        columns = columns._replace(place=0)
    room = width - columns.state - columns.place - columns.arrow
    value = max(_NARROWEST, min(room // columns.actions, _WIDEST))
    columns = columns._replace(value=value, actions=max(1, min(columns.actions, room // value)))
    return columns._replace(place=columns.place + (columns.width < width))


def draw_rows(canvas: Canvas, context: DrawContext, sheet: Sheet) -> None:
    world, side = context.world, context.sides[0]
    columns, (total, width) = _fitting(world, canvas.width), world.shape
    canvas = canvas.part((canvas.width - columns.width) // 2, 0, columns.width)
    followed = context.following(side.focus)
    first = context.view_state.scroll(
        "actions", None if followed is None else context.cell[1], columns.actions, width
    )
    actions = range(first, first + columns.actions)
    states = _states(context, followed, canvas.height - 1)
    gap = 2 if canvas.height > 2 * total else 1
    canvas = canvas.part(0, max(canvas.height - 1 - gap * len(states), 0) // 2)

    x = canvas.write(
        0,
        0,
        "s".rjust(columns.state)
        + (" cell" if world.layout and columns.place > 3 else "").ljust(columns.place),
        "muted",
    )
    for action in actions:
        name = canvas.spell(action_symbol(world.actions[action]))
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
            cache_key = None if state in lit else (world, state, columns, actions, sheet.cache_key(state))
            draw = partial(
                _draw_row, context=context, sheet=sheet, columns=columns, actions=actions, state=state
            )
            context.view_state.draw_cache.draw(line, cache_key, draw)


def _states(context: DrawContext, followed: int | None, room: int) -> list[int | None]:
    """The rows on show. The row bootstrapped from is pinned to an edge if it lies beyond one."""
    total, side = context.world.shape[0], context.sides[0]
    first = context.view_state.scroll("states", followed, room, total)
    states: list[int | None] = list(range(first, min(first + room, total)))
    source = next((state for state, _ in side.effects.read), None)
    if context.selected is None and source is not None and source not in states and room >= 5:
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
    world, side = context.world, context.sides[0]
    label = str(state).rjust(columns.state - 1) + f" {world.place(state)}"[
        : columns.place if columns.place > 1 else 0
    ].ljust(columns.place)
    line.write(0, 0, "▶" if state == side.focus and not side.quiet else "", "updated")
    here = state == side.agent and not context.scene.blurred
    x = line.write(1, 0, label, "selected" if state == context.selected else "agent" if here else "muted")
    # The action under the pointer, if there is one.
    line.on_click(lambda at, _: act("select", state, *actions[(at - x) // columns.value :][: at >= x]))
    if not world.acts[state]:
        line.write(x + 3, 0, _why_empty(world, state), "faint")
        return
    for index, action in enumerate(actions):
        if world.legal[state, action]:
            line.write(x + index * columns.value, 0, *entry(context, sheet, state, action, columns.value))
    if own := world.own_actions.get(state):
        names = ", ".join(action.name for action in own)
        after = x + max(len(own) - actions.start, 0) * columns.value + 1
        line.part(0, 0, columns.width - columns.arrow).write_runs(after, 0, [(f"({names})", "muted")])
    wrong = sheet.wrong is not None and sheet.wrong[state]
    arrow = arrows(world, state, sheet.ranks[state].tolist(), columns.arrow - 1 - wrong) + (
        "✗" if wrong else ""
    )
    line.write(columns.width - columns.arrow + 1, 0, arrow, "bad bold" if wrong else "bold")


def _why_empty(world: World, state: int) -> str:
    if not world.layout:
        return "no moves"
    _, row, column = world.layout.places[state]
    return {"G": "goal", "H": "hole", "#": "wall", "C": "cliff"}.get(
        world.layout.cells[row][column], "no moves"
    )
