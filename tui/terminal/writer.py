"""Writing to a terminal that may be stalled or gone, without waiting for it."""

import os
import queue
import select
import threading
from collections.abc import Callable
from contextlib import suppress


class Writer:
    """A thread that writes queued bytes to the terminal.

    `on_done` is called, in the writer's own thread, whenever it runs out of things to write.
    """

    def __init__(self, descriptor: int, on_done: Callable[[], object]) -> None:
        self._descriptor, self._on_done = descriptor, on_done
        self._queue: queue.SimpleQueue[bytes | threading.Event] = queue.SimpleQueue()
        self._given = self._written = 0
        threading.Thread(target=self._serve, name="terminal output", daemon=True).start()

    @property
    def busy(self) -> bool:
        return self._written < self._given

    def send(self, data: bytes) -> None:
        self._given += 1
        self._queue.put(data)

    def flush(self, timeout: float) -> None:
        self._queue.put(reached := threading.Event())
        reached.wait(timeout)

    def _serve(self) -> None:
        while True:
            data = self._queue.get()
            if isinstance(data, threading.Event):
                data.set()
                continue
            with suppress(OSError):  # the reader notices that the terminal has gone
                while data:
                    select.select([], [self._descriptor], [])  # another program may have left it non-blocking
                    data = data[os.write(self._descriptor, data) :]
            self._written += 1
            if self._queue.empty():
                self._on_done()
