"""Continuing tasks, in which going on for ever is what a good policy does, and no fault."""

from functools import lru_cache

from qtui.agents.exact.goals import has_goal
from qtui.agents.exact.policies import greedy_chain
from qtui.agents.exact.process import process_of
from qtui.agents.exact.solver import solve
from qtui.envs.world import World

_FAR_SIGHTED = 0.99


@lru_cache(maxsize=4)
def is_continuing(world: World) -> bool:
    """Whether the world has no goal, and either cannot end or is best kept from ending."""
    if world.model is None or has_goal(world):
        return False
    process = process_of(world)
    if not process.ending[process.reachable].any():
        return True
    gamma = _FAR_SIGHTED if world.gamma is None else min(world.gamma, _FAR_SIGHTED)
    return bool(greedy_chain(world, solve(world, gamma).q).endless().any())
