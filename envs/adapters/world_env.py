"""A grid world as a Gymnasium environment, for people's own code."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from qtui.envs.errors import InputError
from qtui.envs.world import World

TableEntry = tuple[float, int, float, bool]


class WorldEnv(gymnasium.Env[Any, Any]):
    """A `World` behind Gymnasium's interface.

    It has `P` and `initial_state_distrib`, like FrozenLake, and truncates at the world's time limit.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: World, render_mode: str | None = None) -> None:
        if world.model is None or world.layout is None:
            raise InputError(f"{world.title} is not a grid with a transition table.")
        self.world, self._model, self._layout = world, world.model, world.layout
        self.observation_space = gymnasium.spaces.Discrete(world.shape[0])
        self.action_space = gymnasium.spaces.Discrete(world.shape[1])
        self.initial_state_distrib = world.model.start
        self.render_mode = render_mode
        self.s = int(world.model.start.argmax())
        self._steps = 0

    @cached_property
    def P(self) -> dict[int, dict[int, list[TableEntry]]]:
        states, actions = self.world.shape
        return {s: {a: self._outcomes(s, a) for a in range(actions)} for s in range(states)}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        starts = np.flatnonzero(self.initial_state_distrib)
        self.s, self._steps = int(starts[self._draw(self.initial_state_distrib[starts])]), 0
        return self.s, {"prob": float(self.initial_state_distrib[self.s])}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"The action {action!r} is not in {self.action_space}.")
        outcomes = self._outcomes(self.s, int(action))
        chance, self.s, reward, ends = outcomes[self._draw([outcome[0] for outcome in outcomes])]
        self._steps += 1
        return self.s, reward, ends, self._steps >= self.world.time_limit, {"prob": chance}

    def render(self) -> Any:
        if self.render_mode != "ansi":
            return None
        rows = [row.replace("F", "-").replace("S", "-") for row in self._layout.cells]
        _, row, column = self._layout.places[self.s]
        rows[row] = rows[row][:column] + "o" + rows[row][column + 1 :]
        return "\n".join(rows) + "\n"

    def _outcomes(self, state: int, action: int) -> list[TableEntry]:
        arrays = self._model.probability, self._model.next_state, self._model.reward, self._model.ends
        outcomes = zip(*(array[state, action].tolist() for array in arrays), strict=True)
        return [(chance, after, reward, ends) for chance, after, reward, ends in outcomes if chance > 0]

    def _draw(self, chances: Any) -> int:
        return int(np.cumsum(chances)[:-1].searchsorted(self.np_random.random(), side="right"))
