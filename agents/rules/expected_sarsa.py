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
from qtui.agents.loop.backup import apply, one_step
from qtui.agents.loop.exploration import EXPLORATIONS, Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import NONE, Backup, Experience, Hyperparameters, Table
from qtui.agents.loop.rows import highest, row_max_of
from qtui.agents.notation import number, operand
from qtui.agents.rule import Rule


@kernel
def learn(
    table: Table, memory: tuple[()], hyper: Hyperparameters, experience: Experience, weight: Weight
) -> Backup:
    row = table.q[experience.next_state]
    row_max, weighted, total = row_max_of(row), 0.0, 0.0
    for action in range(len(row)):
        if row[action] == row[action]:
            share = weight(row[action], row_max, experience.level)
            weighted += share * row[action]
            total += share
    mean = weighted / total if total else row_max.best
    return apply(table, experience, one_step(table.q, hyper.gamma, experience, NONE, mean))


def explain(context: UpdateContext) -> Iterator[Line]:
    row = context.next_row
    if not context.experience.terminated:
        chance = EXPLORATIONS[context.settings.exploration].chance
        weighted = [
            (chance(row, at, context.experience.level), row[at]) for at in range(row_max_of(row).actions)
        ]
        terms = (f"{number(share)}×{operand(value)}" for share, value in sorted(weighted, reverse=True))
        yield line("average", fitted(terms, " + ", ROOM))
    yield target_line(context, "Σπ·Q(s',·)", instead(context, "Q-learning", highest(row)))
    yield update_line(context)


RULE = Rule(
    "Expected Sarsa",
    "Sarsa without the luck of one next action: it averages over them all.",
    learn,
    explain,
    on_policy=True,
)
