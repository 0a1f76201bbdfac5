"""A live environment's latest steps, recorded so that they can be replayed."""

import copy
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress

import numpy as np

from qtui.agents.loop.draws import STARTS, below, draw, stream
from qtui.agents.loop.live import (
    CONTINUED,
    DONE,
    FAILED,
    RESET,
    TERMINATED,
    TRUNCATED,
    Callback,
    EnvFailed,
    LiveSteps,
)
from qtui.envs.errors import InputError
from qtui.envs.world import Live, World

WINDOW = 100_000  # steps that one can go back
KEPT = 2**17  # more, since a replay starts from the checkpoint before


def reset_seed(seed: int, step: int) -> int:
    """For a new environment, in which a run with this seed begins an episode after `step`."""
    with np.errstate(over="ignore"):
        return below(draw(stream(seed, STARTS), step), 2**31)


class EnvReplay:
    """A live environment with a record of its latest steps.

    Steps up to `length` are replayed; later ones go to the environment.
    """

    def __init__(self, world: World, seed: int, length: int = 0) -> None:
        self.length = length
        self.whole = length  # the steps before the latest call of the environment, which may have failed
        self._world, self._seed = world, seed
        self._numbers, self._rewards = np.zeros((3, KEPT), np.int64), np.zeros(KEPT)
        # In a binned world: what was seen after each step, and at the start of the episode that followed.
        self._seen = np.zeros((2, KEPT, len(world.bins.shape) if world.bins else 0), np.float32)
        self._begun_after = length
        self._environment: Live | None = None

    @property
    def earliest(self) -> int:
        return max(0, self.length - WINDOW)

    def can_replay_from(self, step: int) -> bool:
        return step >= self.length - KEPT

    @contextmanager
    def steps(self) -> Iterator[LiveSteps]:
        """The world for one call of the loop. An error of the environment's is raised from here."""
        errors: list[BaseException] = []
        performer = self._performer(errors)
        next(performer)
        next_states, endings, starts = self._numbers
        with suppress(EnvFailed):
            yield LiveSteps(
                Callback(performer.send), self.length, self._begun_after, next_states, self._rewards, endings,
                starts,
            )  # fmt: skip
        if errors:
            raise errors[0]

    def _performer(self, errors: list[BaseException]) -> Generator[int, int, None]:
        """No exception may reach machine code. A generator resumes inside its `try`, so Ctrl-C cannot."""
        env, step, kept, binned = self._environment, self.length, len(self._rewards), bool(self._world.bins)
        next_states, endings, starts, rewards = (array.data for array in (*self._numbers, self._rewards))
        seen, seen_at_start = self._seen
        try:
            action = yield DONE
            if not env:
                raise InputError(f"A live environment cannot be copied, so this fork ends at step {step:,}.")
            while True:
                if action == RESET:
                    starts[step % kept] = env.reset()
                    if binned:
                        seen_at_start[step % kept] = env.observation
                    self._begun_after = step
                else:
                    self.whole, at = step, (step + 1) % kept
                    next_states[at], rewards[at], terminated, truncated = env.step(action)  # type: ignore[call-overload]
                    endings[at] = TERMINATED if terminated else TRUNCATED if truncated else CONTINUED
                    if binned:
                        seen[at] = env.observation
                    self.length = step = step + 1
                action = yield DONE
        except GeneratorExit:
            raise
        except BaseException as error:
            errors.append(error)
            yield FAILED

    def restart(self) -> int:
        """Begin an episode in a new environment, and return its first state."""
        assert self._world.live
        self._environment = self._world.live()
        state = self._environment.reset(reset_seed(self._seed, self.length))
        if self._world.bins:
            self._seen[1, self.length % KEPT] = self._environment.observation
        return state

    def cut_at(self, step: int) -> "EnvReplay":
        """A copy without what came after `step`. No environment stands there, so it needs a restart."""
        cut = copy.copy(self)
        cut._numbers, cut._rewards, cut._seen = self._numbers.copy(), self._rewards.copy(), self._seen.copy()
        cut.length = cut.whole = cut._begun_after = step
        cut._environment = None
        return cut

    def observations(self, step: int) -> tuple[tuple[float, ...], ...]:
        """In a binned world: what that step led to, and how the episode after it began, if one did."""
        return tuple(map(tuple, self._seen[:, step % KEPT].tolist())) if self._world.bins else ()

    def render(self, step: int) -> str:
        return self._environment.render() if self._environment and step == self.length else ""
