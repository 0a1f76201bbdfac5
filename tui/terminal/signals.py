"""Ctrl-C, SIGTERM and a hang-up, held back so that none cuts a save short."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Self

from qtui.tui.terminal.messages import silence_lost_terminal
from qtui.tui.terminal.windows_console import closing_as_sigterm

_HANG_UP = getattr(signal, "SIGHUP", None)  # Windows has none
_LONGEST_HOLD = 30  # seconds, after which a save is taken to be stuck


class Stopped(Exception):
    """Raised to end a job after a signal. `status` is the exit status that shells expect."""

    def __init__(self, signal_number: int) -> None:
        self.status = 128 + signal_number


class HeldSignals:
    """A context in which a signal to stop is only noted. `on_first` is told of the first."""

    def __init__(self, on_first: Callable[[Stopped], object] = lambda stop: None) -> None:
        self.stop: Stopped | None = None
        self._on_first = on_first
        self._first_at = 0.0
        self._interruptible = False
        self._undo = ExitStack()

    def __enter__(self) -> Self:
        numbers = [signal.SIGINT, signal.SIGTERM]
        if _HANG_UP and signal.getsignal(_HANG_UP) is not signal.SIG_IGN:  # as under nohup
            numbers.append(_HANG_UP)
        for number in numbers:
            self._undo.callback(signal.signal, number, signal.signal(number, self._note))
        self._undo.enter_context(closing_as_sigterm())
        return self

    def __exit__(self, *error: object) -> None:
        self._undo.close()

    @contextmanager
    def stoppable(self) -> Iterator[Callable[[], None]]:
        """Gives a function that raises `Stopped` after a signal. Until it has, a second raises at once."""
        self._interruptible = True
        try:
            yield self._check
        finally:
            self._interruptible = False

    def _check(self) -> None:
        if self.stop:
            self._interruptible = False
            raise self.stop

    def _note(self, number: int, frame: object) -> None:
        if number == _HANG_UP:
            silence_lost_terminal()
        if not self.stop:
            self.stop, self._first_at = Stopped(number), monotonic()
            self._on_first(self.stop)
        elif self._interruptible and number != _HANG_UP:  # those come in twos: the kernel's and the shell's
            self._check()
        elif monotonic() - self._first_at > _LONGEST_HOLD:
            raise KeyboardInterrupt
