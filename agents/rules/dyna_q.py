"""Dyna-Q (Sutton & Barto, section 8.2): after each real step, Q-learning on remembered ones."""

from collections.abc import Iterator

import numpy as np

from qtui.agents.explain.lines import Line, UpdateContext, target_line, update_line, writes_line
from qtui.agents.loop.backup import apply, back_up, td_target
from qtui.agents.loop.draws import below, draw
from qtui.agents.loop.exploration import Weight
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs, find_or_add, new_pairs
from qtui.agents.loop.records import Backup, Experience, Hyperparameters, Table
from qtui.agents.loop.rows import highest
from qtui.agents.notation import counted
from qtui.agents.rule import Rule
from qtui.agents.rules import q_learning
from qtui.agents.settings import Settings
from qtui.envs.world import Floats


def new_memory(q: Floats, settings: Settings) -> Pairs:
    return new_pairs(q, reward=np.float64, next_state=np.int32, terminated=np.bool_)


@kernel
def learn(
    table: Table, model: Pairs, hyper: Hyperparameters, experience: Experience, weight: Weight
) -> Backup:
    backup = apply(table, experience, q_learning.backup(table, hyper, experience))
    latest = model.entries[find_or_add(model, backup.state, backup.action)]
    latest["reward"] = experience.reward
    latest["next_state"] = experience.next_state
    latest["terminated"] = experience.terminated

    key = draw(hyper.rule_key, experience.step)
    for replay in range(hyper.planning_steps):
        seen = model.entries[below(draw(key, replay), model.size[0])]
        bootstrap = 0.0 if seen["terminated"] else highest(table.q[seen["next_state"]])
        back_up(table, experience, seen, bootstrap, td_target(seen["reward"], hyper.gamma, bootstrap))
    return backup


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, q_learning.TERM)
    yield update_line(context)
    if context.written > 1:
        replays = context.writes[1:]
        moved = replays[replays["old"] != replays["new"]]
        summary = f"{counted(len(replays), 'replay')}, {len(moved)} with a change"
        yield writes_line(context, "planning", summary, moved)


RULE = Rule(
    "Dyna-Q",
    "Remembers what each action did, and replays those memories between steps.",
    learn,
    explain,
    settings=("planning_steps",),
    new_memory=new_memory,
)
