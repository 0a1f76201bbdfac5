"""The arithmetic that every rule shares, and the one way of writing to the table."""

from typing import Any, TypeVar

import numpy as np

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import EVERYTHING, FLIPPED, NONE, WRITTEN, Backup, Experience, Table
from qtui.agents.loop.rows import flips
from qtui.envs.world import Floats

Value = TypeVar("Value", float, Floats)


@kernel
def td_target(reward: Value, gamma: Value | float, bootstrap: Value) -> Value:
    return reward + gamma * bootstrap


@kernel
def moved_towards(old: Value, target: Value, alpha: Value | float) -> Value:
    return old + alpha * (target - old)


@kernel
def one_step(values: Floats, gamma: float, experience: Experience, source: int, bootstrap: float) -> Backup:
    """Move the value of the action just taken towards its TD target. Nothing is written yet."""
    if experience.terminated:
        source, bootstrap = NONE, 0.0
    target = td_target(experience.reward, gamma, bootstrap)
    old = values[experience.state, experience.choice.action]
    new = moved_towards(old, target, experience.alpha)
    return Backup(experience.state, experience.choice.action, source, bootstrap, target, old, new)


@kernel
def next_value(table: Table, experience: Experience) -> float:
    """Q(s', a'), for a rule that chooses before it learns."""
    return 0.0 if experience.terminated else table.q[experience.next_state, experience.next_choice.action]


@kernel
def back_up(table: Table, experience: Experience, cell: Any, bootstrap: float, target: float) -> Backup:
    """Move the value of an earlier `cell`, a record with a state and an action, towards `target`."""
    state, action = int(np.int64(cell["state"])), int(np.int64(cell["action"]))
    old = table.q[state, action]
    new = moved_towards(old, target, experience.alpha)
    return apply(
        table, experience, Backup(state, action, experience.next_choice.action, bootstrap, target, old, new)
    )


@kernel
def apply(table: Table, experience: Experience, backup: Backup) -> Backup:
    write(table, experience, backup.state, backup.action, backup.new, 1.0)
    return backup


@kernel
def write(table: Table, experience: Experience, state: int, action: int, new: float, weight: float) -> None:
    if experience.detail:
        table.counts[FLIPPED] += 1 if flips(table.q[state], action, new) else 0
        if experience.detail == EVERYTHING:
            _list_write(table, state, action, new, weight)
    table.q[state, action] = new
    table.written_at[state, action] = experience.step


@kernel
def _list_write(table: Table, state: int, action: int, new: float, weight: float) -> None:
    if table.counts[WRITTEN] < len(table.writes):
        entry = table.writes[table.counts[WRITTEN]]
        entry["state"] = state
        entry["action"] = action
        entry["old"] = table.q[state, action]
        entry["new"] = new
        entry["weight"] = weight
    table.counts[WRITTEN] += 1
