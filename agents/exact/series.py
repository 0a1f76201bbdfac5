"""Totals within a long time limit, as a series of discrete Laguerre functions.

Large maps need this under their default time limit. On a 256×256 map that is 262,144 steps, an untrained
policy often outlasts it, and the matrix is too large to square. Taking the steps one by one is then over
twenty times slower than the series.

With a discount a and W = (P − a)(1 − aP)⁻¹, the sum of Pᵗ for t < limit is (1 − aP)⁻¹ times a power
series in W. A hundred or so terms give ten digits, whatever the limit. What they cannot resolve is
where in its last lap a strictly periodic loop stops: that is averaged over.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from qtui.agents.exact.chain import Chain
from qtui.agents.exact.equations import Equations
from qtui.envs.world import Floats

TOLERANCE = 1e-9


def by_series(chain: Chain, rewards: Floats, limit: int, count: int) -> tuple[Floats, bool]:
    """The totals from `count` terms, and whether they have settled."""
    discount = 1 - max(count / 4 / limit, 2.0**-45)
    terms = np.array(list(islice(_terms(chain, rewards, discount), count)))
    sums = (_weights(discount, limit, count)[:, None] * terms).cumsum(axis=0)
    totals, earlier = _centre(sums[count // 4 :]), _centre(sums[count // 4 : -count // 8])
    scale = np.maximum(np.abs(totals), np.abs(rewards).max(axis=0))
    return totals, bool((np.abs(totals - earlier) <= TOLERANCE * scale).all())


def _terms(chain: Chain, rewards: Floats, discount: float) -> Iterator[Floats]:
    """start · Wᵏ(1 − aP)⁻¹ · rewards, for k = 0, 1, 2…"""
    equations = Equations(chain.discounted(discount))
    where = chain.start
    gain = (1 - discount) * (1 + discount)
    while True:
        # Moving the start forward serves all columns in one solve, but only values can be refined.
        if equations.error < TOLERANCE / 10:
            visits = equations.visits(where)
            yield visits @ rewards
            where = (gain * visits - where) / discount
        else:
            values = np.stack([equations.solve(column, tolerance=TOLERANCE / 10) for column in rewards.T], 1)
            yield where @ values
            rewards = (gain * values - rewards) / discount


def _weights(discount: float, limit: int, count: int) -> Floats:
    """The Taylor coefficients in w of (1 + a)(1 − p^limit) / (1 − w), where p = (w + a) / (1 + aw)."""
    points = 16 * count
    radius = 1e-16 ** (1 / points)
    w = radius * np.exp(2j * np.pi * np.arange(points) / points)
    log_p = -2 * np.arctanh((1 - discount) * (1 - w) / ((1 + discount) * (1 + w)))
    power = np.fft.fft(np.exp(limit * log_p))[:count].real / points / radius ** np.arange(count)
    weights: Floats = (1 + discount) * (1 - power.cumsum())
    return weights


def _centre(sums: Floats) -> Floats:
    """What partial sums swing about."""
    centre: Floats = np.average(sums, axis=0, weights=np.kaiser(len(sums), 28))
    return centre
