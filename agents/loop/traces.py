"""Replacing eligibility traces (Sutton & Barto, chapter 12), kept only while they matter."""

import numpy as np

from qtui.agents.loop.backup import Values, write
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs, cell_of, find_or_add, new_pairs, remove
from qtui.agents.loop.step_sizes import StepSizes
from qtui.agents.settings import Settings
from qtui.envs.world import Floats

FAINTEST = 1e-12


def new_traces(q: Floats, settings: Settings) -> Pairs:
    return new_pairs(q, trace=np.float64)


@kernel
def spread(
    Q: Values, E: Pairs, s: int, a: int, alphas: StepSizes, delta: float, fading: float, cut: bool
) -> None:
    """E ← fading·E, or 0 if they are `cut`; then E[s, a] ← 1, and Q ← Q + α·δ·E."""
    if cut:
        E.size[0] = 0
    own = find_or_add(E, s, a)
    for slot in range(E.size[0] - 1, -1, -1):
        entry = E.entries[slot]
        entry["trace"] = trace = 1.0 if slot == own else entry["trace"] * fading
        if trace < FAINTEST:
            remove(E, slot)
        else:
            state, action = cell_of(entry)
            write(Q, state, action, Q[state, action] + alphas[state, action] * delta * trace, trace)
