"""Sarsa(λ) (Sutton & Barto, section 12.7): Sarsa's error, shared out along the path behind."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, target_line, update_line
from qtui.agents.explain.traces import explain_traces
from qtui.agents.loop.exploration import Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs
from qtui.agents.loop.records import Backup, Experience, Hyperparameters, Table
from qtui.agents.loop.traces import new_traces, spread
from qtui.agents.rule import Rule
from qtui.agents.rules import sarsa


@kernel
def learn(
    table: Table, traces: Pairs, hyper: Hyperparameters, experience: Experience, weight: Weight
) -> Backup:
    return spread(table, traces, hyper, experience, sarsa.backup(table, hyper, experience), False)


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, sarsa.TERM)
    yield update_line(context)
    yield from explain_traces(context)


RULE = Rule(
    "Sarsa(λ)",
    "Each error also moves the steps that led to it, less the older they are.",
    learn,
    explain,
    chooses_first=True,
    on_policy=True,
    settings=("trace_decay",),
    new_memory=new_traces,
)
