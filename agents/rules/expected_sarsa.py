"""Expected Sarsa (Sutton & Barto, section 6.6): bootstrap from the average next action."""

from collections.abc import Iterator

from qtui.agents.explain.lines import (
    ROOM,
    Line,
    UpdateContext,
    fitted,
    instead,
    line,
    target_line,
    update_line,
)
from qtui.agents.loop.backup import Values
from qtui.agents.loop.bootstraps import AVERAGE
from qtui.agents.loop.exploration import EXPLORATIONS, Weight, expected
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.rows import highest, row_max_of
from qtui.agents.notation import number, operand
from qtui.agents.rule import Rule


@kernel
def update(
    Q: Values, s: int, a: int, r: float, s2: int, terminated: bool, alpha: float, gamma: float,
    weight: Weight, level: float,
) -> float:  # fmt: skip
    target = r if terminated else r + gamma * expected(Q[s2], weight, level)  # Σ π(a'|s')·Q(s',a')
    Q[s, a] += alpha * (target - Q[s, a])
    return target


def explain(context: UpdateContext) -> Iterator[Line]:
    row = context.next_row
    if not context.experience.terminated:
        chance = EXPLORATIONS[context.settings.exploration].chance
        weighted = [
            (chance(row, at, context.experience.level), row[at]) for at in range(row_max_of(row).actions)
        ]
        terms = (f"{number(share)}×{operand(value)}" for share, value in sorted(weighted, reverse=True))
        yield line("average", fitted(terms, " + ", ROOM))
    yield target_line(context, AVERAGE.term, instead(context, "Q-learning", highest(row)))
    yield update_line(context)


RULE = Rule(
    "Expected Sarsa",
    "Sarsa without the luck of one next action: it averages over them all.",
    update,
    explain,
    bootstrap=AVERAGE,
    heads_for="policy followed",
)
