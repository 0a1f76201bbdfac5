"""Keeping to a speed, and measuring the one reached."""

from collections import deque

from qtui.agents.settings import LARGEST
from qtui.tui.debugger.scene import FULL_SPEED

_SHORTEST_WAIT = 1 / 60
_LONGEST_ARREARS = 0.1  # seconds of missed steps that are made up
_MEASURED_OVER = 2.0  # seconds


class Pace:
    """A clock that says how many steps are due at a chosen speed, and measures the speed reached."""

    def __init__(self, speed: float, now: float) -> None:
        self.speed = speed
        self.next_at = self._asked_at = now
        self._owed_since = now - 1 / speed
        self._marks: deque[tuple[float, int]] = deque()

    def change_to(self, speed: float) -> None:
        """Go on at another speed, owing as many steps as before."""
        self._owed_since = self._asked_at - (self._asked_at - self._owed_since) * self.speed / speed
        self.speed = speed

    def due(self, now: float) -> int:
        """How many steps to take now."""
        if self.speed == FULL_SPEED:
            return LARGEST
        self._asked_at = now
        self._owed_since = max(self._owed_since, now - max(_LONGEST_ARREARS, 1.5 / self.speed))
        steps = int((now - self._owed_since) * self.speed + 1e-6)
        self._owed_since += steps / self.speed
        self.next_at = max(self._owed_since + 1 / self.speed, now + _SHORTEST_WAIT)
        return steps

    def reached(self, step: int, now: float) -> None:
        self._marks.append((now, step))
        while len(self._marks) > 2 and now - self._marks[1][0] >= _MEASURED_OVER:
            self._marks.popleft()

    @property
    def rate(self) -> float:
        if len(self._marks) < 2:
            return 0.0
        (then, before), (now, after) = self._marks[0], self._marks[-1]
        return (after - before) / (now - then) if now > then else 0.0
