"""The outcomes of a world's actions as edges: their labels, and how a step lights them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from qtui.agents.exact.process import model_of
from qtui.envs.world import World
from qtui.tui.drawing.arrows import shown_actions
from qtui.tui.drawing.canvas import TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.views import Sheet

_AGENT = "o"


class Edge(NamedTuple):
    """One outcome. Actions that have the same outcome may share an edge."""

    state: int
    actions: tuple[int, ...]
    target: int
    chance: float
    reward: float
    spread: float
    ends_early: bool  # the episode ends, though `target` has actions


class EdgeStyle(NamedTuple):
    """How an edge is drawn at one moment."""

    line: str  # inks
    name: str
    best: bool  # its action is greedy
    taken: bool  # the agent has just gone along it
    brackets: str  # around its label, as in the table


def edges_from(world: World, state: int) -> Iterator[Edge]:
    model = model_of(world)
    for action in range(len(world.actions_in(state)) if world.acts[state] else 0):
        for outcome in np.flatnonzero(model.probability[state, action]).tolist():
            at = state, action, outcome
            target = int(model.next_state[at])
            chance, reward, spread = (
                float(each[at]) for each in (model.probability, model.reward, model.spread)
            )
            yield Edge(
                state, (action,), target, chance, reward, spread, bool(model.ends[at] and world.acts[target])
            )


def node_name(world: World, state: int) -> str:
    return world.place(state) or str(state)


def action_text(world: World, edge: Edge) -> str:
    names = [world.actions_in(edge.state)[action].name for action in edge.actions]
    return ", ".join(names) if len(names) <= 2 else f"{names[0]} … {names[-1]}"


def chance_text(edge: Edge) -> str:
    """Empty for a certain outcome."""
    return "" if edge.chance == 1 else f"{100 * edge.chance:.{3 if edge.chance < 0.999 else 6}g}%"


def reward_run(edge: Edge) -> TextRun:
    text = f"{edge.reward:+.5g}" if edge.reward else "0"
    text += (f"±{edge.spread:.3g}" if edge.spread else "") + (" end" if edge.ends_early else "")
    return text, "good" if edge.reward > 0 else "bad" if edge.reward < 0 else "muted"


def label_runs(world: World, edge: Edge, ink: str = "") -> list[TextRun]:
    """An edge's action, in `ink`, and then its probability and its reward."""
    chance = chance_text(edge)
    return [(f"{action_text(world, edge)} ", ink), (chance and f"{chance} ", "muted"), reward_run(edge)]


def edge_style(edge: Edge, best: Sequence[int], side: Side) -> EdgeStyle:
    """`best` are the greedy actions of the edge's state."""
    cells, move = {(edge.state, action) for action in edge.actions}, side.move
    taken = bool(
        move
        and (move.state, move.action) in cells
        and move.next_state == edge.target
        and (edge.spread or move.reward == edge.reward)
    )
    greedy = any(action in best for action in edge.actions)
    marks = set(map(side.mark_of, cells))
    summed = side.frame.sweeps and "updated" in marks  # a planner goes along all of an action's edges
    line = "updated" if taken or summed else "accent" if greedy else "faint"
    if "updated" in marks:
        return EdgeStyle(line, "updated", greedy, taken, "[]")
    if "source" in marks:
        return EdgeStyle(line, "source", greedy, taken, "()")
    return EdgeStyle(line, "key" if greedy else "", greedy, taken, "  ")


def greedy_in(world: World, sheet: Sheet, state: int) -> list[int]:
    return shown_actions(world, state, sheet.ranks[state].tolist())


def node_run(context: DrawContext, side: Side, state: int, name: str) -> TextRun:
    """A state's name, after the agent's mark or a gap for it."""
    here = state == side.agent
    ink = "chosen" if state == context.selected else "agent" if here else "bold"
    if side.frame.sweeps and ink == "bold":
        ink = "updated" if side.written and state == side.focus else side.mark_of_state(state) or ink
    return f"{_AGENT if here else ' '} {name}", ink
