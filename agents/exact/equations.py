"""The linear equations of a chain, v = r + Pv, solved to the last digit."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from qtui.agents.exact.chain import Chain
from qtui.envs.world import Floats

DENSE_STATES = 200
# A chance of ending that keeps the matrix regular. Refinement takes its effect out again.
LEAK = 2.0**-48
MOST_REFINEMENTS = 14
MOST_ERROR = 0.05

Solver = Callable[[Floats], Floats]


class Equations:
    """A chain's linear equations, factorised once and then solved for any rewards."""

    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        # Values from rewards, and the mean number of visits to each state from a start.
        self.roughly, self.visits = _factorise(chain)

    @cached_property
    def errors(self) -> Floats:
        """By state, the relative error of `roughly`. It nears 1 as episodes near 10¹⁴ steps."""
        # Every episode ends exactly once, so the right answer here is 1.
        errors: Floats = np.abs(self.roughly(self.chain.ending) - 1)
        return errors

    @cached_property
    def error(self) -> float:
        return float(self.errors.max(initial=0))

    @property
    def reliable(self) -> bool:
        return self.error < MOST_ERROR

    def solve(self, reward: Floats, guess: Floats | None = None, tolerance: float = 1e-16) -> Floats:
        """Each state's total of `reward`. What lies too far ahead to be `reliable` is taken from `guess`."""
        values = self.roughly(reward) if guess is None else guess + self._correction(reward, guess)
        for refinement in range(1, MOST_REFINEMENTS):
            if self.error**refinement < tolerance:
                break
            values = values + self._correction(reward, values)
        return values

    def _correction(self, reward: Floats, values: Floats) -> Floats:
        # Written in differences, the residual does not depend on chances adding up to exactly 1.
        chain = self.chain
        drift = chain.chance * (values[chain.target] - values[chain.source])
        return self.roughly(reward - chain.ending * values + np.bincount(chain.source, drift, chain.size))


def _factorise(chain: Chain) -> tuple[Solver, Solver]:
    diagonal = 1.0 if chain.ending.min(initial=1) > LEAK else 1 + LEAK
    # Neither way pivots, so a value of 1e-200 far from the goal is as exact as a 1 beside it.
    if chain.size <= DENSE_STATES:
        transposed = np.linalg.inv(diagonal * np.eye(chain.size) - chain.dense().T)
        return transposed.T.dot, transposed.dot

    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    matrix = (diagonal * eye_array(chain.size) - chain.sparse()).tocsc()
    factors = splu(matrix, permc_spec="COLAMD", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return factors.solve, partial(factors.solve, trans="T")
