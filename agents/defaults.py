"""Settings that learn each world, and the number of episodes that they need."""

import math
from typing import Any, NamedTuple

from qtui.agents.settings import LARGEST_Q, Settings
from qtui.envs.world import Model, World


class Defaults(NamedTuple):
    """A world's default settings, and the episodes that they need."""

    settings: dict[str, Any]
    episodes: int


_ANNEALED = {
    "alpha": 0.2,
    "alpha_decay": "exponential",
    "alpha_floor": 0.005,
    "epsilon": 1.0,
    "exploration_decay": "linear",
    "exploration_floor": 0.1,
}
_LAKE = Defaults(_ANNEALED | {"gamma": 0.99}, 50_000)
_LARGE_LAKE = Defaults(_ANNEALED | {"gamma": 0.997, "alpha": 0.1, "alpha_floor": 0.002}, 150_000)

# By name and number of states, since options can change a world's size.
_WITHOUT_SLIPS = {
    ("corridor", 6): Defaults({"alpha": 0.1, "gamma": 0.9}, 30),
    ("cliffwalking", 48): Defaults({"alpha": 0.5, "gamma": 0.95}, 500),
    ("windy", 70): Defaults({"alpha": 0.5, "gamma": 1.0}, 500),
    ("maze", 54): Defaults({"alpha": 0.5, "gamma": 0.95, "epsilon": 0.5}, 5_000),
    ("taxi", 500): Defaults({"alpha": 0.5, "gamma": 0.99, "epsilon": 0.3}, 20_000),
}
_WITH_OR_WITHOUT = {
    ("frozenlake", 16): _LAKE,
    ("frozenlake", 64): _LARGE_LAKE,
    ("frozenlake8x8", 64): _LARGE_LAKE,
    ("cliffwalking-slippery", 48): Defaults(_ANNEALED | {"gamma": 0.99, "epsilon": 0.3}, 20_000),
    ("four-by-three", 12): Defaults(_ANNEALED | {"gamma": 1.0}, 20_000),
    ("maximization-bias", 3): Defaults({"alpha": 0.1, "gamma": 1.0}, 300),
    ("blackjack", 704): Defaults(_ANNEALED | {"gamma": 1.0}, 50_000),
}

_SMALL, _LARGE = 16, 1024  # states


def defaults_for(world: World) -> tuple[Settings, int]:
    """The settings, and the episodes that `train` runs by default."""
    slips = world.model and world.model.stochastic
    known = {} if "desc" in world.options else _WITH_OR_WITHOUT | ({} if slips else _WITHOUT_SLIPS)
    settings, episodes = known.get((world.name, world.shape[0])) or _by_kind(world)
    if world.gamma is not None:
        settings = settings | {"gamma": world.gamma}
    return Settings(**settings, max_steps=world.time_limit, decay_episodes=episodes), episodes


def _by_kind(world: World) -> Defaults:
    if world.model is None:
        return Defaults(_ANNEALED | {"gamma": 0.99}, 5_000)
    if world.shape[0] > _SMALL:
        return _optimistic(world.model, world.shape[0])
    return _LAKE if world.model.stochastic else Defaults({"alpha": 0.5, "gamma": 0.95, "epsilon": 0.3}, 5_000)


def _optimistic(model: Model, states: int) -> Defaults:
    """Random moves may never find a far goal. Values that start high make the agent try everything."""
    # Few enough random moves that a walk across the map can survive them.
    epsilon = float(f"{min(0.1, 0.5 / math.sqrt(states)):.1g}")
    best_reward = float(model.reward.max(initial=0, where=model.probability > 0))
    shared = {"initial_q": min(best_reward, LARGEST_Q), "epsilon": epsilon}
    if model.stochastic:
        slowing = {
            "gamma": 0.999 if states > 64 else 0.997,
            "alpha_floor": 0.01,
            "exploration_floor": epsilon / 10,
        }
        return Defaults(_ANNEALED | shared | slowing, max(100_000, 10 * states))
    if states > _LARGE:
        return Defaults(shared | {"alpha": 1.0, "gamma": 0.999}, 5 * states)
    return Defaults(shared | {"alpha": 0.5, "gamma": 0.99}, max(2_000, 20 * states))
