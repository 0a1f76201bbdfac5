"""On-policy first-visit Monte Carlo control (Sutton & Barto, section 5.4), with step size α.

An episode is kept as stretches, each from one first visit to the next, so that its memory is
bounded by the table however long it lasts.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.agents.explain.lines import (
    Line,
    Span,
    UpdateContext,
    held_pairs,
    line,
    update_line,
    writes_line,
)
from qtui.agents.loop.backup import Values
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import cell_of, find, find_or_add, new_pairs
from qtui.agents.loop.records import (
    NO_BACKUP,
    NONE,
    Backup,
    Records,
)
from qtui.agents.loop.step_sizes import StepSizes, after_visits
from qtui.agents.notation import counted, number, operand
from qtui.agents.rule import Rule
from qtui.agents.settings import Settings
from qtui.envs.chapters import Chapter
from qtui.envs.world import Floats, Ints


class FirstVisits(NamedTuple):
    """The episode's stretches, as `Pairs`."""

    entries: Records
    slots: NDArray[np.int32]
    size: Ints
    repeats: Ints  # by state and action: the visits that were not first ones. It is empty unless α is 1/N


def new_memory(q: Floats, settings: Settings) -> FirstVisits:
    repeats = np.zeros(q.shape if settings.alpha_decay == "visits" else (0, 0), np.int64)
    return FirstVisits(*new_pairs(q, rewards=np.float64, discount=np.float64), repeats)


@kernel
def _alpha(alphas: StepSizes, visited: FirstVisits, s: int, a: int) -> float:
    """1/N counts first visits alone, so that a value is the mean of its returns."""
    return after_visits(alphas, alphas.visits[s, a] - (visited.repeats[s, a] if len(visited.repeats) else 0))


@kernel
def update(
    Q: Values, visited: FirstVisits, s: int, a: int, r: float, s2: int, a2: int,
    first: bool, terminated: bool, truncated: bool, alphas: StepSizes, gamma: float,
) -> Backup:  # fmt: skip
    if first:
        visited.size[0] = 0
    if find(visited, s, a) == NONE:
        stretch = visited.entries[find_or_add(visited, s, a)]
        stretch["rewards"], stretch["discount"] = 0.0, 1.0
    elif len(visited.repeats):
        visited.repeats[s, a] += 1
    stretch = visited.entries[visited.size[0] - 1]
    stretch["rewards"] += stretch["discount"] * r
    stretch["discount"] *= gamma

    backup = NO_BACKUP
    if terminated or truncated:
        G = onward = 0.0 if terminated else Q[s2, a2]  # a time limit is not the task's end
        for slot in range(visited.size[0] - 1, -1, -1):
            stretch = visited.entries[slot]
            G = stretch["rewards"] + stretch["discount"] * G
            s, a = cell_of(stretch)
            old = Q[s, a]
            Q[s, a] += _alpha(alphas, visited, s, a) * (G - old)
            backup = Backup(s, a, a2, onward, G, old, Q[s, a])
    return backup


def explain(context: UpdateContext) -> Iterator[Line]:
    stretches = context.memory.entries[: context.memory.size[0]]
    if not context.written:
        yield line("target", "waiting for the episode's end")
        yield line("update", "none yet", note=f"{counted(len(stretches), 'first visit')} so far")
        return
    discounts = np.cumprod([1.0, *stretches["discount"]])
    rewards = number(discounts[:-1] @ stretches["rewards"])
    whole = Span("G", "term"), f" = r + γr + γ²r + … = {rewards}"
    if context.experience.terminated:
        yield line("target", *whole, note="from its first visit to the end")
    else:
        source = Span(operand(context.backup.bootstrap), "source")
        yield line(
            "target", *whole, f" + {number(discounts[-1])}×", source, f" = {number(context.backup.target)}"
        )
    yield update_line(context, alpha=_alpha(context.alphas, context.memory, *context.backup[:2]))
    if context.written > 1:
        rest = f"{counted(context.written - 1, 'more first visit')}, each to its own G"
        yield writes_line(context, "episode", rest, context.writes[: context.written - 1])


RULE = Rule(
    "Monte Carlo",
    "Waits for the episode's end, and learns from the returns that really came.",
    update,
    explain,
    heads_for="policy followed",
    memory="visited",
    new_memory=new_memory,
    marks=held_pairs,
    chapter=Chapter.MONTE_CARLO,
)
