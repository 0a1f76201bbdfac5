"""Gymnasium's own worlds, with the checks on their options that Gymnasium leaves out."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from qtui.envs.builtin.entry import gymnasium_entry
from qtui.envs.chapters import Chapter
from qtui.envs.errors import InputError
from qtui.envs.maps.reading import parse_map
from qtui.envs.options import Chance, Flag, GymnasiumOptions, Reward

RewardSchedule = Annotated[
    tuple[Reward, Reward, Reward], Meta(description="three rewards: [goal, hole, frozen]")
]


class LakeOptions(GymnasiumOptions, frozen=True, kw_only=True):
    """The options of Gymnasium's FrozenLake."""

    is_slippery: Flag | None = None
    success_rate: Chance | None = None
    reward_schedule: RewardSchedule | None = None
    map_name: Annotated[Literal["4x4", "8x8"], Meta(description="4x4 or 8x8")] | None = None
    desc: Annotated[list[str | list[str]], Meta(description='a list of rows such as ["SF", "HG"]')] | None = (
        None
    )

    def keywords(self) -> dict[str, Any]:
        if self.desc is None:
            return super().keywords()
        try:
            rows = parse_map("\n".join(map("".join, self.desc))).rows
        except InputError as error:
            raise InputError(f"desc: {error}") from None
        if not set("".join(rows)) <= set("SFHG"):
            raise InputError("desc can have only S, F, H and G. For walls and cliffs, write a map file.")
        return {**super().keywords(), "desc": [list(row) for row in rows]}


class CliffOptions(GymnasiumOptions, frozen=True, kw_only=True):
    """The options of Gymnasium's CliffWalking."""

    is_slippery: Flag | None = None


class TaxiOptions(GymnasiumOptions, frozen=True, kw_only=True):
    """The options of Gymnasium's Taxi."""

    is_rainy: Flag | None = None
    rainy_probability: Chance | None = None
    fickle_passenger: Flag | None = None
    fickle_probability: Chance | None = None


LAKE = gymnasium_entry(
    "Cross slippery ice without falling into a hole",
    "FrozenLake-v1",
    LakeOptions,
    Chapter.MARKOV_DECISION_PROCESSES,
)
LARGE_LAKE = gymnasium_entry(
    "The same ice, eight cells by eight", "FrozenLake8x8-v1", LakeOptions, Chapter.MARKOV_DECISION_PROCESSES
)
CLIFF = gymnasium_entry("The shortest path runs along the edge of a cliff", "CliffWalking-v1", CliffOptions)
SLIPPERY_CLIFF = gymnasium_entry(
    "The cliff, where two moves in three go sideways", "CliffWalkingSlippery-v1", CliffOptions
)
TAXI = gymnasium_entry("Fetch a passenger and drop them at their destination", "Taxi-v4", TaxiOptions)
