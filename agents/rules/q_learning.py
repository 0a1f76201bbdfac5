"""Q-learning (Sutton & Barto, section 6.5): bootstrap from the best next action."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, instead, target_line, update_line
from qtui.agents.loop.backup import Values
from qtui.agents.loop.bootstraps import BEST
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.rows import highest
from qtui.agents.rule import Rule


@kernel
def update(
    Q: Values, s: int, a: int, r: float, s2: int, terminated: bool, alpha: float, gamma: float
) -> float:
    target = r if terminated else r + gamma * highest(Q[s2])
    Q[s, a] += alpha * (target - Q[s, a])
    return target


def explain(context: UpdateContext) -> Iterator[Line]:
    a2 = context.next_action_if_chosen_first()
    sarsas = instead(context, f"Sarsa ({context.next_symbol(a2)})", context.next_row[a2])
    yield target_line(context, BEST.term, sarsas)
    yield update_line(context)


RULE = Rule("Q-learning", "Learns the best policy's values, whatever it does itself.", update, explain, BEST)
