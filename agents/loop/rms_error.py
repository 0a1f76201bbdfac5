"""How far a table's V is from the exact values."""

import math

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.rows import highest
from qtui.envs.world import Floats


@kernel
def rms_error(q: Floats, exact: Floats) -> float:
    """A state's value is the highest in its row. States whose exact value is NaN do not count."""
    squares, states = 0.0, 0
    for state in range(len(exact)):
        if exact[state] == exact[state]:
            error = highest(q[state]) - exact[state]
            squares, states = squares + error * error, states + 1
    return math.sqrt(squares / max(states, 1))
