"""The lake that Gymnasium's `generate_random_map` makes from a seed, built as a map."""

from typing import Annotated

from msgspec import Meta

from qtui.envs.builtin.entry import Entry
from qtui.envs.builtin.toy_text import RewardSchedule
from qtui.envs.chapters import Chapter
from qtui.envs.maps.building import map_world
from qtui.envs.maps.grid import GridMap
from qtui.envs.options import Chance, Flag, Options, SideLength, Steps, whole
from qtui.envs.world import World


class RandomLakeOptions(Options, frozen=True, kw_only=True):
    """The options of `randomlake`, named as in Gymnasium."""

    size: SideLength = 8
    seed: Annotated[int, whole(0, 2**32 - 1)] = 0
    # The share of frozen cells. Below 0.6 a large lake is almost never solvable, so the search would not end.
    p: Annotated[float, Meta(ge=0.6, le=1, description="a number from 0.6 to 1")] = 0.8
    is_slippery: Flag = True
    success_rate: Chance = 1 / 3
    reward_schedule: RewardSchedule = (1.0, 0.0, 0.0)
    max_episode_steps: Steps | None = None


def _build(options: RandomLakeOptions) -> World:
    from gymnasium.envs.toy_text.frozen_lake import generate_random_map

    goal, hole, frozen = options.reward_schedule
    grid = GridMap(
        rows=tuple(generate_random_map(options.size, options.p, options.seed)),
        slip=1 - options.success_rate if options.is_slippery else 0.0,
        goal_reward=goal,
        hole_reward=hole,
        step_reward=frozen,
        max_steps=options.max_episode_steps,
    )
    return map_world(grid, title=f"Random lake {options.size}×{options.size}")


RANDOM_LAKE = Entry(
    "A solvable lake of any size, made from a seed",
    RandomLakeOptions,
    _build,
    guest_limits={"size": 32},
    chapter=Chapter.MARKOV_DECISION_PROCESSES,
)
