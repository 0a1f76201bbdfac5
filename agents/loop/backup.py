"""The one way of writing to the table, and a TD update's arithmetic for those who retrace one."""

from typing import Any, NamedTuple, TypeVar

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import EVERYTHING, FLIPPED, WRITTEN, Table
from qtui.agents.loop.rows import flips
from qtui.envs.world import Floats

Value = TypeVar("Value", float, Floats)


@kernel
def td_target(reward: Value, gamma: Value | float, bootstrap: Value) -> Value:
    return reward + gamma * bootstrap


@kernel
def moved_towards(old: Value, target: Value, alpha: Value | float) -> Value:
    return old + alpha * (target - old)


class _ValuesFields(NamedTuple):
    """The fields of `Values`."""

    table: Table
    step: int
    detail: int


_Untyped: Any = _ValuesFields  # a type checker would take `Q[s]` for one of the tuple's own items


@kernel
class Values(_Untyped):  # type: ignore[misc]
    """Q as a rule sees it. It is indexed like the array, and each write is noted for the debugger."""

    def __getitem__(self, index: int | tuple[int, int]) -> Any:
        return self.table.q[index]

    def __setitem__(self, cell: tuple[int, int], new: float) -> None:
        write(self, cell[0], cell[1], new, 1.0)


@kernel
def write(values: Values, state: int, action: int, new: float, weight: float) -> None:
    table = values.table
    if values.detail:
        table.counts[FLIPPED] += 1 if flips(table.q[state], action, new) else 0
        if values.detail == EVERYTHING:
            _list_write(table, state, action, new, weight)
    table.q[state, action] = new
    table.written_at[state, action] = values.step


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
