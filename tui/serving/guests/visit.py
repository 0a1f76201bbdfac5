"""One guest's stay, whatever carries it: bytes to and from a pseudo-terminal, within limits."""

import asyncio
import os
import re
import termios
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from time import monotonic

from qtui.tui.serving.limits import Limits, TokenBucket, VisitEnd
from qtui.tui.serving.worker import Worker
from qtui.tui.terminal.link import ANSWER

_CHUNK = 65_536
_RESIZE_COST = 40  # bytes
_USUAL_SIZE = 80, 24
_CURSOR_REPORTS = re.compile(b"(%s)+" % ANSWER)  # a terminal's answers to the app's pacing: not keys
# For an app that could not tidy up: cut any sequence short, then undo the mouse, paste, focus, wrap,
# synchronised output, resize reports, key protocol, colours, alternate screen and hidden cursor.
RESTORE = (
    b"\x18\x1b[?1000l\x1b[?1003l\x1b[?1015l\x1b[?1006l\x1b[?1016l\x1b[?2004l\x1b[?1004l\x1b[?7h"
    b"\x1b[?2026l\x1b[?2048l\x1b[<u\x1b[0m\x1b[?1049l\x1b[?25h"
)


class Visit:
    """One guest's connection to their app.

    `show` gets the app's output, and `on_end` is called once, after the last of it.
    """

    def __init__(
        self,
        worker: Worker,
        limits: Limits,
        size: tuple[int, int],
        variables: Mapping[str, str],
        show: Callable[[bytes], object],
        on_end: Callable[[VisitEnd], object],
    ) -> None:
        self._limits, self._show, self._on_end = limits, show, on_end
        self._loop = asyncio.get_running_loop()
        self._typing = TokenBucket(limits.typing_rate, limits.typing_burst)
        self._unread, self._key_at, self._ended = bytearray(), monotonic(), False
        with ExitStack() as held:
            self._fd, terminal = os.openpty()
            held.callback(os.close, self._fd)
            held.callback(os.close, terminal)  # kept open, so that the last output can always be read
            os.set_blocking(self._fd, False)
            _silence(terminal)
            self.resize(size)
            self._line = held.enter_context(worker.admit(terminal, variables))
            self._held = held.pop_all()
        self._loop.add_reader(self._line, self._app_ended)
        self._idle_timer = self._loop.call_soon(self._check_idle)
        self.resume()

    def type(self, data: bytes) -> None:
        if self._within_rate(len(data)):
            if not _CURSOR_REPORTS.fullmatch(data):
                self._key_at = monotonic()
            self._unread += data
            self._pass_keys()

    def resize(self, size: tuple[int, int]) -> None:
        columns, rows = size if all(size) else _USUAL_SIZE
        if self._within_rate(_RESIZE_COST):
            termios.tcsetwinsize(self._fd, (min(rows, self._limits.rows), min(columns, self._limits.columns)))

    def pause(self) -> None:
        """Take no more output until `resume`."""
        if not self._ended:
            self._loop.remove_reader(self._fd)

    def resume(self) -> None:
        if not self._ended:
            self._loop.add_reader(self._fd, self._pass_output)

    def end(self, ending: VisitEnd) -> None:
        if self._ended:
            return
        self._ended = True
        self._idle_timer.cancel()
        self._loop.remove_reader(self._line)
        self._loop.remove_reader(self._fd)
        self._loop.remove_writer(self._fd)
        self._held.close()
        if ending is not VisitEnd.QUIT:
            self._show(RESTORE)
        self._on_end(ending)

    def _within_rate(self, count: int) -> bool:
        if self._typing.spend(count) < 0 or len(self._unread) > self._limits.typing_burst:
            self.end(VisitEnd.FLOOD)
        return not self._ended

    def _pass_keys(self) -> None:
        with suppress(OSError):
            del self._unread[: os.write(self._fd, self._unread)]
        if self._unread:
            self._loop.add_writer(self._fd, self._pass_keys)
        else:
            self._loop.remove_writer(self._fd)

    def _pass_output(self) -> bool:
        try:
            data = os.read(self._fd, _CHUNK)
        except OSError:
            return False
        self._show(data)
        return bool(data) and not self._ended

    def _app_ended(self) -> None:
        try:
            status = self._line.recv(1)
        except OSError:
            status = b""
        while self._pass_output():
            pass
        self.end(VisitEnd(status[0]) if status else VisitEnd.CLOSED)

    def _check_idle(self) -> None:
        left = self._key_at + 60 * self._limits.idle_minutes - monotonic()
        if left > 0:
            self._idle_timer = self._loop.call_later(left, self._check_idle)
        else:
            self.end(VisitEnd.IDLE)


def _silence(terminal: int) -> None:
    """Keys typed before the app is up are neither echoed nor turned into signals."""
    modes = termios.tcgetattr(terminal)
    modes[0] &= ~(termios.IXON | termios.ICRNL)
    modes[3] &= ~(termios.ECHO | termios.ICANON | termios.ISIG | termios.IEXTEN)
    termios.tcsetattr(terminal, termios.TCSANOW, modes)
