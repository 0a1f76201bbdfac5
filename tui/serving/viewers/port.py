"""A viewer's terminal, read and written from an event loop that serves many."""

import asyncio
import codecs
import os
import re
import termios
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from textual.message import Message

from qtui.tui.terminal.keys import KeyReader
from qtui.tui.terminal.link import ANSWER, QUESTION

_ANSWERS = re.compile(ANSWER)


class Port:
    """One pseudo-terminal, which is never waited for.

    `on_input` gets all that is read. `on_drained` is called when output that had to queue has gone.
    """

    def __init__(
        self, terminal: int, on_input: Callable[[bytes], object], on_drained: Callable[[], object]
    ) -> None:
        self._fd, self._on_input, self._on_drained = terminal, on_input, on_drained
        self._loop, self._queued = asyncio.get_running_loop(), bytearray()
        self._keys, self._decode = (
            KeyReader(pastes=False),
            codecs.getincrementaldecoder("utf-8")("ignore").decode,
        )
        self._size = 0, 0
        self.unanswered = 0  # questions about the cursor
        os.set_blocking(terminal, False)
        self._loop.add_reader(terminal, self._read)

    @property
    def size(self) -> tuple[int, int]:
        with suppress(termios.error):  # the viewer has gone, as their line is about to say
            self._size = termios.tcgetwinsize(self._fd)[::-1]
        return self._size

    @property
    def busy(self) -> bool:
        return bool(self._queued)

    @property
    def backlog(self) -> int:
        return len(self._queued)

    def send(self, data: bytes) -> None:
        self.unanswered += data.count(QUESTION)
        was_busy = self.busy
        self._queued += data
        if not was_busy and not self._write():
            self._loop.add_writer(self._fd, self._write_more)

    def events(self, data: bytes = b"") -> list[Message]:
        """The keys and clicks in this input. Call it often with none, so that a lone Esc counts."""
        return self._keys.events(self._decode(_ANSWERS.sub(b"", data)), monotonic())

    def close(self) -> None:
        self._loop.remove_reader(self._fd)
        self._loop.remove_writer(self._fd)
        os.close(self._fd)

    def _write(self) -> bool:
        """Whether all has been written."""
        try:
            del self._queued[: os.write(self._fd, self._queued)]
        except BlockingIOError:
            pass
        except OSError:  # the viewer has gone
            self._queued.clear()
        return not self._queued

    def _write_more(self) -> None:
        if self._write():
            self._loop.remove_writer(self._fd)
            self._on_drained()

    def _read(self) -> None:
        try:
            data = os.read(self._fd, 1024)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            self._loop.remove_reader(self._fd)
        self.unanswered = max(self.unanswered - answers_in(data), 0)
        self._on_input(data)


def answers_in(data: bytes) -> int:
    return len(_ANSWERS.findall(data))
