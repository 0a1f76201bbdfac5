"""n-step Sarsa (Sutton & Barto, section 7.2): wait for n rewards, then bootstrap."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qtui.agents.explain.lines import (
    ROOM,
    Line,
    Mark,
    Span,
    UpdateContext,
    fitted,
    line,
    update_line,
    writes_line,
)
from qtui.agents.loop.backup import Values
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import cell_of
from qtui.agents.loop.records import NO_BACKUP, Backup, Records
from qtui.agents.loop.step_sizes import StepSizes
from qtui.agents.notation import counted, number, operand, symbol
from qtui.agents.rule import Rule
from qtui.agents.settings import Settings
from qtui.envs.chapters import Chapter
from qtui.envs.world import Floats, Ints

_STEP = np.dtype([("state", np.int32), ("action", np.int32), ("reward", np.float64), ("target", np.float64)])


class Window(NamedTuple):
    """The latest n steps of the episode."""

    steps: Records  # the oldest first
    size: Ints  # one number


def new_memory(q: Floats, settings: Settings) -> Window:
    return Window(np.zeros(settings.n_steps, _STEP), np.zeros(1, np.int64))


@kernel
def _remember(window: Window, s: int, a: int, r: float, first: bool) -> int:
    """Add a step, dropping the oldest if the window is full, and return how many it holds."""
    steps, size = window.steps, 0 if first else window.size[0]
    if size == len(steps):
        size -= 1
        for index in range(size):
            steps[index] = steps[index + 1]
    steps[size]["state"], steps[size]["action"], steps[size]["reward"] = s, a, r
    window.size[0] = size + 1
    return size + 1


@kernel
def update(
    Q: Values, window: Window, s: int, a: int, r: float, s2: int, a2: int,
    first: bool, terminated: bool, truncated: bool, alphas: StepSizes, gamma: float,
) -> Backup:  # fmt: skip
    steps, size, ended = window.steps, _remember(window, s, a, r, first), terminated or truncated
    if size < len(steps) and not ended:
        return NO_BACKUP

    G = onward = 0.0 if terminated else Q[s2, a2]
    for index in range(size - 1, -1, -1):
        steps[index]["target"] = G = steps[index]["reward"] + gamma * G
    s, a = cell_of(steps[0])
    old = Q[s, a]
    Q[s, a] += alphas[s, a] * (G - old)
    oldest = Backup(s, a, a2, onward, G, old, Q[s, a])

    for index in range(1, size if ended else 1):  # the episode's end brings the shorter returns too
        s, a = cell_of(steps[index])
        Q[s, a] += alphas[s, a] * (steps[index]["target"] - Q[s, a])
    return oldest


def explain(context: UpdateContext) -> Iterator[Line]:
    steps = context.memory.steps[: context.memory.size[0]]
    if context.written:
        yield _return_line(context, steps["reward"])
        yield update_line(context)
    else:
        yield line("target", f"waiting: {len(steps)} of {context.settings.n_steps} rewards are in")
        yield line("update", "none yet")
    if context.written > 1:
        rest = counted(context.written - 1, "shorter return")
        yield writes_line(context, "window", f"the end brings {rest}", context.writes[1:])
    else:
        cells = (
            f"({state},{symbol(context.world, state, action)}) r={number(reward)}"
            for state, action, reward, _ in steps.tolist()
        )
        yield line("window", fitted(cells, "  ", ROOM))


def _return_line(context: UpdateContext, rewards: Floats) -> Line:
    """Each reward is spelt out if there is room, and else their discounted sum."""
    backup, ended = context.backup, context.experience.terminated
    discounts = context.settings.gamma ** np.arange(len(rewards) + 1.0)
    tail = [] if ended else [Span(f" + {number(discounts[-1])}×"), Span(operand(backup.bootstrap), "source")]
    note = "terminal, so no bootstrap" if ended else ""

    def with_rewards(text: str) -> Line:
        return line(
            "target", Span("G", "term"), f" = {text}", *tail, f" = {number(backup.target)}", note=note
        )

    later = (f"{number(discounts[age])}×{operand(rewards[age])}" for age in range(1, min(len(rewards), ROOM)))
    spelt = with_rewards(" + ".join([number(rewards[0]), *later]))
    if len(spelt.text) + len(note and f"  {note}") <= ROOM:
        return spelt
    formula = "Σγᵏr" if ended else "Σγᵏr + γⁿ·Q(s',a')"
    return with_rewards(f"{formula} = {number(float(discounts[:-1] @ rewards))}" if tail else formula)


def marks(context: UpdateContext) -> Iterator[Mark]:
    for state, action, *_ in context.memory.steps[: context.memory.size[0]].tolist():
        yield Mark(state, action, 1.0)


RULE = Rule(
    "n-step Sarsa",
    "Waits for n rewards, so that each one reaches n steps back.",
    update,
    explain,
    heads_for="policy followed",
    settings=("n_steps",),
    memory="window",
    new_memory=new_memory,
    marks=marks,
    chapter=Chapter.N_STEP,
)
