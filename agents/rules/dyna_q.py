"""Dyna-Q (Sutton & Barto, section 8.2): after each real step, Q-learning on remembered ones."""

from collections.abc import Iterator

import numpy as np

from qtui.agents.explain.lines import Line, UpdateContext, replays, replays_line, target_line, update_line
from qtui.agents.loop.backup import Values
from qtui.agents.loop.bootstraps import BEST
from qtui.agents.loop.draws import Bits, below, draw
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs, cell_of, find_or_add, new_pairs
from qtui.agents.loop.rows import highest
from qtui.agents.loop.step_sizes import StepSizes
from qtui.agents.rule import Rule
from qtui.agents.settings import Settings
from qtui.envs.chapters import Chapter
from qtui.envs.world import Floats


def new_memory(q: Floats, settings: Settings) -> Pairs:
    return new_pairs(q, reward=np.float64, next_state=np.int32, terminated=np.bool_)


@kernel
def update(
    Q: Values, model: Pairs, s: int, a: int, r: float, s2: int, terminated: bool,
    alpha: float, alphas: StepSizes, gamma: float, planning_steps: int, bits: Bits,
) -> float:  # fmt: skip
    target = r if terminated else r + gamma * highest(Q[s2])
    Q[s, a] += alpha * (target - Q[s, a])

    seen = model.entries[find_or_add(model, s, a)]
    seen["reward"], seen["next_state"], seen["terminated"] = r, s2, terminated

    for replay in range(planning_steps):
        seen = model.entries[below(draw(bits, replay), model.size[0])]
        s, a = cell_of(seen)
        onward = 0.0 if seen["terminated"] else highest(Q[seen["next_state"]])
        Q[s, a] += alphas[s, a] * (seen["reward"] + gamma * onward - Q[s, a])
    return target


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, BEST.term)
    yield update_line(context)
    if context.written > 1:
        yield replays_line(context)


RULE = Rule(
    "Dyna-Q",
    "Remembers what each action did, and replays those memories between steps.",
    update,
    explain,
    bootstrap=BEST,
    settings=("planning_steps",),
    memory="model",
    new_memory=new_memory,
    marks=replays,
    chapter=Chapter.PLANNING,
)
