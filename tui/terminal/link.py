"""How much may be written, judged by how soon the terminal says that it has read the rest.

SSH takes megabytes before it pushes back. So each frame ends in a question, "where is the cursor?",
which the terminal answers only once it has drawn all that came before.
"""

import math
from collections import deque
from typing import NamedTuple

QUESTION = b"\x1b[6n"
ANSWER = rb"\x1b\[\d+;\d+R"  # a pattern

_LAG = 0.125  # seconds of output that may be on its way
_LEAST_WINDOW, _FIRST_WINDOW = 2_000, 32_000  # bytes
_SLOW_WINDOW = 8_000
_MOST_FRAMES = 4  # on their way at once: more than one keeps a distant terminal smooth
_PATIENCE = 1.0  # seconds
_MOST_UNASKED = 3  # frames in a row that may go without a question


class _SentFrame(NamedTuple):
    """A frame that the terminal has not yet said that it has drawn."""

    at: float
    size: int
    backlog: int  # with the frames ahead of it


class Link:
    """An estimate of how many bytes the connection to the terminal can take without lagging."""

    def __init__(self) -> None:
        self._unanswered: deque[_SentFrame] = deque()
        self._window: float = _FIRST_WINDOW
        self._round_trip = math.inf  # the shortest seen
        self._patience = _PATIENCE
        self._unasked: list[int] = []  # the sizes of the frames since the last question
        self.mute = False  # it has never answered, and is no longer asked

    @property
    def room(self) -> float:
        """Bytes that may be written now."""
        if self.mute:
            return math.inf
        room = self._window - self._backlog
        return room if room >= self._window / 2 and len(self._unanswered) < _MOST_FRAMES else 0

    @property
    def slow(self) -> bool:
        """Whether it has proved to carry less than about half a megabit a second."""
        return self._window < _SLOW_WINDOW

    @property
    def overdue_at(self) -> float:
        return self._unanswered[0].at + self._patience if self._unanswered else math.inf

    @property
    def _backlog(self) -> int:
        return sum(asked.size for asked in self._unanswered)

    def spares_question(self, size: int) -> bool:
        """Whether a frame is so little for this link that it needs no question. If so, it is counted."""
        small = sum(self._unasked) + size <= self._window / 2 and not self.slow
        if spared := small and not self._unanswered and len(self._unasked) < _MOST_UNASKED:
            self._unasked.append(size)
        return spared

    def asked(self, size: int, now: float) -> None:
        self._unanswered.append(_SentFrame(now, size, self._backlog + size))
        self._unasked.clear()

    def answered(self, now: float) -> None:
        self.mute, self._patience = False, _PATIENCE
        if not self._unanswered:
            return
        asked = self._unanswered.popleft()
        self._round_trip = min(self._round_trip, now - asked.at)
        if asked.backlog >= _LEAST_WINDOW / 2:  # less says nothing of the link's speed
            fits = asked.backlog * _LAG / max(now - asked.at - self._round_trip, 1e-3)
            self._window = max(min(fits, max(self._window, 4 * asked.backlog)), _LEAST_WINDOW)

    def give_up(self, now: float) -> bool:
        """Call when an answer is overdue. Says whether to ask again, in case it was lost on the way."""
        if self._round_trip == math.inf:
            self.mute = True
            self._unanswered = deque([self._unanswered[0]])  # a late answer still gives the round trip
            return False
        self._patience *= 2
        self._unanswered = deque([_SentFrame(now, math.ceil(self._window), 0)])
        return True
