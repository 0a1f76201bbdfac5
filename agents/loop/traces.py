"""Replacing eligibility traces (Sutton & Barto, chapter 12), kept only while they matter."""

import numpy as np

from qtui.agents.loop.backup import write
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.pairs import Pairs, find_or_add, new_pairs, remove
from qtui.agents.loop.records import Backup, Experience, Hyperparameters, Table
from qtui.agents.settings import Settings
from qtui.envs.world import Floats

FAINTEST = 1e-12


def new_traces(q: Floats, settings: Settings) -> Pairs:
    return new_pairs(q, trace=np.float64)


@kernel
def spread(
    table: Table, traces: Pairs, hyper: Hyperparameters, experience: Experience, backup: Backup, cut: bool
) -> Backup:
    """Fade the traces, or `cut` them; then share this step's TD error out along them."""
    if cut or experience.episode_step == 1:
        traces.size[0] = 0
    own = find_or_add(traces, backup.state, backup.action)
    fading = hyper.gamma * hyper.trace_decay
    change = experience.alpha * (backup.target - backup.old)
    for slot in range(traces.size[0] - 1, -1, -1):
        entry = traces.entries[slot]
        entry["trace"] = trace = 1.0 if slot == own else entry["trace"] * fading
        if trace < FAINTEST:
            remove(traces, slot)
        else:
            state, action = entry["state"], entry["action"]
            write(table, experience, state, action, table.q[state, action] + change * trace, trace)
    return backup
