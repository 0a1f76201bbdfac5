"""What a planner keeps beside the table: V, its policy, and how its sweeps have gone."""

from typing import NamedTuple

import numpy as np

from qtui.agents.loop.episode_stats import BUCKETS, RECENT
from qtui.agents.loop.records import Records
from qtui.agents.settings import Settings
from qtui.envs.world import Bools, Floats

SWEEP = np.dtype(
    [
        ("sweep", np.int64),
        ("change", np.float64),  # the largest; in an improvement, the largest gain
        ("flips", np.int64),
        ("state", np.int32),  # where the largest was
        ("improving", np.bool_),
    ]
)

PHASE = np.dtype(
    [
        ("sweeps", np.int64),  # since the start, an improvement or an edit; -1 in a sweep that an edit cut
        ("improvements", np.int64),
        ("settled_at", np.int64),  # the step at which the sweeps converged or were seen not to; else 0
        ("endless", np.int64),  # a state whose value has no limit, or NONE
        ("latest", np.int64),  # the state last backed up
        ("improving", np.bool_),  # in the sweep that the next backup belongs to
        ("improved", np.bool_),  # in the latest backup
    ]
)


class SweepMemory(NamedTuple):
    """A planner's arrays."""

    v: Floats
    previous: Floats  # V as the latest backup's sweep began
    policy: Floats  # [state, action]: its chance
    old_policy: Floats  # of the latest backup's state, before it
    flipped: Bools  # by state: whether its policy changed when it last could
    phase: Records  # one PHASE
    changes: Floats  # the largest in each bucket of sweeps
    recent: Records  # a ring of SWEEP


def new_sweep_memory(q: Floats, settings: Settings) -> SweepMemory:
    v = np.nan_to_num(np.fmax.reduce(q, axis=1))
    return SweepMemory(
        v,
        v.copy(),
        np.zeros(q.shape),
        np.zeros(q.shape[1]),
        np.zeros(len(q), np.bool_),
        np.zeros(1, PHASE),
        np.zeros(BUCKETS),
        np.zeros(RECENT, SWEEP),
    )


def bucket_width(sweeps: int) -> int:
    """The sweeps in a bucket of `changes`. It doubles as they fill up, so memory stays flat."""
    return 1 << (max(sweeps - 1, 0) // BUCKETS).bit_length()


def log_sweep(
    memory: SweepMemory, sweep: int, change: float, flips: int, state: int, improving: bool
) -> None:
    memory.recent[(sweep - 1) % RECENT] = sweep, change, flips, state, improving
    width, changes = bucket_width(sweep), memory.changes
    if width != bucket_width(sweep - 1):
        changes[:] = np.r_[changes.reshape(-1, 2).max(axis=1), np.zeros(BUCKETS // 2)]
    changes[(sweep - 1) // width] = max(changes[(sweep - 1) // width], change)
