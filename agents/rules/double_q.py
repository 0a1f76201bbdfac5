"""Double Q-learning (Sutton & Barto, section 6.7): one table picks the action, the other values it.

The agent acts on, and shows, the mean of the two.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from qtui.agents.explain.lines import Line, Span, UpdateContext, line, target_line, update_line
from qtui.agents.loop.backup import one_step, write
from qtui.agents.loop.draws import draw, uniform
from qtui.agents.loop.exploration import Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import Backup, Experience, Hyperparameters, Table
from qtui.agents.loop.rows import greedy
from qtui.agents.notation import number, operand
from qtui.agents.rule import Rule
from qtui.agents.settings import Settings
from qtui.envs.world import Floats

NAMES = "AB"


class TwoTables(NamedTuple):
    tables: Floats  # [A or B, state, action]


def new_memory(q: Floats, settings: Settings) -> TwoTables:
    return TwoTables(np.stack([q, q]))


@kernel
def _learner(hyper: Hyperparameters, step: int) -> int:
    """Which table learns on this step: a fair coin."""
    return 1 if uniform(draw(hyper.rule_key, step)) > 0.5 else 0


@kernel
def learn(
    table: Table, memory: TwoTables, hyper: Hyperparameters, experience: Experience, weight: Weight
) -> Backup:
    which = _learner(hyper, experience.step)
    own, other = memory.tables[which], memory.tables[1 - which]
    row = own[experience.next_state, : table.q.shape[1]]  # a length that the compiler knows
    best = greedy(row, draw(hyper.rule_key, experience.step))
    backup = one_step(own, hyper.gamma, experience, best, other[experience.next_state, best])
    own[backup.state, backup.action] = backup.new
    mean = (backup.new + other[backup.state, backup.action]) / 2
    write(table, experience, backup.state, backup.action, mean, 1.0)
    return backup


def explain(context: UpdateContext) -> Iterator[Line]:
    backup, which = context.backup, _learner(context.hyper, context.experience.step)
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
    learn,
    explain,
    new_memory=new_memory,
    tables=tables,
)
