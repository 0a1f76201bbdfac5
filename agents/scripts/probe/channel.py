"""The probe's end of the pipes to qtui. A script that gets ahead of qtui waits here."""

from __future__ import annotations

import _thread
import json
import marshal
import os
import queue
import threading
from collections import deque
from collections.abc import Callable
from time import sleep
from typing import Any

from . import events

FIRST_BATCH, LARGEST_BATCH = 256, 4096  # events
QUIET = 0.1  # seconds after which a smaller batch is sent
_exit = os._exit


class Channel:
    """The pipes to qtui: batches of events go out, and orders come in."""

    def __init__(self) -> None:
        self.limit = FIRST_BATCH
        self.open = False
        self.orders: dict[str, Callable[[Any], object]] = {}
        self.shared: list[Any] = []  # events that every thread's later events may refer to
        self.threads: dict[int, list[Any]] = {}  # each one's events, by its number
        self._sending = threading.RLock()
        self._credit = threading.Semaphore(2)  # batches that qtui has room for
        self._answers: queue.SimpleQueue[str] = queue.SimpleQueue()

    def connect(self) -> None:
        """Take over stdin and stdout. Whatever writes to stdout from now on reaches stderr."""
        self._in, self._out = os.fdopen(os.dup(0), "rb", 0), os.dup(1)
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        self._write(events.GREETING)
        self.open = True
        self.orders.update({events.MORE: lambda _: self._credit.release(), events.ANSWER: self._answers.put})
        for work in (self._listen, self._keep_flushing):
            _thread.start_new_thread(work, ())  # unlike threading's, these never show in the script
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._disconnect)

    def flush(self, wait: bool = True) -> None:
        if wait and self.open:
            self._credit.acquire()
        with self._sending:
            batches = [(number, _taken(pending)) for number, pending in list(self.threads.items())]
            batches = [(0, _taken(self.shared)), *batches]
            if self.open:
                data = marshal.dumps([batch for batch in batches if batch[1]], events.MARSHAL_VERSION)
                self._write(events.LENGTH.pack(len(data)) + data)
        self.limit = min(2 * self.limit, LARGEST_BATCH)

    def answer(self) -> str:
        self.flush(wait=False)
        return self._answers.get() if self.open else ""

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[os.write(self._out, data) :]
        except OSError:
            _exit(1)  # qtui has gone

    def _listen(self) -> None:
        text = b""
        while chunk := self._in.read(4096):
            *lines, text = (text + chunk).split(b"\n")
            for name, argument in map(json.loads, lines):
                if name == events.STOP:
                    _thread.start_new_thread(self._stop, ())
                else:
                    self.orders[name](argument)
        _exit(1)

    def _stop(self) -> None:
        with self._sending:
            self.flush(wait=False)
            _exit(1)

    def _keep_flushing(self) -> None:
        while True:
            sleep(QUIET)
            if self.shared or any(self.threads.copy().values()):
                self.flush()

    def _disconnect(self) -> None:
        """A forked process runs on, unfollowed."""
        if self.open:
            self.open, self._sending = False, threading.RLock()
            os.close(self._out)


def _taken(pending: list[Any]) -> list[Any]:
    """Safe against a thread that goes on appending."""
    taken = pending[:]
    del pending[: len(taken)]
    return taken


CHANNEL = Channel()


class ThreadLog(threading.local):
    """What one of the script's threads has done since its events were last sent."""

    def __init__(self) -> None:
        # A new thread may be given a dead one's number, and so this never grows far.
        self.events: list[Any] = CHANNEL.threads.setdefault(threading.get_ident(), [])
        self.sources: deque[int] = deque(maxlen=16)  # places read by the lines of the coming update
        self.before: Any = None  # an array that is being updated as a whole, and a copy of it


LOG = ThreadLog()


def send(*event: Any) -> None:
    pending = LOG.events
    pending.append(event)
    if len(pending) >= CHANNEL.limit:
        CHANNEL.flush()


def share(*event: Any) -> None:
    CHANNEL.shared.append(event)


_noted: set[str] = set()


def note(text: str) -> None:
    if text not in _noted:
        _noted.add(text)
        share(events.NOTE, text)
