"""Stepping a live environment from the loop, which may be machine code that has to call back into Python."""

from collections.abc import Callable
from ctypes import CFUNCTYPE, c_int
from typing import NamedTuple

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import Outcome
from qtui.envs.world import Floats, Ints

Callback = CFUNCTYPE(c_int, c_int)
RESET = -1  # in place of an action
FAILED, DONE = range(2)
CONTINUED, TERMINATED, TRUNCATED = range(3)


class EnvFailed(Exception):
    """The environment raised an error, which whoever stepped it has kept."""


class LiveSteps(NamedTuple):
    """A ring of an environment's latest steps, and the way to have it take the next."""

    perform: Callable[[int], int]  # takes an action or RESET, writes down the result, and says if it is DONE
    stepped: int  # with `begun_after`, how far the ring went when the loop was called
    begun_after: int
    next_states: Ints
    rewards: Floats
    endings: Ints
    starts: Ints  # of the episode that began after a step


@kernel
def transition(steps: LiveSteps, step: int, state: int, action: int) -> Outcome:
    if step > steps.stepped and steps.perform(action) != DONE:
        raise EnvFailed
    at = step % len(steps.rewards)
    ending = int(steps.endings[at])
    return Outcome(
        0, int(steps.next_states[at]), float(steps.rewards[at]), ending == TERMINATED, ending == TRUNCATED
    )


@kernel
def begin(steps: LiveSteps, step: int) -> int:
    if step > steps.begun_after and steps.perform(RESET) != DONE:
        raise EnvFailed
    return int(steps.starts[step % len(steps.starts)])
