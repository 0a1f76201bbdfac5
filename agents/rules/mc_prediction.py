"""Every-visit Monte Carlo prediction (Sutton & Barto, section 6.1): V(s) ← V(s) + α·(G − V(s)).

A state's k updates in one episode come to a single one, of size 1 − (1 − α)ᵏ, towards a weighted mean of
its k returns. Only that mean is kept, so memory is bounded by the table however long the episode lasts.
"""

from collections.abc import Iterator

import numpy as np

from qtui.agents.explain.lines import Line, Span, UpdateContext, held_pairs, line
from qtui.agents.explain.prediction import value_line, values_line
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs, cell_of, find, find_or_add, new_pairs
from qtui.agents.loop.prediction import StateValues, follow_policy
from qtui.agents.loop.records import NO_BACKUP, NONE, Backup
from qtui.agents.loop.step_sizes import StepSizes, of_state
from qtui.agents.notation import counted, number, operand
from qtui.agents.rule import Rule
from qtui.agents.settings import Settings
from qtui.envs.chapters import Chapter
from qtui.envs.world import Floats


def new_memory(q: Floats, settings: Settings) -> Pairs:
    return new_pairs(q, visits=np.int64, step=np.float64, rewards=np.float64, discount=np.float64)


@kernel
def _visit(visited: Pairs, s: int, alpha: float) -> None:
    """Begin one more return from `s`. It weighs α, and those before it fade by 1 − α."""
    new = find(visited, s, 0) == NONE
    entry = visited.entries[find_or_add(visited, s, 0)]
    if new:
        entry["visits"], entry["step"], entry["rewards"], entry["discount"] = 0, 0.0, 0.0, 0.0
    entry["visits"] += 1
    entry["step"] += alpha * (1 - entry["step"])
    share = alpha / entry["step"] if entry["step"] else 1.0
    entry["rewards"] *= 1 - share
    entry["discount"] += share * (1 - entry["discount"])


@kernel
def update(
    V: StateValues, visited: Pairs, s: int, r: float, s2: int,
    first: bool, terminated: bool, truncated: bool, alphas: StepSizes, gamma: float,
) -> Backup:  # fmt: skip
    if first:
        visited.size[0] = 0
    _visit(visited, s, of_state(alphas, s))
    for slot in range(visited.size[0] if r != 0 or gamma != 1 else 0):
        entry = visited.entries[slot]
        entry["rewards"] += entry["discount"] * r
        entry["discount"] *= gamma

    backup = NO_BACKUP
    if terminated or truncated:
        onward = 0.0 if terminated else V[s2]  # a time limit is not the task's end
        for slot in range(visited.size[0] - 1, -1, -1):
            entry = visited.entries[slot]
            s, G = cell_of(entry)[0], entry["rewards"] + entry["discount"] * onward
            old = V[s]
            V[s] += entry["step"] * (G - V[s])
            backup = Backup(s, 0, NONE, onward, G, old, V[s])
    return backup


def explain(context: UpdateContext) -> Iterator[Line]:
    entries, backup = context.memory.entries[: context.memory.size[0]], context.backup
    if not context.written:
        yield line("target", "waiting for the episode's end")
        so_far = (
            f"{counted(int(entries['visits'].sum()), 'visit')} to {counted(len(entries), 'state')} so far"
        )
        yield line("update", "none yet", note=so_far)
        return
    *_, visits, step, rewards, discount = entries[0].tolist()
    spans = [Span("G", "term"), Span(f" = r + γr + γ²r + … = {number(rewards)}")]
    if not context.experience.terminated:
        source = Span(operand(backup.bootstrap), "source")
        spans += [Span(f" + {number(discount)}×"), source, Span(f" = {number(backup.target)}")]
    yield line("target", *spans, note=f"weighted over {visits:,} visits" if visits > 1 else "")
    yield value_line(context, step)._replace(note=f"{visits:,} steps of α in one" if visits > 1 else "")
    if context.written > 1:
        rest = f"{counted(context.written - 1, 'more state')}, each to its own G"
        yield values_line(context, "episode", rest, context.writes[: context.written - 1])


RULE = Rule(
    "MC prediction",
    "Learns a fixed policy's V from the returns that really came, after every visit.",
    update,
    explain,
    choose=follow_policy,
    heads_for="fixed policy",
    settings=("policy",),
    memory="visited",
    new_memory=new_memory,
    marks=held_pairs,
    chapter=Chapter.MONTE_CARLO,
)
