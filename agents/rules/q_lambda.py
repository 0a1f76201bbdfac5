"""Watkins's Q(λ) (Sutton & Barto, section 12.10): traces that a non-greedy action cuts."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, line, target_line, update_line
from qtui.agents.explain.traces import explain_traces
from qtui.agents.loop.exploration import Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs
from qtui.agents.loop.records import Backup, Experience, Hyperparameters, Table
from qtui.agents.loop.rows import highest
from qtui.agents.loop.traces import new_traces, spread
from qtui.agents.rule import Rule
from qtui.agents.rules import q_learning


@kernel
def learn(
    table: Table, traces: Pairs, hyper: Hyperparameters, experience: Experience, weight: Weight
) -> Backup:
    backup = q_learning.backup(table, hyper, experience)
    strayed = backup.old < highest(table.q[experience.state])
    return spread(table, traces, hyper, experience, backup, strayed)


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, q_learning.TERM)
    yield update_line(context)
    row = context.q[context.backup.state].copy()
    row[context.backup.action] = context.backup.old
    if context.written == 1 and context.backup.old < highest(row):
        yield line("traces", "cut, because this action was not greedy")
    else:
        yield from explain_traces(context)


RULE = Rule(
    "Q(λ)",
    "Watkins's: Q-learning with traces, which a non-greedy action cuts.",
    learn,
    explain,
    settings=("trace_decay",),
    new_memory=new_traces,
)
