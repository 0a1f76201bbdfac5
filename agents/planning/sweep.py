"""The loop that backs up one state after another. Like the learning loop, it runs at two speeds."""

from collections.abc import Callable
from functools import cache

from qtui.agents.loop import compiler
from qtui.agents.loop.records import Table
from qtui.agents.planning.backup import OutcomeList, action_value
from qtui.agents.planning.memory import SweepMemory
from qtui.agents.planning.planner import Planner
from qtui.envs.world import Floats, Ints

Sweep = Callable[[OutcomeList, Table, SweepMemory, Ints, Floats, float, int, bool], None]


@cache
def sweep_for(planner: Planner) -> Sweep:
    update, improve = planner.update, planner.improve or planner.update
    flips_always = not planner.evaluates

    def sweep(
        outcomes: OutcomeList,
        table: Table,
        memory: SweepMemory,
        states: Ints,
        read: Floats,  # V itself if the backups are in place, and else the last sweep's
        gamma: float,
        step: int,
        improving: bool,
    ) -> None:
        for index in range(len(states)):
            s = states[index]
            q = table.q[s]
            for a in range(len(q)):
                if outcomes.first[s, a] < outcomes.first[s, a + 1]:
                    q[a] = action_value(outcomes, read, s, a, gamma)
                    table.visits[s, a] += 1
                    table.written_at[s, a] = step + index + 1
            if improving:
                memory.flipped[s] = improve(memory.v, memory.policy[s], q, s)
            else:
                flipped = update(memory.v, memory.policy[s], q, s)
                if flips_always:
                    memory.flipped[s] = flipped

    return compiler.named(sweep, planner.title)
