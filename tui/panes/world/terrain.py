"""What each cell of a grid is, decided once for every view so that a colour has one meaning."""

from functools import lru_cache
from typing import Literal, NamedTuple, cast

import numpy as np

from qtui.agents.notation import number
from qtui.envs.world import CELL_NAMES, Layout, Model, World
from qtui.tui.drawing.canvas import TextRun

Ground = Literal["floor", "wall", "cliff", "goal", "hole", "end"]

_STANDARD = {letter: cast(Ground, CELL_NAMES[letter]) for letter in "GH#C"}


class Terrain(NamedTuple):
    """A kind of cell. Green is a reward and red is a loss, whatever the letter."""

    ground: Ground
    letter: str  # empty for plain floor
    reward: float | None  # of a map's own letter

    @property
    def label(self) -> TextRun:
        return self.letter, f"bold {reward_ink(self.reward or 0)}"


def terrain_at(world: World, layout: Layout, row: int, column: int, state: int) -> Terrain:
    letter = layout.cells[row][column]
    reward = layout.rewards.get(letter)
    # An exit is an ending in which the agent has one action, to leave.
    if world.acts[state] and (state not in world.own_actions or len(world.own_actions[state]) > 1):
        return Terrain("floor", "" if letter == "F" else letter, reward)
    if letter in _STANDARD:
        return Terrain(_STANDARD[letter], "T" if letter == "G" and len(layout.cells) == 1 else letter, reward)
    if reward is None:
        return Terrain("floor", "", None)
    return Terrain("goal" if reward > 0 else "hole" if reward < 0 else "end", letter, reward)


def reward_ink(reward: float) -> str:
    return "good" if reward > 0 else "bad" if reward < 0 else ""


def signed(reward: float) -> str:
    return f"+{number(reward)}" if reward > 0 else number(reward)


@lru_cache(maxsize=2)
def is_slippery(model: Model | None) -> bool:
    if model is None:
        return False
    slips = model.moved != np.arange(model.moved.shape[1])[:, None]
    return bool((slips & (model.probability > 0) & (model.probability < 1)).any())
