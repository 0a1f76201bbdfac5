"""Whether sweeps can converge. No number of sweeps can show that, so it is worked out from the model."""

from functools import lru_cache

import numpy as np

from qtui.agents.exact.chain import evenly, follow
from qtui.agents.exact.evaluation import evaluate
from qtui.agents.exact.process import process_of
from qtui.agents.exact.solver import Diverges, solve
from qtui.agents.loop.records import NONE
from qtui.envs.world import Floats, World


def endless_under(world: World, policy: Floats) -> int:
    """At γ = 1, a state whose value under `policy` has no limit, or NONE."""
    process = process_of(world)
    if not follow(process, policy * process.allowed).endless().any():
        return NONE
    return _first_unbounded(evaluate(world, policy, 1.0).values)


@lru_cache(maxsize=2)
def endless_at_best(world: World) -> int:
    """At γ = 1, a state whose optimal value has no limit, or NONE."""
    process = process_of(world)
    loop_may_pay = ((process.reward > 0) & (process.ending == 0)).any()
    if not loop_may_pay and not follow(process, evenly(process.allowed)).endless().any():
        return NONE
    try:
        return _first_unbounded(solve(world, 1.0).values)
    except Diverges as error:
        return error.state


def _first_unbounded(values: Floats) -> int:
    return int(next(iter(np.flatnonzero(~np.isfinite(values))), NONE))
