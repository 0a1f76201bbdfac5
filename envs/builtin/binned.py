"""Gymnasium's MountainCar and CartPole, with their observations in bins."""

from collections.abc import Mapping
from typing import Any

from qtui.envs.builtin.entry import Entry
from qtui.envs.chapters import Chapter
from qtui.envs.options import BinOptions, Flag, GymnasiumOptions, Reward
from qtui.envs.world import World


class MountainCarOptions(BinOptions, frozen=True, kw_only=True):
    """The bins of MountainCar, and its own option."""

    goal_velocity: Reward | None = None


class CartPoleOptions(BinOptions, frozen=True, kw_only=True):
    """The bins of CartPole, and its own option."""

    sutton_barto_reward: Flag | None = None


def _entry(summary: str, env_id: str, options: type[GymnasiumOptions], usual: Mapping[str, Any]) -> Entry:
    def build(chosen: GymnasiumOptions) -> World:
        from qtui.envs.adapters.registry import registered_world

        keywords = {**usual, **chosen.keywords()}
        if "bounds" in usual:  # an empty pair leaves a dimension as it usually is
            given = keywords["bounds"]
            keywords["bounds"] = [pair or own for pair, own in zip(given, usual["bounds"], strict=False)]
            keywords["bounds"] += given[len(usual["bounds"]) :]
        return registered_world(env_id, keywords)

    return Entry(summary, options, build, env_id, chapter=Chapter.APPROXIMATION)


MOUNTAIN_CAR = _entry(
    "Rock a weak car out of a valley, with its position and velocity in bins",
    "MountainCar-v0",
    MountainCarOptions,
    {"bins": 20},
)
CART_POLE = _entry(
    "Balance a pole on a cart, with their positions and velocities in bins",
    "CartPole-v1",
    CartPoleOptions,
    {"bins": [3, 6, 8, 8], "bounds": [[-2.4, 2.4], [-2.4, 2.4], [-0.21, 0.21], [-2, 2]]},
)
