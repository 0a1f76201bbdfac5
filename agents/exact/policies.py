"""How good a table's greedy policy is, worked out exactly. Ties are split evenly."""

from typing import NamedTuple

import numpy as np

from qtui.agents.exact.chain import Chain, evenly, follow
from qtui.agents.exact.goals import has_goal
from qtui.agents.exact.horizon import totals_within
from qtui.agents.exact.process import model_of, process_of
from qtui.agents.exact.totals import discounted_total
from qtui.agents.greedy import best_actions
from qtui.envs.world import Bools, Floats, World


class Assessment(NamedTuple):
    """The exact means of a greedy policy's test episodes."""

    loops: bool  # it can reach a state from which it never ends
    success_rate: float | None  # None in a world with no goal
    mean_return: float  # undiscounted
    mean_steps: float
    certain: bool  # there is only one possible path
    cut_short: float  # the share that the time limit ends


def policy_value(world: World, q: Floats, gamma: float, epsilon: float = 0.0) -> float:
    """The value of the start under the ε-greedy policy, with no time limit.

    At γ = 1 it is ±inf if rewards pile up for ever, and NaN if their sum has no limit or
    episodes are too long to add up: over 10¹³ steps in a large world, or 10⁷⁵ in a small one.
    """
    return discounted_total(greedy_chain(world, q, epsilon), gamma)


def value_in_time(world: World, q: Floats, gamma: float, time_limit: int) -> float:
    """The value of the start under the greedy policy, if the time limit ends its episodes."""
    chain = greedy_chain(world, q).discounted(gamma)
    return float(totals_within(chain, chain.reward[:, None], time_limit)[0])


def greedy_chain(world: World, q: Floats, epsilon: float = 0.0) -> Chain:
    """The Markov chain of the ε-greedy policy, over the states that it visits."""
    process = process_of(world)
    policy = evenly(best_actions(q, process.allowed))
    if epsilon:
        policy = (1 - epsilon) * policy + epsilon * evenly(process.allowed)
    chain = follow(process, policy)
    return chain.within(process.reachable if epsilon else chain.visited())


def assess(world: World, q: Floats, time_limit: int) -> Assessment:
    """What endlessly many test episodes would show. A `time_limit` of 0 means none."""
    process = process_of(world)
    greedy = best_actions(q, process.allowed)
    whole = follow(process, evenly(greedy))
    visited = whole.visited()
    chain = whole.within(visited)
    success, mean_return, mean_steps, ended = _totals(chain, time_limit)
    return Assessment(
        loops=bool(chain.endless().any()),
        success_rate=min(max(success, 0.0), 1.0) if has_goal(world) else None,
        mean_return=mean_return,
        mean_steps=mean_steps,
        certain=_has_one_path(world, greedy & visited[:, None]),
        cut_short=max(1 - ended, 0.0) if time_limit else 0.0,
    )


def _totals(chain: Chain, time_limit: int) -> list[float]:
    rewards = (chain.winning, chain.reward, np.ones(chain.size), chain.ending)
    if time_limit:
        return [float(total) for total in totals_within(chain, np.stack(rewards, axis=1), time_limit)]
    return [discounted_total(chain._replace(reward=reward), 1.0) for reward in rewards]


def _has_one_path(world: World, taken: Bools) -> bool:
    model = model_of(world)
    possible = taken[:, :, None] & (model.probability > 0)
    if np.count_nonzero(model.start) > 1 or taken.sum(axis=1).max() > 1 or model.spread[possible].any():
        return False
    # An action may list the same outcome several times.
    same_state = np.diff(possible.nonzero()[0]) == 0
    results = np.stack([model.next_state[possible], model.reward[possible], model.ends[possible]])
    return not np.diff(results)[:, same_state].any()
