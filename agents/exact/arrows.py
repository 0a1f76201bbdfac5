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
    return equally_good(world, solution.q, process_of(world).allowed & solution.reachable[:, None])


def equally_good(world: World, q: Floats, usable: Bools) -> Bools:
    """Which of the `usable` actions are as good as their state's best, but for rounding."""
    best = np.where(usable, q, -np.inf).max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        near = best - q <= TIE * (np.abs(best) + np.abs(process_of(world).reward)) + 1e-280
    good: Bools = usable & (near | (q == best))
    return good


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


def state_value_error(world: World, v: Floats, solution: Solution) -> float:
    """The root mean square of V − V*, over the states that are acted in and have a finite true value."""
    states = world.acts & np.isfinite(solution.values)
    with np.errstate(over="ignore"):
        return float(np.sqrt(np.square(v[states] - solution.values[states]).sum() / max(states.sum(), 1)))
