"""A chain's total reward when there is no time limit."""

import math

import numpy as np

from qtui.agents.exact.chain import Chain
from qtui.agents.exact.equations import Equations
from qtui.agents.exact.horizon import by_doubling
from qtui.envs.graph import components
from qtui.envs.world import Bools, Floats

MOST_STATES_TO_DOUBLE = 600
FOR_EVER = 2**256


def discounted_total(chain: Chain, gamma: float) -> float:
    """Every state of `chain` must be one that it visits. NaN if the total has no limit."""
    if gamma < 1:
        return _finite_total(chain.discounted(gamma))
    if not chain.endless().any():
        return _finite_total(chain)
    paid = chain.leads_to(chain.reward != 0)
    chain = chain.ending_at(~paid).within(paid)
    endless = chain.endless()
    if not endless.any():
        return _finite_total(chain)
    rewards = chain.reward[endless]
    gains, loses = rewards.max() > 0, rewards.min() < 0
    if gains and loses:
        looping, sign = loop_signs(chain.within(endless))
        gains, loses = (sign[looping] >= 0).any(), (sign[looping] <= 0).any()
    return math.nan if gains and loses else math.inf if gains else -math.inf


def loop_signs(chain: Chain) -> tuple[Bools, Floats]:
    """The states to which an endless chain keeps returning, and the sign of what a lap pays there."""
    label = components(chain.source, chain.target, chain.size)
    looping = ~np.isin(label, label[chain.source[label[chain.source] != label[chain.target]]])
    first = np.unique(label, return_index=True)[1][label]
    laps = Equations(chain.ending_at(first == np.arange(chain.size)))
    pay, turnover = laps.solve(chain.reward)[first], laps.solve(np.abs(chain.reward))[first]
    return looping, np.sign(pay) * (looping & (np.abs(pay) > 1e-13 * turnover))


def _finite_total(chain: Chain) -> float:
    equations = Equations(chain)
    if equations.reliable:
        return float(chain.start @ equations.solve(chain.reward))
    # An ε-greedy policy that heads away from the goal can take 10²⁰ steps to arrive.
    if chain.size <= MOST_STATES_TO_DOUBLE:
        total, ended = by_doubling(chain, np.c_[chain.reward, chain.ending], FOR_EVER)
        if math.isclose(ended, chain.start.sum(), rel_tol=1e-12):
            return float(total)
    return math.nan
