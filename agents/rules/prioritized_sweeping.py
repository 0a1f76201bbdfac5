"""Prioritized sweeping (Sutton & Barto, section 8.4): update the most wrong value, then what leads to it.

A value's priority P is the size of its error, and it is queued if that is above θ.
In a world with chance, an action's target is the mean over its outcomes so far, as that section suggests.
"""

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
from qtui.agents.notation import counted, number
from qtui.agents.rule import Rule
from qtui.envs.chapters import Chapter


@kernel
def _target(Q: Values, model: QueuedModel, s: int, a: int, gamma: float) -> float:
    """r + γ·max Q(s',·), averaged over what the action has done."""
    mean, tries, link = 0.0, 0, model.of_action[s, a]
    while link:
        seen = model.outcomes[link - 1]
        onward = 0.0 if seen["terminated"] else highest(Q[seen["next_state"]])
        tries += seen["count"]
        mean += seen["count"] / max(tries, 1) * (seen["reward"] + gamma * onward - mean)
        link = seen["same_action"]
    return mean


@kernel
def _consider(Q: Values, model: QueuedModel, s: int, a: int, gamma: float, theta: float) -> float:
    target = _target(Q, model, s, a, gamma)
    if abs(target - Q[s, a]) > theta:
        push(model, s, a, abs(target - Q[s, a]))
    return target


@kernel
def update(
    Q: Values, model: QueuedModel, s: int, a: int, r: float, s2: int, terminated: bool,
    alphas: StepSizes, gamma: float, planning_steps: int, theta: float, chancy: bool,
) -> Backup:  # fmt: skip
    old, onward = Q[s, a], 0.0 if terminated else highest(Q[s2])
    best, written = nth_best(Q[s2], onward, 0), False
    remember(model, s, a, r, s2, terminated, chancy)
    target = _consider(Q, model, s, a, gamma, theta)

    for _ in range(planning_steps):
        state, action = pop(model)
        if state == NONE:
            break
        Q[state, action] += alphas[state, action] * (
            _target(Q, model, state, action, gamma) - Q[state, action]
        )
        written |= state == s and action == a
        link = model.leading_to[state]
        while link:
            earlier, move = cell_of(model.outcomes[link - 1])
            _consider(Q, model, earlier, move, gamma, theta)
            link = model.outcomes[link - 1]["same_next"]
    return Backup(s if written else NONE, a if written else NONE, best, onward, target, old, Q[s, a])


def explain(context: UpdateContext) -> Iterator[Line]:
    backup, theta, queue = context.backup, context.settings.theta, context.memory.queue
    priority = abs(backup.target - backup.old)
    if backup.target == context.experience.reward + context.settings.gamma * backup.bootstrap:
        target = target_line(context, BEST.term)
    else:
        target = line("target", Span("mean", "term"), f" of r + γ·{BEST.term} = {number(backup.target)}")
    yield target._replace(note=f"P = {number(priority)}, {'queued' if priority > theta else 'not queued'}")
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
