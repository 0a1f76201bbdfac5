"""The exact values of a fixed policy, in every state."""

import numpy as np

from qtui.agents.exact.chain import Chain, follow
from qtui.agents.exact.equations import Equations
from qtui.agents.exact.process import process_of
from qtui.agents.exact.solver import Solution
from qtui.agents.exact.totals import loop_signs
from qtui.envs.world import Floats, World


def evaluate(world: World, policy: Floats, gamma: float) -> Solution:
    """The values of `policy`, which holds the chance of each action in each state.

    At γ = 1 a value is ±inf if rewards pile up for ever, and NaN if their sum has no limit.
    """
    process = process_of(world)
    chain = follow(process, np.where(process.allowed, policy, 0.0))
    values = _solved(chain.discounted(gamma)) if gamma < 1 else _undiscounted(chain)
    starts = process.start > 0
    with np.errstate(invalid="ignore"):
        q = np.where(world.legal, process.reward + gamma * process.expected(values), np.nan)
        start_value = float(process.start[starts] @ values[starts])
    return Solution(q, values, start_value, process.reachable, gamma, 0.0)


def _solved(chain: Chain) -> Floats:
    equations = Equations(chain)
    return equations.solve(chain.reward) if equations.reliable else np.full(chain.size, np.nan)


def _undiscounted(chain: Chain) -> Floats:
    values = np.zeros(chain.size)
    paid = chain.leads_to(chain.reward != 0)
    chain = chain.ending_at(~paid).within(paid)
    gains, loses = np.zeros((2, chain.size), dtype=np.bool_)
    if (endless := chain.endless()).any():
        looping, sign = loop_signs(chain.within(endless))
        gains[endless], loses[endless] = looping & (sign >= 0), looping & (sign <= 0)
        gains, loses = chain.leads_to(gains), chain.leads_to(loses)
    totals = np.select([gains & loses, gains, loses], [np.nan, np.inf, -np.inf])
    if (finite := ~(gains | loses)).any():
        totals[finite] = _solved(chain.within(finite))
    values[paid] = totals
    return values
