"""TD(λ) (Sutton & Barto, section 12.2): TD's error, shared out among the states behind.

Its traces accumulate, as in the book: each visit adds 1.
"""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, line, target_line
from qtui.agents.explain.prediction import value_line, values_line
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs, find, find_or_add, remove
from qtui.agents.loop.prediction import StateValues, follow_policy, write_state
from qtui.agents.loop.records import NONE, Backup
from qtui.agents.loop.step_sizes import StepSizes, of_state
from qtui.agents.loop.traces import FAINTEST, new_traces
from qtui.agents.notation import counted, number, operand
from qtui.agents.rule import Rule
from qtui.envs.chapters import Chapter


@kernel
def update(
    V: StateValues, E: Pairs, s: int, r: float, s2: int, first: bool, terminated: bool,
    alphas: StepSizes, gamma: float, trace_decay: float,
) -> Backup:  # fmt: skip
    old, onward = V[s], 0.0 if terminated else V[s2]
    target = r + gamma * onward
    delta = target - V[s]

    if first:
        E.size[0] = 0
    if find(E, s, 0) == NONE:
        E.entries[find_or_add(E, s, 0)]["trace"] = 0.0
    for slot in range(E.size[0] - 1, -1, -1):
        entry = E.entries[slot]
        state = entry["state"]
        entry["trace"] = trace = gamma * trace_decay * entry["trace"] + (1.0 if state == s else 0.0)
        if trace < FAINTEST:
            remove(E, slot)
        else:
            write_state(V, state, V[state] + of_state(alphas, state) * trace * delta, trace)
    return Backup(s, 0, NONE, onward, target, old, V[s])


def explain(context: UpdateContext) -> Iterator[Line]:
    backup, writes = context.backup, context.writes
    alpha = of_state(context.alphas, backup.state)
    trace = float(context.memory.entries[find(context.memory, backup.state, 0)]["trace"])
    yield target_line(context, "V(s')")
    note = f"α × trace {number(trace)}" if trace != 1 else ""
    yield value_line(context, alpha * trace)._replace(note=note)
    if context.written > 1:
        delta = operand(backup.target - backup.old)
        moved = f"{counted(context.written - 1, 'more state')} += α × {delta} × trace"
        yield values_line(context, "traces", moved, writes[writes["state"] != backup.state])
    else:
        yield line("traces", "no other state has a trace")


RULE = Rule(
    "TD(λ)",
    "Learns a fixed policy's V. Each error also moves the states that led to it.",
    update,
    explain,
    choose=follow_policy,
    heads_for="fixed policy",
    settings=("policy", "trace_decay"),
    memory="E",
    new_memory=new_traces,
    chapter=Chapter.TRACES,
)
