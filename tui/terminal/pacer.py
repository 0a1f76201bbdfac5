"""Deciding when to paint, and when to send what was painted."""

import asyncio
import contextvars
from collections.abc import Callable, Collection
from time import monotonic
from typing import Protocol

from qtui.tui.terminal.link import QUESTION, Link
from qtui.tui.terminal.screen_diff import ScreenDiff

_FRAMES_FOR_A_KEY = 2  # one for what the key does at once, one for the player's reply


class Output(Protocol):
    """Where the pacer sends its bytes."""

    @property
    def busy(self) -> bool: ...
    def send(self, data: bytes) -> None: ...


class PacerOptions(Protocol):
    """What the app asks of the pacer: a frame rate, the rows to send first, and thrift."""

    most_frames_per_second: float
    urgent_rows: Collection[int]

    @property
    def frames_are_dear(self) -> bool:
        """If so, a fast link is asked less often: an answer costs a server about as much as a frame."""


class Pacer:
    """The scheduler of paints and of frames to send. Call it from the event loop's thread only."""

    def __init__(self, screen_diff: ScreenDiff, output: Output, options: PacerOptions) -> None:
        self._screen_diff, self._output, self._options = screen_diff, output, options
        self.link = Link()
        self._loop, self._context = asyncio.get_running_loop(), contextvars.copy_context()
        self._paints: dict[Callable[[], None], None] = {}
        self._turn: asyncio.TimerHandle | None = None
        self._next_paint_at = 0.0
        self._free_paints = 0
        self._running = False
        self.questions = 0
        self.brackets = b"", b""  # around each frame

    def start(self) -> None:
        self._running, self.link = True, Link()
        self._send(b"")  # with nothing ahead of it, the question measures the round trip

    def stop(self) -> None:
        self._running = False

    def request(self, paint: Callable[[], None]) -> None:
        self._paints[paint] = None
        self.wake()

    def hurry(self) -> None:
        """The user did something: what comes of it does not wait for the frame rate."""
        self._free_paints = _FRAMES_FOR_A_KEY

    def answered(self, at: float) -> None:
        self.link.answered(at)
        self.wake()

    def wake(self, after: float = 0) -> None:
        if self._turn:
            self._turn.cancel()
        if self._paints or self._screen_diff.behind:
            self._turn = self._loop.call_later(after, self._take_turn, context=self._context)

    def _take_turn(self) -> None:
        if not self._running or self._output.busy:  # the output wakes this when it is done
            return
        now, link = monotonic(), self.link
        if not link.room and now >= link.overdue_at and link.give_up(now):
            self._ask(b"")
        if not link.room:
            self.wake(link.overdue_at - now)
            return
        if self._paints and (self._free_paints or now >= self._next_paint_at):
            self._paint(now)
        if frame := self._screen_diff.catch_up(link.room, self._options.urgent_rows):
            self._send(frame.join(self.brackets))
        self.wake(0 if self._screen_diff.behind else self._next_paint_at - monotonic())

    def _paint(self, now: float) -> None:
        interval = 1 / self._options.most_frames_per_second
        # A frame that comes a little late does not delay the next.
        self._next_paint_at = min(max(self._next_paint_at, now - interval / 2), now) + interval
        self._free_paints = max(self._free_paints - 1, 0)
        paints, self._paints = self._paints, {}
        for paint in paints:
            paint()

    def _send(self, frame: bytes) -> None:
        if self.link.mute or (
            frame and self._options.frames_are_dear and self.link.spares_question(len(frame))
        ):
            self._output.send(frame)
        else:
            self.link.asked(len(frame), monotonic())
            self._ask(frame)

    def _ask(self, frame: bytes) -> None:
        self.questions += 1
        self._output.send(frame + QUESTION)
