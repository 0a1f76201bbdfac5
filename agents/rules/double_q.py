"""Double Q-learning (Sutton & Barto, section 6.7): one table picks the action, the other values it.

The agent acts on, and shows, the mean of the two.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from qtui.agents.explain.lines import Line, Span, UpdateContext, line, target_line, update_line
from qtui.agents.loop.backup import Values
from qtui.agents.loop.draws import Bits, draw, uniform
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import NONE, Backup
from qtui.agents.loop.rows import greedy
from qtui.agents.notation import number, operand
from qtui.agents.rule import Rule
from qtui.agents.settings import Settings
from qtui.envs.world import Floats

NAMES = "AB"


class TwoTables(NamedTuple):
    """Double Q-learning's memory: the tables A and B."""

    tables: Floats  # [A or B, state, action]


def new_memory(q: Floats, settings: Settings) -> TwoTables:
    return TwoTables(np.stack([q, q]))


@kernel
def _learner(bits: Bits) -> int:
    """Which table learns on this step: a fair coin."""
    return 1 if uniform(bits) > 0.5 else 0


@kernel
def update(
    Q: Values, memory: TwoTables, s: int, a: int, r: float, s2: int, terminated: bool,
    alpha: float, gamma: float, bits: Bits,
) -> Backup:  # fmt: skip
    which = _learner(bits)
    own, other = memory.tables[which], memory.tables[1 - which]
    best = greedy(own[s2, : len(Q[s2])], bits)  # a length that the compiler knows
    old, onward = own[s, a], 0.0 if terminated else other[s2, best]
    target = r + gamma * onward
    own[s, a] = new = old + alpha * (target - old)
    Q[s, a] = (new + other[s, a]) / 2
    return Backup(s, a, NONE if terminated else best, onward, target, old, new)


def learning_table(context: UpdateContext) -> int:
    return _learner(draw(context.hyper.rule_key, context.experience.step))


def explain(context: UpdateContext) -> Iterator[Line]:
    backup, which = context.backup, learning_table(context)
    own, other = NAMES[which], NAMES[1 - which]
    best = context.next_symbol(max(backup.bootstrap_action, 0))
    yield target_line(context, f"{other}(s',{best})", f"{best} is {own}'s best")
    yield update_line(context, own)
    a, b = context.memory.tables[:, backup.state, backup.action]
    mean = Span(number(context.q[backup.state, backup.action]), "updated")
    yield line("mean", f"Q = (A + B) / 2 = ({number(a)} + {operand(b)}) / 2 = ", mean)


def tables(memory: TwoTables) -> Mapping[str, Floats]:
    return {f"table {name}": values for name, values in zip(NAMES, memory.tables, strict=True)}


RULE = Rule(
    "Double Q-learning",
    "Two tables check each other, so that lucky values are not believed.",
    update,
    explain,
    new_memory=new_memory,
    tables=tables,
)
