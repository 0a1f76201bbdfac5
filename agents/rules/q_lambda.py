"""Watkins's Q(λ) (Sutton & Barto, section 12.10): traces that a non-greedy action cuts."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, line, target_line, update_line
from qtui.agents.explain.traces import explain_traces
from qtui.agents.loop.backup import Values
from qtui.agents.loop.bootstraps import BEST
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs
from qtui.agents.loop.rows import highest
from qtui.agents.loop.step_sizes import StepSizes
from qtui.agents.loop.traces import new_traces, spread
from qtui.agents.rule import Rule
from qtui.envs.chapters import Chapter


@kernel
def update(
    Q: Values, E: Pairs, s: int, a: int, r: float, s2: int, first: bool, terminated: bool,
    alphas: StepSizes, gamma: float, trace_decay: float,
) -> float:  # fmt: skip
    target = r if terminated else r + gamma * highest(Q[s2])
    delta = target - Q[s, a]
    cut = first | (Q[s, a] < highest(Q[s]))
    spread(Q, E, s, a, alphas, delta, gamma * trace_decay, cut)  # E ← γλ·E, E[s, a] ← 1, Q ← Q + αδ·E
    return target


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, BEST.term)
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
    update,
    explain,
    bootstrap=BEST,
    settings=("trace_decay",),
    memory="E",
    new_memory=new_traces,
    chapter=Chapter.TRACES,
)
