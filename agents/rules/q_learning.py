"""Q-learning (Sutton & Barto, section 6.5): bootstrap from the best next action."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, instead, target_line, update_line
from qtui.agents.loop.backup import apply, one_step
from qtui.agents.loop.exploration import EXPLORATIONS, Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import EVERYTHING, NONE, Backup, Experience, Hyperparameters, Table
from qtui.agents.loop.rows import highest, nth_best
from qtui.agents.loop.steps import next_choice_bits
from qtui.agents.rule import Rule

TERM = "max Q(s',·)"


@kernel
def backup(table: Table, hyper: Hyperparameters, experience: Experience) -> Backup:
    row = table.q[experience.next_state]
    best = highest(row)
    source = nth_best(row, best, 0) if experience.detail == EVERYTHING else NONE
    return one_step(table.q, hyper.gamma, experience, source, best)


@kernel
def learn(
    table: Table, memory: tuple[()], hyper: Hyperparameters, experience: Experience, weight: Weight
) -> Backup:
    return apply(table, experience, backup(table, hyper, experience))


def explain(context: UpdateContext) -> Iterator[Line]:
    experience, row = context.experience, context.next_row
    bits = next_choice_bits(context.hyper, experience.step, experience.truncated)
    sarsas = EXPLORATIONS[context.settings.exploration].choose(row, experience.level, bits).action
    yield target_line(context, TERM, instead(context, f"Sarsa ({context.next_symbol(sarsas)})", row[sarsas]))
    yield update_line(context)


RULE = Rule("Q-learning", "Learns the best policy's values, whatever it does itself.", learn, explain)
