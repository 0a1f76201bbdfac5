"""How a learned table differs from Q*: its wrong arrows, and the error in its values."""

import numpy as np

from qtui.agents.exact.chain import evenly, follow
from qtui.agents.exact.process import process_of
from qtui.agents.exact.solver import Solution
from qtui.agents.greedy import best_actions
from qtui.envs.world import Bools, Floats, World

# Relative, since far from the goal the right values may all be as small as 1e-20.
TIE = 1e-11


def optimal_actions(world: World, solution: Solution) -> Bools:
    """Which actions of reachable states are as good as the best, but for rounding."""
    process = process_of(world)
    usable = process.allowed & solution.reachable[:, None]
    q = np.where(usable, solution.q, 0.0)
    best = np.where(usable, q, q.min()).max(axis=1, keepdims=True)
    optimal: Bools = usable & (best - q <= TIE * (np.abs(best) + np.abs(process.reward)) + 1e-280)
    return optimal


def wrong_arrows(world: World, q: Floats, solution: Solution) -> Bools:
    """The reachable states that show an arrow which is not optimal.

    One of several optimal arrows is wrong too if the arrows never end from there, though optimal ones could.
    """
    process = process_of(world)
    greedy, optimal = best_actions(q, process.allowed), optimal_actions(world, solution)
    shown = solution.reachable & (greedy != process.allowed).any(axis=1)
    wrong = (greedy & ~optimal).any(axis=1)
    stuck = follow(process, evenly(greedy)).endless() & (optimal.sum(axis=1) > 1)
    if stuck.any():
        wrong |= stuck & ~follow(process, evenly(optimal)).endless()
    marked: Bools = shown & wrong
    return marked


def value_error(world: World, q: Floats, solution: Solution) -> float:
    """The root mean square of Q − Q*, over the actions of reachable states."""
    cells = world.legal & solution.reachable[:, None]
    with np.errstate(over="ignore"):
        return float(np.sqrt(np.square(q[cells] - solution.q[cells]).sum() / max(cells.sum(), 1)))
