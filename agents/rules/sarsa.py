"""Sarsa (Sutton & Barto, section 6.4): bootstrap from the action that will really be taken."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, instead, target_line, update_line
from qtui.agents.loop.backup import apply, next_value, one_step
from qtui.agents.loop.exploration import Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import Backup, Experience, Hyperparameters, Table
from qtui.agents.loop.rows import highest
from qtui.agents.rule import Rule

TERM = "Q(s',a')"


@kernel
def backup(table: Table, hyper: Hyperparameters, experience: Experience) -> Backup:
    source = experience.next_choice.action
    return one_step(table.q, hyper.gamma, experience, source, next_value(table, experience))


@kernel
def learn(
    table: Table, memory: tuple[()], hyper: Hyperparameters, experience: Experience, weight: Weight
) -> Backup:
    return apply(table, experience, backup(table, hyper, experience))


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, TERM, instead(context, "Q-learning", highest(context.next_row)))
    yield update_line(context)


RULE = Rule(
    "Sarsa",
    "Learns the values of what it really does, exploring included.",
    learn,
    explain,
    chooses_first=True,
    on_policy=True,
)
