"""Dyna-Q+ (Sutton & Barto, section 8.3): Dyna-Q, whose replays pay κ·√τ for an action untried for τ steps."""

import math
from collections.abc import Iterator

import numpy as np

from qtui.agents.explain.lines import (
    Line,
    Span,
    UpdateContext,
    line,
    replays,
    replays_line,
    target_line,
    update_line,
)
from qtui.agents.loop.backup import Values
from qtui.agents.loop.bootstraps import BEST
from qtui.agents.loop.draws import Bits, below, draw
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs, cell_of, find, find_or_add, new_pairs
from qtui.agents.loop.records import NONE
from qtui.agents.loop.rows import highest, row_max_of
from qtui.agents.loop.step_sizes import StepSizes
from qtui.agents.notation import number, symbol
from qtui.agents.rule import Rule
from qtui.agents.settings import Settings
from qtui.envs.chapters import Chapter
from qtui.envs.world import Floats


def new_memory(q: Floats, settings: Settings) -> Pairs:
    return new_pairs(q, reward=np.float64, tried=np.int64, next_state=np.int32, terminated=np.bool_)


@kernel
def update(
    Q: Values, model: Pairs, s: int, a: int, r: float, s2: int, terminated: bool, step: int,
    alpha: float, alphas: StepSizes, gamma: float, planning_steps: int, kappa: float, bits: Bits,
) -> float:  # fmt: skip
    target = r if terminated else r + gamma * highest(Q[s2])
    Q[s, a] += alpha * (target - Q[s, a])

    if find(model, s, a) == NONE:  # a new state: until they are tried, its actions stay put and pay 0
        for action in range(row_max_of(Q[s]).actions):
            model.entries[find_or_add(model, s, action)]["next_state"] = s
    seen = model.entries[find_or_add(model, s, a)]
    seen["reward"], seen["next_state"], seen["terminated"], seen["tried"] = r, s2, terminated, step

    for replay in range(planning_steps):
        seen = model.entries[below(draw(bits, replay), model.size[0])]
        s, a = cell_of(seen)
        bonus = kappa * math.sqrt(max(step - seen["tried"], 0))
        onward = 0.0 if seen["terminated"] else highest(Q[seen["next_state"]])
        Q[s, a] += alphas[s, a] * (seen["reward"] + bonus + gamma * onward - Q[s, a])
    return target


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, BEST.term)
    yield update_line(context)
    if context.written > 1:
        yield replays_line(context)
        replays, model, kappa = context.writes[1:], context.memory, context.settings.kappa
        replayed = model.entries[model.slots[replays["state"], replays["action"]]]
        state, action, _, tried, *_ = replayed[replayed["tried"].argmin()].tolist()
        waited = max(context.experience.step - tried, 0)
        yield line(
            "bonus",
            Span("κ·√τ", "term"),
            f" = {number(kappa)} × √{waited:,} = {number(kappa * math.sqrt(waited))}",
            note=f"the largest, for Q({state},{symbol(context.world, state, action)})",
        )


RULE = Rule(
    "Dyna-Q+",
    "Its replays pay a bonus for what it has not tried lately, so it notices changes.",
    update,
    explain,
    bootstrap=BEST,
    settings=("planning_steps", "kappa"),
    memory="model",
    new_memory=new_memory,
    marks=replays,
    chapter=Chapter.PLANNING,
)
