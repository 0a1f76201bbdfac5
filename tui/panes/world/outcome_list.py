"""An MDP as a list, in which each state branches into actions, and those into outcomes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qtui.agents.exact.process import model_of
from qtui.envs.world import Ints, World
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.edges import (
    Edge,
    action_text,
    chance_text,
    edge_style,
    edges_from,
    greedy_in,
    node_name,
    node_run,
    reward_run,
)

_SAMPLED_STATES = 40
_BETWEEN = 12  # the columns of a row that hold marks, branches and gaps
_SHORTEST_NAME = 4


class ListWidths(NamedTuple):
    """The widths of the list's columns."""

    state: int
    action: int
    chance: int
    reward: int

    @property
    def total(self) -> int:
        return sum(self) + self.state + _BETWEEN


@lru_cache(maxsize=2)
def first_rows(world: World) -> Ints:
    """The row at which each state begins, and then the number of rows."""
    possible = (model_of(world).probability > 0) & (world.legal & world.acts[:, None])[:, :, None]
    return np.concatenate([[0], np.maximum(possible.sum(axis=(1, 2)), 1).cumsum()])


@lru_cache(maxsize=64)
def _edges(world: World, state: int) -> list[Edge]:
    return list(edges_from(world, state))


@lru_cache(maxsize=4)
def _widths(world: World, room: int, ascii_only: bool) -> ListWidths:
    measure, count = Canvas(0, 0, ascii_only=ascii_only).measure, world.shape[0]
    states = [*range(0, count, count // _SAMPLED_STATES + 1), count - 1]
    edges = [edge for state in states for edge in _edges(world, state)]
    widths = ListWidths(
        max(measure(node_name(world, state)) for state in states),
        max((measure(action_text(world, edge)) for edge in edges), default=0),
        max((len(chance_text(edge)) for edge in edges), default=0),
        max((measure(reward_run(edge)[0]) for edge in edges), default=0),
    )
    while widths.total > room and max(widths[:2]) > _SHORTEST_NAME:
        longer = "state" if widths.state > widths.action else "action"
        widths = widths._replace(**{longer: getattr(widths, longer) - 1})
    return widths


def draw_outcome_list(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet, name: str) -> str:
    """Returns which states are on show, or nothing if all are."""
    world, starts = context.world, first_rows(context.world)
    total, widths = int(starts[-1]), _widths(world, canvas.width, canvas.ascii_only)
    first = context.view_state.scroll(name, _followed_row(context, side), canvas.height, total)
    canvas = canvas.part(max(canvas.width - widths.total, 0) // 2, max(canvas.height - total, 0) // 2)
    rows = np.arange(first, min(first + canvas.height, total))
    states = (starts.searchsorted(rows, side="right") - 1).tolist()
    best = {state: greedy_in(world, sheet, state) for state in set(states)}
    for y, (row, state) in enumerate(zip(rows.tolist(), states, strict=True)):
        line, index = canvas.part(0, y, height=1), row - int(starts[state])
        line.on_click(act("select", state))
        if index == 0 or y == 0:
            line.part(0, 0, widths.state + 2).write_runs(
                0, 0, [node_run(context, side, state, node_name(world, state))]
            )
        rest = line.part(widths.state + 3, 0)
        if world.acts[state]:
            _draw_outcome(rest, context, side, widths, _edges(world, state), index, best[state], y == 0)
        else:
            rest.write(2, 0, "end", "faint")
    return f"{len(best):,} of {world.shape[0]:,} states" if states and len(rows) < total else ""


def _followed_row(context: DrawContext, side: Side) -> int | None:
    """The row of the latest move, or else the first of the state that is followed."""
    world, move = context.world, side.move
    state = context.following(move.state if move else side.focus)
    if state is None:
        return None
    taken = (at for at, edge in enumerate(_edges(world, state)) if edge_style(edge, (), side).taken)
    return int(first_rows(world)[state]) + next(taken, 0)


def _draw_outcome(
    line: Canvas,
    context: DrawContext,
    side: Side,
    widths: ListWidths,
    edges: list[Edge],
    index: int,
    best: list[int],
    at_top: bool,
) -> None:
    world, edge = context.world, edges[index]
    style = edge_style(edge, best, side)
    opens = index == 0 or edges[index - 1].actions != edge.actions
    closes = index + 1 == len(edges) or edges[index + 1].actions != edge.actions
    last_action = edges[-1].actions == edge.actions
    line.write(0, 0, _branch(index == 0, last_action) if opens else " " if last_action else "│", "faint")
    if opens or at_top:
        name = action_text(world, edge).join(style.brackets)
        line.part(1, 0, widths.action + 2).write_runs(0, 0, [(name, style.name)])
    line.on_click(act("select", edge.state, edge.actions[0]))
    x = line.write(widths.action + 3, 0, _branch(opens, closes) + "─" * (widths.chance + 1), style.line)
    if chance := chance_text(edge):
        line.write(x - len(chance) - 1, 0, f" {chance}", "muted")
    reward, ink = reward_run(edge)
    x = line.write(x + 1, 0, line.spell(reward).rjust(widths.reward), ink)
    x = line.write(x + 1, 0, "▶" if style.best or style.taken else "›", style.line)
    line.write_runs(x + 1, 0, [(node_name(world, edge.target), "agent" if style.taken else "")])


def _branch(first: bool, last: bool) -> str:
    return "─" if first and last else "┬" if first else "╰" if last else "├"
