"""A live environment's latest steps, recorded so that they can be replayed."""

import copy

import numpy as np

from qtui.agents.loop.draws import STARTS, below, draw, stream
from qtui.agents.loop.records import Outcome
from qtui.envs.errors import InputError
from qtui.envs.world import Live, World

WINDOW = 100_000  # steps that one can go back
KEPT = 2**17  # more, since a replay starts from the checkpoint before

_STEP = np.dtype(
    [("next_state", np.int32), ("reward", np.float64), ("terminated", np.bool_), ("truncated", np.bool_)]
)


class EnvReplay:
    """A live environment with a record of its latest steps.

    Steps up to `length` are replayed; later ones go to the environment.
    """

    def __init__(self, world: World, seed: int, length: int = 0) -> None:
        self.length = length
        self.whole = length  # the steps before the latest call of the environment, which may have failed
        self._world, self._seed = world, seed
        self._steps = np.zeros(KEPT, _STEP)
        self._starts = np.zeros(KEPT, np.int32)  # of the episode that began after a step
        self._begun_after = length
        self._environment: Live | None = None

    @property
    def earliest(self) -> int:
        return max(0, self.length - WINDOW)

    def can_replay_from(self, step: int) -> bool:
        return step >= self.length - KEPT

    def transition(self, step: int, state: int, action: int) -> Outcome:
        if step <= self.length:
            return Outcome(0, *self._steps[step % KEPT].item())
        if not self._environment:
            raise InputError(
                f"A live environment cannot be copied, so this fork ends at step {self.length:,}."
            )
        self.whole = step - 1
        self._steps[step % KEPT] = result = self._environment.step(action)
        self.length = step
        return Outcome(0, *result)

    def begin(self, step: int) -> int:
        if step > self._begun_after:
            assert self._environment, "restart() comes first"
            self._starts[step % KEPT] = self._environment.reset()
            self._begun_after = step
        return int(self._starts[step % KEPT])

    def restart(self) -> int:
        """Begin an episode in a new environment, and return its first state."""
        assert self._world.live
        self._environment = self._world.live()
        with np.errstate(over="ignore"):
            seed = below(draw(stream(self._seed, STARTS), self.length), 2**31)
        return self._environment.reset(seed)

    def cut_at(self, step: int) -> "EnvReplay":
        """A copy without what came after `step`. No environment stands there, so it needs a restart."""
        cut = copy.copy(self)
        cut._steps, cut._starts = self._steps.copy(), self._starts.copy()
        cut.length = cut.whole = cut._begun_after = step
        cut._environment = None
        return cut

    def render(self, step: int) -> str:
        return self._environment.render() if self._environment and step == self.length else ""
