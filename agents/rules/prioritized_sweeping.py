"""Prioritized sweeping (Sutton & Barto, section 8.4): replay the most wrong value, then what leads to it."""

from collections.abc import Iterator

import numpy as np

from qtui.agents.explain.lines import (
    Line,
    Span,
    UpdateContext,
    line,
    replays,
    target_line,
    update_line,
    writes_line,
)
from qtui.agents.loop.backup import Values
from qtui.agents.loop.bootstraps import BEST
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import cell_of
from qtui.agents.loop.priorities import QueuedModel, new_queued_model, pop, push, remember
from qtui.agents.loop.records import NONE, Backup
from qtui.agents.loop.rows import highest, nth_best
from qtui.agents.loop.step_sizes import StepSizes
from qtui.agents.notation import counted, number, operand
from qtui.agents.rule import Rule
from qtui.envs.chapters import Chapter


@kernel
def _error(Q: Values, model: QueuedModel, slot: int, gamma: float) -> float:
    seen = model.entries[slot]
    onward = 0.0 if seen["terminated"] else highest(Q[seen["next_state"]])
    error: float = seen["reward"] + gamma * onward - Q[cell_of(seen)]
    return error


@kernel
def _queue(Q: Values, model: QueuedModel, slot: int, gamma: float, theta: float) -> None:
    priority = abs(_error(Q, model, slot, gamma))
    if priority > theta:
        push(model, slot, priority)


@kernel
def update(
    Q: Values, model: QueuedModel, s: int, a: int, r: float, s2: int, terminated: bool,
    alphas: StepSizes, gamma: float, planning_steps: int, theta: float,
) -> Backup:  # fmt: skip
    old, onward = Q[s, a], 0.0 if terminated else highest(Q[s2])
    best, own, written = nth_best(Q[s2], onward, 0), remember(model, s, a, r, s2, terminated), False
    _queue(Q, model, own, gamma, theta)

    for _ in range(planning_steps):
        slot = pop(model)
        if slot == NONE:
            break
        state, action = cell_of(model.entries[slot])
        Q[state, action] += alphas[state, action] * _error(Q, model, slot, gamma)
        written |= slot == own
        link = model.links[state]
        while link:  # each action that leads to this state
            _queue(Q, model, link - 1, gamma, theta)
            link = model.entries[link - 1]["link"]

    target = r + gamma * onward
    return Backup(s if written else NONE, a if written else NONE, best, onward, target, old, Q[s, a])


def explain(context: UpdateContext) -> Iterator[Line]:
    backup, theta, queue = context.backup, context.settings.theta, context.memory.queue
    priority = abs(backup.target - backup.old)
    yield target_line(context, BEST.term)
    yield line(
        "priority",
        Span("P", "term"),
        f" = |{number(backup.target)} - {operand(backup.old)}| = {number(priority)}",
        note=f"above θ = {number(theta)}, so it is queued"
        if priority > theta
        else "not above θ, so not queued",
    )
    waiting = int(np.count_nonzero(queue[len(queue) // 2 :]))
    if context.written:
        state, action, old, new, _ = context.writes[0].tolist()
        alpha = context.alphas[state, action]
        head = Backup(state, action, NONE, np.nan, old + (new - old) / alpha if alpha else old, old, new)
        yield update_line(context._replace(backup=head))._replace(note="the highest P")
    else:
        yield line("update", "none yet", note="planning is 0" if waiting else "the queue is empty")
    if context.written > 1:
        yield writes_line(
            context, "planning", f"{context.written - 1:,} more off the queue", context.writes[1:]
        )
    if waiting:
        yield line("queue", f"{counted(waiting, 'value')} waiting", note=f"the next P is {number(queue[1])}")


RULE = Rule(
    "Prioritized sweeping",
    "Replays what is most wrong first, and works backwards from there.",
    update,
    explain,
    settings=("planning_steps", "theta"),
    memory="model",
    new_memory=new_queued_model,
    marks=replays,
    chapter=Chapter.PLANNING,
)
