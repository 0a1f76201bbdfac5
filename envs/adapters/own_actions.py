"""Environments whose states have different actions: `P` lists only some, and `step` fails on the rest."""

import random
from collections.abc import Callable, Mapping

from qtui.envs.errors import InputError
from qtui.envs.world import Live

Available = Mapping[int, tuple[int, ...]]  # the actions of each state that lacks some

_STEPS = 10_000


class OwnActionsEnv:
    """A `Live` environment whose action k is the k-th that the present state has."""

    observation = None  # only binned worlds need it

    def __init__(self, make: Callable[[], Live], available: Available) -> None:
        self._env, self._available, self._state = make(), available, 0

    def reset(self, seed: int | None = None) -> int:
        self._state = self._env.reset(seed)
        return self._state

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        own = self._available.get(self._state)
        result = self._env.step(own[action] if own else action)
        self._state = result[0]
        return result

    def render(self) -> str:
        return self._env.render()


def takes_unlisted_actions(env: Live, available: Available, actions: int) -> bool:
    """Whether `step` accepts what `P` leaves out, in which case `P` is merely incomplete."""
    chooser, state = random.Random(0), env.reset(seed=0)
    for _ in range(_STEPS):
        if state in available:
            try:
                env.step(min(set(range(actions)) - set(available[state])))
            except InputError:
                return False
            return True
        state, _, terminated, truncated = env.step(chooser.randrange(actions))
        state = env.reset() if terminated or truncated else state
    return False
