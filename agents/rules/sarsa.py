"""Sarsa (Sutton & Barto, section 6.4): bootstrap from the action that will really be taken."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, instead, target_line, update_line
from qtui.agents.loop.backup import Values
from qtui.agents.loop.bootstraps import TAKEN
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.rows import highest
from qtui.agents.rule import Rule


@kernel
def update(
    Q: Values, s: int, a: int, r: float, s2: int, a2: int, terminated: bool, alpha: float, gamma: float
) -> float:
    target = r if terminated else r + gamma * Q[s2, a2]
    Q[s, a] += alpha * (target - Q[s, a])
    return target


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, TAKEN.term, instead(context, "Q-learning", highest(context.next_row)))
    yield update_line(context)


RULE = Rule(
    "Sarsa",
    "Learns the values of what it really does, exploring included.",
    update,
    explain,
    bootstrap=TAKEN,
    heads_for="policy followed",
)
