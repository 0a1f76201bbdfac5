"""The exact values against which `--measure error` measures a run's V."""

from functools import lru_cache

import numpy as np

from qtui.agents.algorithms import predicts
from qtui.agents.exact.solver import solve
from qtui.agents.fixed_policy import finite_values
from qtui.agents.settings import Settings
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, World


def exact_values(world: World, settings: Settings) -> Floats:
    """V of the policy that is evaluated, or else V*. It is NaN for a state that is never acted in."""
    if world.model is None:
        raise InputError(
            f"{world.title} has no transition table, so there are no exact values to measure by."
        )
    return _exact_values(world, settings.gamma, settings.policy if predicts(settings) else "")


@lru_cache(maxsize=16)
def _exact_values(world: World, gamma: float, policy: str) -> Floats:
    solution = finite_values(world, Settings(gamma=gamma, policy=policy)) if policy else solve(world, gamma)
    return np.where(world.acts & solution.reachable, solution.values, np.nan)
