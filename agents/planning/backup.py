"""The expected backup, Σ p·(r + γ·V(s′)), which every planner is made from."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from qtui.agents.exact.arrows import TIE
from qtui.agents.exact.process import model_of
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.rows import highest
from qtui.envs.world import Bools, Floats, Ints, World


class OutcomeList(NamedTuple):
    """Every possible outcome of every action, in the order of states and then of actions."""

    first: Ints  # [state, action]: where its outcomes begin. They end where the next column's begin.
    probability: Floats
    reward: Floats
    next_state: Ints
    ends: Bools


@lru_cache(maxsize=2)
def outcomes_of(world: World) -> OutcomeList:
    model = model_of(world)
    possible = (model.probability > 0) & (world.legal & world.acts[:, None])[:, :, None]
    bounds = np.r_[0, possible.sum(axis=2).cumsum()]
    first = np.c_[bounds[:-1].reshape(world.shape), bounds[world.shape[1] :: world.shape[1]]]
    next_state = model.next_state[possible].astype(np.int64)
    ends = model.ends[possible] | ~world.acts[next_state]
    return OutcomeList(first, model.probability[possible], model.reward[possible], next_state, ends)


@kernel
def action_value(outcomes: OutcomeList, V: Floats, s: int, a: int, gamma: float) -> float:
    """Σ p·(r + γ·V(s′)), where nothing is added from beyond an episode's end."""
    total = 0.0
    for index in range(outcomes.first[s, a], outcomes.first[s, a + 1]):
        p, r, s2 = outcomes.probability[index], outcomes.reward[index], outcomes.next_state[index]
        total += p * (r if outcomes.ends[index] else r + gamma * V[s2])
    return total


class Successor(NamedTuple):
    """One term of an action's value."""

    probability: float
    reward: float
    state: int
    ends: bool
    value: float  # V(s′) as it was read; 0 if the episode ends


def successors(outcomes: OutcomeList, V: Floats, s: int, a: int) -> tuple[Successor, ...]:
    """The terms of `action_value`, the likeliest first. Outcomes that are alike make one term."""
    own = slice(outcomes.first[s, a], outcomes.first[s, a + 1])
    merged: dict[tuple[float, int, bool], float] = {}
    for p, r, s2, ends in zip(*(column[own].tolist() for column in outcomes[1:]), strict=True):
        merged[r, s2, ends] = merged.get((r, s2, ends), 0.0) + p
    terms = (Successor(p, r, s2, ends, 0.0 if ends else float(V[s2])) for (r, s2, ends), p in merged.items())
    return tuple(sorted(terms, key=lambda term: -round(term.probability, 12)))


@kernel
def make_greedy(pi: Floats, q: Floats, keep: bool) -> bool:
    """Share a state's policy evenly among its best actions, and say whether that changed it.

    With `keep`, a policy that takes only best actions is left as it is.
    """
    best = highest(q)
    least = best - TIE * abs(best)  # the order of a sum must not break a tie
    ties, worse, unused = 0, False, False
    for a in range(len(q)):
        if q[a] >= least:
            ties += 1
            unused = unused or pi[a] == 0
        elif pi[a] > 0:
            worse = True
    if not worse and (keep or not unused):
        return False
    for a in range(len(q)):
        pi[a] = 1 / ties if q[a] >= least else 0.0
    return True
