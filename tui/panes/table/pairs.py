"""The table with a row for each state and action, for a world whose states have different actions."""

from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from qtui.envs.world import Ints, World
from qtui.tui.drawing.arrows import shown_actions
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.table.entries import entry
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet

_LONGEST_NAME, _VALUE, _V = 14, 9, 8
_MARGINS = 6  # for the marks at each end, and the gaps


@lru_cache(maxsize=2)
def _pairs(world: World) -> Ints:
    """The state and action of each row."""
    return np.argwhere(world.legal & world.acts[:, None])


@lru_cache(maxsize=2)
def _name_widths(world: World) -> tuple[int, int]:
    actions = {
        action.name
        for own in (world.actions_in(s) for s in np.flatnonzero(world.acts).tolist())
        for action in own
    }
    states = world.state_names or [str(world.shape[0])]
    state, action = (
        min(max(map(cell_len, names)), _LONGEST_NAME) for names in ([*states, "state"], [*actions, "action"])
    )
    return state, action


def lists_pairs(world: World) -> bool:
    return bool(world.own_actions) and not world.layout


def pairs_size(world: World, with_v: bool = False) -> tuple[int, int]:
    return sum(_name_widths(world)) + _VALUE + _V * with_v + _MARGINS, len(_pairs(world)) + 1


def draw_pairs(canvas: Canvas, context: DrawContext, sheet: Sheet) -> None:
    world, side, pairs = context.world, context.sides[sheet.run], _pairs(context.world)
    with_v = bool(side.frame.sweeps) and sheet.v is not None
    width, height = pairs_size(world, with_v)
    canvas = canvas.part(max(canvas.width - width, 0) // 2, max(canvas.height - height, 0) // 2, width)
    state_width = _name_widths(world)[0] - (width - canvas.width) // 2
    value_at = canvas.width - _VALUE - 2
    action_at = state_width + 3 + _V * with_v
    towards = None
    if context.following(side.focus) is not None:
        state, action = context.cell
        towards = int(pairs[:, 0].searchsorted(state)) + action
    first = context.view_state.scroll("pairs", towards, canvas.height - 1, len(pairs))
    canvas.write(1, 0, "state", "muted")
    canvas.write(action_at, 0, "action", "muted")
    if with_v:
        canvas.write(action_at - 5, 0, "V", "muted")
        canvas.write(value_at + _VALUE - 4, 0, "Q", "muted")
    for y, (state, action) in enumerate(pairs[first : first + canvas.height - 1].tolist(), 1):
        line = canvas.part(0, y, height=1)
        line.on_click(act("select", state, action))
        if action == 0 or y == 1:
            here = state == side.agent and not context.scene.blurred
            ink = "selected" if state == context.selected else "agent" if here else "bold"
            line.write(0, 0, "▶" if state == side.focus and not side.quiet else "", "updated")
            line.part(1, 0, state_width).write_runs(0, 0, [(world.place(state) or str(state), ink)])
            if with_v:
                line.write(action_at - _V - 1, 0, *entry(context, sheet, state, None, _V))
        best = action in shown_actions(world, state, sheet.ranks[state].tolist())
        name = world.actions_in(state)[action].name
        line.part(action_at, 0, value_at - action_at - 1).write_runs(0, 0, [(name, "key" if best else "")])
        end = line.write(value_at, 0, *entry(context, sheet, state, action, _VALUE))
        if best:
            wrong = sheet.wrong is not None and sheet.wrong[state]
            line.write(
                end + 1,
                0,
                *(
                    ("✗", "bad bold")
                    if wrong
                    else ("*", "good bold")
                    if sheet.has_flipped(state)
                    else ("◀", "accent")
                ),
            )
