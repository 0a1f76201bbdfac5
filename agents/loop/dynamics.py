"""Sampling a world from its model."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from qtui.agents.loop.draws import OUTCOMES, STARTS, Bits, draw, normal, stream, uniform
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import Outcome, Records
from qtui.envs.world import Floats, Model, World

_OUTCOME = np.dtype(
    [
        ("up_to", np.float64),  # the probability of this outcome and those before it
        ("reward", np.float64),
        ("spread", np.float64),
        ("next_state", np.uint32),
        ("ends", np.bool_),
        ("event", np.uint8),
    ],
    align=True,
)


class Dynamics(NamedTuple):
    """A world's model in the form that the loop samples it, with a run's random keys."""

    outcomes: Records
    starts: NDArray[np.uint32]
    starts_up_to: Floats
    outcome_key: Bits
    start_key: Bits


_sampled: WeakKeyDictionary[Model, tuple[Records, NDArray[np.uint32], Floats]] = WeakKeyDictionary()


def dynamics_of(world: World, seed: int) -> Dynamics:
    assert world.model
    if world.model not in _sampled:
        _sampled[world.model] = _for_sampling(world.model)
    with np.errstate(over="ignore"):
        return Dynamics(*_sampled[world.model], stream(seed, OUTCOMES), stream(seed, STARTS))


def _for_sampling(model: Model) -> tuple[Records, NDArray[np.uint32], Floats]:
    outcomes = np.zeros(model.probability.shape, _OUTCOME)
    outcomes["up_to"] = _cumulative(model.probability)
    for name in ("reward", "spread", "next_state", "ends", "event"):
        outcomes[name] = getattr(model, name)
    starts = np.flatnonzero(model.start)
    return outcomes, starts.astype(np.uint32), _cumulative(model.start[starts])


def _cumulative(probability: Floats) -> Floats:
    """Ends on exactly 1, so that rounding can never reach an unused outcome."""
    sums = np.cumsum(probability, axis=-1)
    scaled: Floats = sums / sums[..., -1:]
    return scaled


@kernel
def transition(dynamics: Dynamics, step: int, state: int, action: int) -> Outcome:
    outcomes = dynamics.outcomes[state, action]
    which = 0
    if len(outcomes) > 1:
        chance = uniform(draw(dynamics.outcome_key, step))
        # Most worlds have three outcomes at most, and for those no loop is entered.
        which = (1 if outcomes[0]["up_to"] < chance else 0) + (1 if outcomes[1]["up_to"] < chance else 0)
        for earlier in range(2, len(outcomes) - 1):
            which += 1 if outcomes[earlier]["up_to"] < chance else 0
    outcome = outcomes[which]
    reward = float(outcome["reward"])
    if outcome["spread"] > 0:
        reward += outcome["spread"] * normal(draw(draw(dynamics.outcome_key, step), 0))
    return Outcome(which, int(np.int64(outcome["next_state"])), reward, bool(outcome["ends"]), False)


@kernel
def begin(dynamics: Dynamics, step: int) -> int:
    """The first state of the episode that begins after `step`."""
    low, high = 0, len(dynamics.starts) - 1
    while low < high:
        middle = (low + high) // 2
        if dynamics.starts_up_to[middle] < uniform(draw(dynamics.start_key, step)):
            low = middle + 1
        else:
            high = middle
    return int(np.int64(dynamics.starts[low]))
