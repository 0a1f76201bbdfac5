"""What a step did, in terms that suit any kind of step: a sampled move, a planned backup or a script's."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from qtui.agents.explain.explanation import ACT, CHOOSE, CHOOSE_NEXT, OBSERVE, TARGET, Explanation
from qtui.agents.explain.lines import Mark
from qtui.agents.loop.records import NONE, Cursor, Update
from qtui.envs.world import Event, World


class Transition(NamedTuple):
    """One move of the agent."""

    state: int
    action: int
    moved: int  # the action that really happened
    next_state: int
    reward: float
    event: Event
    terminated: bool
    truncated: bool
    observation: tuple[float, ...] = ()  # what a test's move led to, in a binned world


class Effects(NamedTuple):
    """Where the agent is, how it moved, and which cells of the table were touched.

    A cell is a state and an action. A sweep has no agent and no move. A step that writes or reads a
    state's value names every cell of that state's row.
    """

    agent: int | None = None
    move: Transition | None = None
    written: tuple[tuple[int, int], ...] = ()  # by the step's main update
    read: tuple[tuple[int, int], ...] = ()  # to make that update's target
    held: tuple[Mark, ...] = ()  # the other cells that the rule has in hand


class StepEffects(NamedTuple):
    """A step's effects in all, and as they stand part of the way through it."""

    whole: Effects = Effects()
    by_phase: Mapping[str, Effects] = {}  # a phase that is not listed changes nothing

    def after(self, phases: tuple[str, ...] | None) -> Effects:
        """`phases` are those shown so far; None stands for all of them."""
        if phases is None or not self.by_phase:
            return self.whole
        return next((self.by_phase[phase] for phase in phases[::-1] if phase in self.by_phase), Effects())


def row_cells(world: World, state: int) -> tuple[tuple[int, int], ...]:
    return tuple((state, action) for action in range(len(world.actions_in(state))))


def of_whole_rows(world: World, step: StepEffects) -> StepEffects:
    """The effects of a rule that learns V, whose every write is to a whole row."""

    def widened(effects: Effects) -> Effects:
        written = tuple(cell for state, _ in effects.written for cell in row_cells(world, state))
        held = (Mark(*cell, mark.weight) for mark in effects.held for cell in row_cells(world, mark.state))
        return effects._replace(written=written, held=tuple(held))

    return StepEffects(widened(step.whole), {phase: widened(each) for phase, each in step.by_phase.items()})


def sampled_effects(
    world: World, cursor: Cursor, update: Update | None, explanation: Explanation | None
) -> StepEffects:
    """The effects of a step in which an agent moved and then updated one action's value."""
    if not (update and explanation):
        return StepEffects(Effects(cursor.state))
    step, backup = update
    ending = step.terminated, step.truncated
    move = Transition(
        step.state,
        step.choice.action,
        explanation.moved,
        step.next_state,
        step.reward,
        explanation.event,
        *ending,
    )
    read: tuple[tuple[int, int], ...] = ()
    if not (step.terminated or backup.state == NONE):
        if backup.bootstrap_action != NONE:
            read = ((step.next_state, backup.bootstrap_action),)
        elif not math.isnan(backup.bootstrap):
            read = row_cells(world, step.next_state)
    # An episode that has just ended stays on show, though the cursor is at the start of the next.
    agent = step.next_state if any(ending) and not cursor.episode_step else cursor.state
    chosen = ((step.state, step.choice.action),)
    written = () if backup.state == NONE else ((backup.state, backup.action),)
    whole = Effects(agent, move, written, read, explanation.marks)
    return StepEffects(
        whole,
        {
            OBSERVE: Effects(step.state),
            CHOOSE: Effects(step.state, None, chosen),
            ACT: Effects(agent, move, chosen),
            **({} if step.next_choice.action == NONE else {CHOOSE_NEXT: Effects(agent, move, chosen, read)}),
            TARGET: whole,
        },
    )
