"""What the rules share that learn V under a fixed policy.

V lives in the table: each of a state's actions holds that state's value. Rewinding, saving and a value's
history therefore work as they do for Q, and no action is ever greedy.
"""

from typing import Any, NamedTuple

from qtui.agents.loop.backup import Values, write
from qtui.agents.loop.draws import Bits, uniform
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import BY_POLICY, FLIPPED, Choice
from qtui.envs.world import Floats


class _StateValuesFields(NamedTuple):
    """The field of `StateValues`."""

    values: Values


_Untyped: Any = _StateValuesFields  # a type checker would take `V[s]` for one of the tuple's own items


@kernel
class StateValues(_Untyped):  # type: ignore[misc]
    """V as a rule sees it."""

    def __getitem__(self, state: int) -> float:
        value: float = self.values.table.q[state, 0]
        return value

    def __setitem__(self, state: int, new: float) -> None:
        write_state(self, state, new, 1.0)


@kernel
def write_state(V: StateValues, state: int, new: float, weight: float) -> None:
    """It counts as one write, of the first action, which flips no arrow."""
    table, step, detail = V.values
    flipped = table.counts[FLIPPED]
    write(V.values, state, 0, new, weight)
    if detail:
        table.counts[FLIPPED] = flipped
    for action in range(1, table.q.shape[1]):
        if table.q[state, action] == table.q[state, action]:
            table.q[state, action], table.written_at[state, action] = new, step


@kernel
def follow_policy(policy: Floats, s: int, bits: Bits) -> Choice:
    chosen, left = 0, uniform(bits)
    for action in range(policy.shape[1]):
        if policy[s, action] > 0 and left > 0:
            chosen = action
        left -= policy[s, action]
    return Choice(chosen, BY_POLICY, policy[s, chosen], 0)
