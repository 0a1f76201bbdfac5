"""An update in words and real numbers, phase by phase."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from qtui.agents.explain.lines import ROOM, Line, Mark, UpdateContext, fitted, line
from qtui.agents.loop.draws import Bits, draw
from qtui.agents.loop.exploration import noise_on, ucb_bonus
from qtui.agents.loop.records import Choice, Experience, Reason
from qtui.agents.loop.rows import highest
from qtui.agents.loop.steps import next_choice_bits
from qtui.agents.notation import number, state_name, symbol
from qtui.agents.settings import Settings
from qtui.envs.world import Event, World

OBSERVE, CHOOSE, ACT, CHOOSE_NEXT, TARGET, UPDATE = "observe", "choose", "act", "choose'", "target", "update"

_EVENTS = {Event.GOAL: "reached the goal", Event.HOLE: "fell in", Event.CLIFF: "fell off the cliff"}
_ADDED = {"noise": "noise", "ucb": "bonus"}  # what a way of exploring adds to the values
_REASONS = {
    Reason.GREEDY: "greedy",
    Reason.EXPLORED: "explored",
    Reason.BY_HAND: "by hand",
    Reason.UNKNOWN: "",
    Reason.POLICY: "by the policy",
}


class Explanation(NamedTuple):
    """One update as lines of text, with what happened in the world and the cells to mark."""

    lines: tuple[Line, ...]  # a phase each, up to UPDATE; those after it belong to that phase
    event: Event
    moved: int  # the action that really happened
    marks: tuple[Mark, ...] = ()
    settings: Settings | None = None  # those of the step, which the user may have changed since

    @property
    def phases(self) -> list[str]:
        labels = [line.label for line in self.lines]
        return labels[: labels.index(UPDATE) + 1]

    def __str__(self) -> str:
        return "\n".join(f"{line.label:<9}{line.text}  {line.note}".rstrip() for line in self.lines)


def explain_step(
    context: UpdateContext, update_lines: Iterable[Line], marks: Iterable[Mark], *, chooses_first: bool
) -> Explanation:
    world, experience = context.world, context.experience
    event, moved = what_happened(world, experience.state, experience.choice.action, experience.outcome)
    bits = draw(context.hyper.choice_key, experience.step)
    lines = [
        observe_line(world, experience),
        _choice_line(context, CHOOSE, "a", experience.state, experience.choice, bits),
        act_line(world, experience, event, moved),
    ]
    if chooses_first and not experience.terminated:
        bits = next_choice_bits(context.hyper, experience.step, experience.truncated)
        lines.append(
            _choice_line(context, CHOOSE_NEXT, "a'", experience.next_state, experience.next_choice, bits)
        )
    lines += update_lines
    if world.change and world.change.step == experience.step:
        lines.append(line("world", "the walls have just changed", note="the agent is not told"))
    return Explanation(tuple(lines), event, moved, tuple(marks), context.settings)


def what_happened(world: World, state: int, action: int, outcome: int) -> tuple[Event, int]:
    if world.model is None:
        return Event.NOTHING, action
    where = state, action, outcome
    return Event(world.model.event[where]), int(world.model.moved[where])


def observe_line(world: World, experience: Experience) -> Line:
    return line(OBSERVE, f"s = {state_name(world, experience.state)}")


def act_line(world: World, experience: Experience, event: Event, moved: int) -> Line:
    notes = [
        f"slipped {symbol(world, experience.state, moved)}" if moved != experience.choice.action else "",
        _EVENTS.get(event, "the end" if experience.terminated else ""),
        "time limit, so it still bootstraps" if experience.truncated else "",
    ]
    result = f"s' = {state_name(world, experience.next_state)}, r = {number(experience.reward)}"
    return line(ACT, result, note="; ".join(filter(None, notes)))


def _choice_line(
    context: UpdateContext, label: str, name: str, state: int, choice: Choice, bits: Bits
) -> Line:
    text = f"{name} = {symbol(context.world, state, choice.action)} {_REASONS[Reason(choice.reason)]}"
    if not math.isnan(choice.probability):
        text += f" (p = {number(choice.probability)})"
    note = _why(choice, _was_best(context, state, choice.action))
    what = _ADDED.get(context.settings.exploration)
    if what and math.isnan(choice.probability) and choice.reason != Reason.BY_HAND:
        added = (
            f"{symbol(context.world, state, action)}{amount:+.2g}"
            for action, amount in enumerate(_added_to_row(context, state, bits, made=label == CHOOSE))
        )
        note = f"{what} " + fitted(added, " ", ROOM - len(text) - len(f"  {what} "))
    return line(label, text, note=note)


def _added_to_row(context: UpdateContext, state: int, bits: Bits, *, made: bool) -> list[float]:
    """What exploring added to each action's value. A choice that was `made` has since counted as a visit."""
    level, count = context.experience.level, len(context.world.actions_in(state))
    if context.settings.exploration == "noise":
        return [level * noise_on(action, bits) for action in range(count)]
    tries = context.visits[state, :count].tolist()
    if made:
        tries[context.experience.choice.action] = max(tries[context.experience.choice.action] - 1, 0)
    return [ucb_bonus(level, each, sum(tries)) for each in tries]


def _why(choice: Choice, best: bool | None) -> str:
    if choice.reason == Reason.EXPLORED and best:
        return "by luck one of the best" if choice.ties > 1 else "by luck the best action"
    if choice.reason == Reason.GREEDY and best is False:
        return "the best when chosen, a step ago"
    return f"a tie of {choice.ties}" if choice.reason == Reason.GREEDY and choice.ties > 1 else ""


def _was_best(context: UpdateContext, state: int, action: int) -> bool | None:
    """Before this step's update; None if that wrote too many values to tell."""
    if context.written > len(context.writes):
        return None
    row = context.q[state].copy()
    for _, written, old, *_ in context.writes[context.writes["state"] == state][::-1].tolist():
        row[written] = old
    return bool(row[action] == highest(row))
