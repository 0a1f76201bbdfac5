"""How α and exploration change from one episode to the next."""

import math
from typing import NamedTuple, get_args

from qtui.agents.loop.kernel import kernel
from qtui.agents.settings import AlphaDecay

CONSTANT, INVERSE, LINEAR, EXPONENTIAL, VISITS = range(5)
FALL_WITHOUT_FLOOR = 0.01  # an exponential decay never reaches 0, so it aims at this share of its start


class Schedule(NamedTuple):
    """How α or the level of exploration falls over the episodes."""

    kind: int
    start: float
    floor: float
    slope: float  # per episode: of the value if linear, of its logarithm if exponential


def schedule(decay: AlphaDecay, start: float, floor: float, episodes: int) -> Schedule:
    if decay == "exponential":
        fall = math.log(floor / start if floor else FALL_WITHOUT_FLOOR)
    else:
        fall = floor - start
    return Schedule(get_args(AlphaDecay).index(decay), float(start), float(floor), fall / episodes)


@kernel
def value_in(schedule: Schedule, episode: int) -> float:
    """The value during `episode`, counted from 1. What falls with visits is in `step_sizes.py`."""
    if schedule.kind in (CONSTANT, VISITS):
        return schedule.start
    if schedule.kind == INVERSE:
        value = schedule.start / episode
    elif schedule.kind == LINEAR:
        value = schedule.start + schedule.slope * (episode - 1)
    else:
        value = schedule.start * math.exp(schedule.slope * (episode - 1))
    return max(value, schedule.floor)
