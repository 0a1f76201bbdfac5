"""How the loop calls a user's `update` and `choose`, and finds out what they did."""

import math
import random
from collections.abc import Callable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from qtui.agents.loop.arguments import Choose, Learn, adapter
from qtui.agents.loop.backup import Values, write
from qtui.agents.loop.draws import Bits, draw
from qtui.agents.loop.exploration import Weight, judged
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import (
    EVERYTHING,
    NO_BACKUP,
    NONE,
    Backup,
    Choice,
    Experience,
    Hyperparameters,
    Table,
)
from qtui.agents.loop.rows import row_max_of
from qtui.agents.user_rules.memory import InterpretedMemory, UserMemory
from qtui.agents.user_rules.rng import Rng
from qtui.envs.world import Floats

Call = Callable[..., Any]

# The arguments that each function may name, besides `rng` and its own tables.
ARGUMENTS = {
    "update": (
        "Q", "N", "s", "a", "r", "s2", "a2", "terminated", "truncated",
        "alpha", "gamma", "epsilon", "trace_decay", "planning_steps", "step", "episode",
    ),
    "choose": ("Q", "N", "s", "gamma", "epsilon", "step", "episode"),
}  # fmt: skip
WRITER = "_writer"  # the extra argument of an `update` whose stores have been rewritten


class NotFinite(ArithmeticError):
    """A rule gave Q a value that is NaN or infinite."""


class NoSuchAction(ValueError):
    """`choose` returned something that is not one of the state's actions."""


def call_of(kind: str, function: FunctionType, tables: Sequence[str], **extra: Any) -> Call:
    """`function` behind a fixed list of arguments. It also gets whichever of the `extra` ones it names."""
    takes = ", ".join([*ARGUMENTS[kind], "tables", "bits", WRITER])
    places = {name: name for name in (*ARGUMENTS[kind], WRITER, *extra)} | {"rng": "Rng(bits)"}
    places |= {name: f"tables[{index}]" for index, name in enumerate(tables)}
    call: Call = adapter(function, takes, places, returns=kind == "choose", Rng=Rng, **extra)
    return call


def interpreted(call: Call, kind: str, reseeds: bool) -> Call:
    """`call` with the guards that compiled code has in its types, and random numbers that can be rewound."""

    def guarded(q: Floats, visits: Any, *others: Any) -> Any:
        if reseeds:
            seed = int(others[-2][0])
            random.seed(seed)
            np.random.seed(seed >> 32)
        result = call(q if kind == "update" else _read_only(q), _read_only(visits), *others)
        if kind == "choose" and not isinstance(result, int | np.integer):
            raise NoSuchAction
        return result

    return guarded


def _read_only(array: Any) -> Any:
    view = array.view()
    view.flags.writeable = False
    return view


def store(writer: Values, state: int, action: int, new: float) -> None:
    """`Q[state, action] = new`, noted for the debugger."""
    states, actions = writer.table.q.shape
    if writer.table.q[state, action] != -math.inf:
        if not math.isfinite(new):
            raise NotFinite
        write(
            writer,
            state + states if state < 0 else state,
            action + actions if action < 0 else action,
            float(new),
            1.0,
        )


@kernel
def _fill_missing(q: Floats, memory: UserMemory, value: float) -> None:
    """While a user's code runs, a missing action is worth -inf, which `max` and `argmax` pass over."""
    for index in range(len(memory.missing)):
        state, action = memory.missing[index] // q.shape[1], memory.missing[index] % q.shape[1]
        q[state, action] = value
        for which in range(len(memory.tables)):
            memory.tables[which, state, action] = value


def learning_with(call: Call, stores: bool, copy: Call, find_change: Call) -> Learn:
    """Unless `call` `stores` through the writer, its changes are found by comparing the whole table."""

    def learn(
        table: Table, memory: UserMemory, hyper: Hyperparameters, experience: Experience, weight: Weight
    ) -> Backup:
        q, state, action = table.q, experience.state, experience.choice.action
        old, writer = q[state, action], Values(table, experience.step, experience.detail)
        if experience.detail == EVERYTHING or not stores:
            copy(q, memory.before[0])
        if experience.detail == EVERYTHING:
            for which in range(len(memory.tables)):
                copy(memory.tables[which], memory.before[which + 1])
        memory.bits[0] = draw(hyper.rule_key, experience.step)
        _fill_missing(q, memory, -math.inf)
        call(
            q, table.visits, state, action, experience.reward, experience.next_state,
            experience.next_choice.action, experience.terminated, experience.truncated, experience.alpha,
            hyper.gamma, experience.level, hyper.trace_decay, hyper.planning_steps, experience.step,
            experience.episode, memory.tables, memory.bits, writer,
        )  # fmt: skip
        _fill_missing(q, memory, math.nan)
        if not stores:
            _note_changes(writer, memory.before[0], find_change, state, action)
        if table.written_at[state, action] != experience.step:
            return NO_BACKUP
        new = q[state, action]
        target = old + (new - old) / experience.alpha if experience.alpha else math.nan
        return Backup(state, action, NONE, math.nan, target, old, new)

    return learn


@kernel
def _note_changes(writer: Values, before: Floats, find_change: Call, state: int, action: int) -> None:
    """Make each change again through `write`. With none, Q[state, action] counts as written."""
    q = writer.table.q
    index = find_change(q, before, 0)
    if index == NONE:
        write(writer, state, action, q[state, action], 1.0)
    while index != NONE:
        state, action = index // q.shape[1], index % q.shape[1]
        new, q[state, action] = q[state, action], before[state, action]
        if not math.isfinite(new):
            raise NotFinite
        write(writer, state, action, new, 1.0)
        index = find_change(q, before, index + 1)


def choosing_with(call: Call) -> Choose:
    def choose(
        table: Table, memory: UserMemory, hyper: Hyperparameters, state: int, step: int, episode: int,
        level: float, bits: Bits,
    ) -> Choice:  # fmt: skip
        q = table.q
        memory.bits[0] = bits
        _fill_missing(q, memory, -math.inf)
        action = call(
            q, table.visits, state, hyper.gamma, level, step, episode, memory.tables, memory.bits, 0
        )
        _fill_missing(q, memory, math.nan)
        row_max = row_max_of(q[state])
        if not 0 <= action < row_max.actions:
            raise NoSuchAction
        return judged(q[state], row_max, int(np.int64(action)), math.nan)

    return choose


def with_variables(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `Learn` or a `Choose` that runs with the run's own variables in place."""

    def wrapped(table: Table, memory: InterpretedMemory, hyper: Hyperparameters, *others: Any) -> Any:
        if isinstance(others[0], Experience) and others[0].detail == EVERYTHING:
            memory.variables_before.take_from(memory.variables)
        with memory.variables.in_place():
            return function(table, memory, hyper, *others)

    return wrapped
