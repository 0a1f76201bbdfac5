"""A picture for a script without an environment, for as long as its steps are those of a corridor."""

from dataclasses import replace

import numpy as np

from qtui.agents.scripts.timeline.execution import StepBatch
from qtui.envs.world import LEFT, RIGHT, Layout, World

_WAYS = {"left": -1, "l": -1, "right": 1, "r": 1}


class Corridor:
    """The states are numbered, and one of two actions goes left while the other goes right."""

    def __init__(self, first: StepBatch) -> None:
        self.era, self._plain, self._world = first.era, first.world, first.world
        world = first.world
        bare = not (world.model or world.live or world.layout or world.state_names)
        self._possible = bare and len(world.actions) == 2 and world.shape[0] > 2
        self._first_way = _WAYS.get(world.actions[0].name.lower(), 0)  # of the first action; 0 until seen
        self._cells = ["F"] * world.shape[0]
        self._cells[first.steps.state[0]] = "S"

    def drawn(self, batch: StepBatch) -> StepBatch:
        if not self._possible:
            return batch
        steps, length = batch.steps, len(self._cells)
        beyond = steps.next_state >= length  # tutorials call the state after the end "terminal"
        sign = 1 - 2 * steps.action
        ways = ((steps.next_state - steps.state) * sign)[~beyond & (steps.next_state != steps.state)]
        self._first_way = self._first_way or (int(np.sign(ways[0])) if len(ways) else 0)
        if (ways != self._first_way).any() or steps.state.max() >= length or batch.world.shape[1] != 2:
            self._possible = False
            return batch
        if not self._first_way:
            self._possible = not beyond.any()
            return batch
        arrivals = np.where(beyond, steps.state + sign * self._first_way, steps.next_state).clip(
            0, length - 1
        )
        ends = beyond | steps.terminated
        for state, reward in zip(arrivals[ends].tolist(), steps.reward[ends].tolist(), strict=True):
            self._cells[state] = "G" if reward > 0 else "H" if reward < 0 else self._cells[state]
        if beyond.any() or batch.world.shape[0] > length:
            tables = {name: getattr(steps, name)[:, :length] for name in ("before", "after", "following")}
            steps = replace(steps, next_state=arrivals, terminated=ends, **tables)
        return batch._replace(steps=steps, world=self._laid_out())

    def _laid_out(self) -> World:
        cells = ("".join(self._cells),)
        if not self._world.layout or self._world.layout.cells != cells:
            moves = (LEFT, RIGHT) if self._first_way < 0 else (RIGHT, LEFT)
            self._world = replace(
                self._plain,
                actions=moves,
                acts=np.array([cell in "SF" for cell in self._cells]),
                layout=Layout(cells, np.arange(len(self._cells), dtype=np.int32).reshape(1, 1, -1)),
            )
        return self._world
