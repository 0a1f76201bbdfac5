"""Sarsa(λ) (Sutton & Barto, section 12.7): Sarsa's error, shared out along the path behind."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, target_line, update_line
from qtui.agents.explain.traces import explain_traces
from qtui.agents.loop.backup import Values
from qtui.agents.loop.bootstraps import TAKEN
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs
from qtui.agents.loop.step_sizes import StepSizes
from qtui.agents.loop.traces import new_traces, spread
from qtui.agents.rule import Rule
from qtui.envs.chapters import Chapter


@kernel
def update(
    Q: Values, E: Pairs, s: int, a: int, r: float, s2: int, a2: int, first: bool, terminated: bool,
    alphas: StepSizes, gamma: float, trace_decay: float,
) -> float:  # fmt: skip
    target = r if terminated else r + gamma * Q[s2, a2]
    delta = target - Q[s, a]
    spread(Q, E, s, a, alphas, delta, gamma * trace_decay, first)  # E ← γλ·E, E[s, a] ← 1, Q ← Q + αδ·E
    return target


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, TAKEN.term)
    yield update_line(context)
    yield from explain_traces(context)


RULE = Rule(
    "Sarsa(λ)",
    "Each error also moves the steps that led to it, less the older they are.",
    update,
    explain,
    bootstrap=TAKEN,
    heads_for="policy followed",
    settings=("trace_decay",),
    memory="E",
    new_memory=new_traces,
    chapter=Chapter.TRACES,
)
