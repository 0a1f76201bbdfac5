"""What a frame says of a planner: how its sweeps stand, and what its latest backup lit."""

from typing import NamedTuple

import numpy as np

from qtui.agents.explain.explanation import OBSERVE
from qtui.agents.loop.records import Records
from qtui.agents.planning.explanation import MOST_TERMS, action_phase
from qtui.agents.planning.planner import StateBackup
from qtui.agents.timeline.effects import Effects, StepEffects, row_cells
from qtui.envs.world import Bools, Floats, World


class SweepStatus(NamedTuple):
    """A planner's progress. Its cursor counts backups as steps, and sweeps as episodes."""

    backup: StateBackup | None  # the latest
    sweep: int  # that the latest backup belongs to
    done: int  # of that sweep's backups
    length: int  # of a sweep
    change: float  # the largest so far in that sweep
    improvements: int  # completed
    flipped: Bools  # by state: the arrows that the latest improvement, or value iteration's sweep, changed
    changes: Floats  # the largest in each bucket of sweeps
    width: int  # of a bucket
    recent: Records  # of SWEEP, the newest first
    next_stage: str  # in policy iteration, "evaluate" or "improve": what the next backup is for
    converged: bool
    verdict: str  # that the sweeps have converged, or why they never will; else empty

    @property
    def improving(self) -> bool:
        return bool(self.backup and self.backup.improving)

    @property
    def flips(self) -> int:
        return int(np.count_nonzero(self.flipped))


def backup_effects(world: World, backup: StateBackup) -> StepEffects:
    """Each action lights its own successors. The whole backup lights those that its result rests on.

    A sweep's last backup lights none, so that the sweep's own values are all on show.
    """

    def read(*actions: int) -> tuple[tuple[int, int], ...]:
        terms = (term for action in actions for term in backup.successors[action][:MOST_TERMS])
        states = dict.fromkeys(term.state for term in terms if not (term.ends and world.acts[term.state]))
        return tuple(cell for state in states for cell in row_cells(world, state) or ((state, 0),))

    row = row_cells(world, backup.state)
    taken = [] if backup.ends_sweep else [action for action, p in enumerate(backup.policy) if p > 0]
    whole = Effects(written=row, read=read(*taken))
    by_action = {action_phase(cell[1]): Effects(written=(cell,), read=read(cell[1])) for cell in row}
    return StepEffects(whole, {OBSERVE: Effects(written=row), **by_action})
