"""The default speed: slow enough to follow at first, then ever faster, so that a run takes about a minute.

The speed grows in step with the steps taken, and so exponentially in time. It depends only on where the
timeline stands, so a rewound run is slow again.
"""

import math
from typing import NamedTuple

FIRST_SPEED = 5  # steps a second
WHOLE_SECONDS = 55.0

_FOLLOWED_STEPS = 40  # taken at the first speed
_GATHERING_SECONDS = WHOLE_SECONDS - _FOLLOWED_STEPS / FIRST_SPEED  # for all the rest
_OPEN_ENDED_STEPS = 1_000_000  # what a timeline of unknown length is paced for


class TimeLapse(NamedTuple):
    """A pace for the steps from `first_step` to the end of `last_episode`, which is 0 if there is no end."""

    first_step: int = 0
    last_episode: int = 0

    def speed(self, step: int, episodes: int) -> float:
        """Steps a second, once so many steps and episodes are completed."""
        expected = self.last_episode * (step + 1) / (episodes + 1) if self.last_episode else _OPEN_ENDED_STEPS
        return FIRST_SPEED + _growth(expected) * max(step - self.first_step - _FOLLOWED_STEPS, 0)


def _growth(steps: float) -> float:
    """The k for which a speed of FIRST_SPEED · exp(k·t) takes these steps in the time allowed."""
    times_too_slow = (steps - _FOLLOWED_STEPS) / (FIRST_SPEED * _GATHERING_SECONDS)
    if times_too_slow <= 1:
        return 0.0
    exponent = times_too_slow
    for _ in range(20):  # towards the root of exp(x) − 1 = times_too_slow · x
        exponent = math.log1p(times_too_slow * exponent)
    return exponent / _GATHERING_SECONDS
