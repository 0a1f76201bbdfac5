"""The `policy` setting: the fixed policy whose values prediction and policy evaluation work out.

It is `random`, `optimal`, or a table. A table is held in the setting's own text, after its name and a
colon, so it travels wherever settings do, and a saved run needs no other file.
"""

import base64
import binascii
import re
import zlib
from functools import lru_cache

import numpy as np

from qtui.agents.exact.arrows import equally_good
from qtui.agents.exact.chain import evenly
from qtui.agents.exact.evaluation import evaluate
from qtui.agents.exact.solver import Solution, solve
from qtui.agents.greedy import best_actions
from qtui.agents.settings import Settings, shown
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, World

_TYPED_SUM = 0.011  # how far from 1 a row such as 0.33, 0.33, 0.33 adds up


def policy_of(world: World, settings: Settings) -> Floats:
    """The chance of each action in each state, read-only. Every row adds up to 1."""
    return _chances(world, settings.policy, settings.gamma if settings.policy == "optimal" else 0.0)


def true_values(world: World, settings: Settings) -> Solution:
    """The exact V and Q of the settings' policy, at their γ."""
    return evaluate(world, policy_of(world, settings), settings.gamma)


def finite_values(world: World, settings: Settings) -> Solution:
    """As `true_values`, but remembered, and refused unless every reachable state's is finite."""
    return _finite_values(world, settings.policy, settings.gamma)


@lru_cache(maxsize=4)
def _finite_values(world: World, policy: str, gamma: float) -> Solution:
    if world.model is None:
        raise InputError(f"{world.title} has no transition table, so its true values are not known.")
    solution = true_values(world, Settings(policy=policy, gamma=gamma))
    if not np.isfinite(solution.values[solution.reachable]).all():
        raise InputError("At γ 1 this policy has no finite values, since it may never end.")
    return solution


@lru_cache(maxsize=4)
def _chances(world: World, policy: str, gamma: float) -> Floats:
    if policy == "random":
        chances = evenly(world.legal)
    elif policy == "optimal":
        chances = evenly(equally_good(world, solve(world, gamma).q, world.legal))
    else:
        chances = _unpacked(policy, world)
    chances.flags.writeable = False
    return chances


def _unpacked(policy: str, world: World) -> Floats:
    try:
        packed = base64.b64decode(policy.partition(":")[2])
        data = zlib.decompressobj().decompress(packed, 8 * world.legal.size + 1)
        chances = np.frombuffer(data, "<f8").reshape(world.shape).astype(np.float64)
        adds_up = np.allclose(chances.sum(axis=1), world.legal.any(axis=1))
        if adds_up and (chances >= 0).all() and not chances[~world.legal].any():
            return chances
    except (ValueError, binascii.Error, zlib.error):
        pass
    raise InputError(
        f"The policy {shown('policy', policy)} does not fit {world.title}. Choose random or optimal."
    )


def table_policy(world: World, table: Floats, name: str = "table") -> str:
    """The setting for a table of probabilities, or else for a Q-table's greedy policy with ties split."""
    table = np.where(world.legal, table, 0.0)
    sums = table.sum(axis=1, keepdims=True)
    fitting = (table >= 0).all(axis=1, keepdims=True) & (np.abs(sums - 1) <= _TYPED_SUM)
    chances = evenly(best_actions(table, world.legal))
    if fitting[world.acts].all():
        np.divide(table, sums, out=chances, where=fitting)
    label = re.sub(r"[^\w.-]", "_", name)[-40:]
    return f"{label}:{base64.b64encode(zlib.compress(chances.astype('<f8').tobytes())).decode()}"
