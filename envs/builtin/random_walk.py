"""Sutton & Barto, Example 6.2: a row of states with 1 at the right-hand end. Random actions make the walk."""

import string
from dataclasses import replace
from typing import Annotated

from qtui.envs.builtin.entry import Entry
from qtui.envs.builtin.textbook import grid_world
from qtui.envs.errors import InputError
from qtui.envs.maps.grid import MapRules
from qtui.envs.options import MAX_SIDE, whole
from qtui.envs.world import World


class WalkOptions(MapRules, frozen=True, kw_only=True):
    """The options of the random walk."""

    states: Annotated[int, whole(1, 1001)] = 5  # between the two ends


def _build(options: WalkOptions) -> World:
    count, half = options.states, "F" * (options.states // 2)
    if count % 2 == 0:
        raise InputError(f"states must be odd, so that the walk starts in the middle: try {count + 1}.")
    world = grid_world("Random walk", f"H{half}S{half}G", options)
    letters = string.ascii_uppercase
    return replace(
        world,
        # Forty times the mean length of a walk, so that none is cut short.
        time_limit=options.max_steps or max(world.time_limit, 10 * (count + 1) ** 2),
        state_names=("left end", *letters[:count], "right end") if count <= len(letters) else (),
        map_text=world.map_text if count + 2 <= MAX_SIDE else "",
        gamma=1.0,
    )


RANDOM_WALK = Entry(
    "Five states whose values are 1/6 to 5/6 (Sutton & Barto, Example 6.2)",
    WalkOptions,
    _build,
    guest_limits={"states": 99},
)
