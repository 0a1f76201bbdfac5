"""Textual's driver for Linux and macOS, made to cope with slow links and terminals that go away."""

from __future__ import annotations

import asyncio
import codecs
import contextvars
import math
import os
import re
import select
import signal
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from textual import events
from textual.drivers.linux_driver import LinuxDriver

from qtui.tui.terminal.internals import (
    SYNC_END,
    SYNC_START,
    resume_only_after_suspending,
    write_in_full_colour,
)
from qtui.tui.terminal.keys import KeyReader
from qtui.tui.terminal.link import ANSWER
from qtui.tui.terminal.messages import silence_lost_terminal
from qtui.tui.terminal.pacer import Pacer
from qtui.tui.terminal.screen_diff import ScreenDiff, is_frame
from qtui.tui.terminal.writer import Writer

if TYPE_CHECKING:
    from qtui.tui.terminal.terminal_app import TerminalApp

_STDOUT = 1
_POLL = 0.05  # seconds, while part of a key may be held back
_LONGEST_KEY = 3.0
_ANSWER = re.compile(ANSWER)
_WAIT_FOR_ANSWERS, _WAIT_FOR_OUTPUT = 2.0, 1.0  # seconds, on the way out


class TerminalDriver(LinuxDriver):
    """A driver that sends only what changed on the screen, and no faster than the link takes it."""

    def __init__(self, app: TerminalApp, **options: Any) -> None:
        super().__init__(app, **options)
        resume_only_after_suspending(self)
        write_in_full_colour(app)  # `ScreenDiff` brings colours within what the terminal has
        self._terminal_app, self._event_loop = app, asyncio.get_running_loop()
        self._context = contextvars.copy_context()
        self._output = Writer(_STDOUT, lambda: self._soon(self._pacer.wake))
        self._screen_diff = app.screen_diff = ScreenDiff(app.abilities)
        self._pacer = app.pacer = Pacer(self._screen_diff, self._output, app)
        self._answers = 0
        self._exiting = self._stopping = False
        self._alarm, self._ring = os.pipe()  # wakes the input thread to stop
        self._old_handlers: dict[int, Any] = {}

    def start_application_mode(self) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP):
            self._old_handlers.setdefault(number, signal.signal(number, lambda *_: self._leave()))
        self._stopping = False
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self._answers = self._pacer.questions
        self._pacer.start()

    def disable_input(self) -> None:
        self._pacer.stop()
        self._stopping = True
        os.write(self._ring, b"+")
        super().disable_input()

    def close(self) -> None:
        self._output.flush(_WAIT_FOR_OUTPUT)
        super().close()
        # Hang-ups come in twos, from the kernel and the shell. The second must not cut the saving short.
        if not self._exiting:
            for number, handler in self._old_handlers.items():
                signal.signal(number, handler)

    def write(self, data: str) -> None:
        if is_frame(data):
            self._screen_diff.take(data)
            self._pacer.wake()
        elif data in (SYNC_START, SYNC_END):
            self._pacer.brackets = SYNC_START.encode(), SYNC_END.encode()
        else:
            self._output.send(data.encode("ascii", "replace"))

    def run_input_thread(self) -> None:
        keys, decode = KeyReader(), codecs.getincrementaldecoder("utf-8")("ignore").decode
        give_up_at, typed_at = None, -math.inf
        while give_up_at is None or self._answer_may_come(give_up_at):
            idle = monotonic() - typed_at > _LONGEST_KEY and not self._stopping
            if (data := self._read(None if idle else _POLL)) is None:
                self._lose_terminal()
                return
            if idle and _ANSWER.fullmatch(data):  # most input is, and Textual's parser is slow
                self._note_answer()
                continue
            if data and not _ANSWER.fullmatch(data):
                typed_at = monotonic()
            for message in keys.events(decode(data), monotonic()):
                if isinstance(message, events.CursorPosition):
                    self._note_answer()
                else:
                    self.process_message(message)
            if give_up_at is None and self.exit_event.is_set():
                give_up_at = monotonic() + _WAIT_FOR_ANSWERS

    def _note_answer(self) -> None:
        self._answers += 1
        self._soon(self._pacer.answered, monotonic())

    def _answer_may_come(self, give_up_at: float) -> bool:
        """Left unread, it would be typed at the shell's prompt."""
        return (
            self._answers < self._pacer.questions and not self._pacer.link.mute and monotonic() < give_up_at
        )

    def _read(self, timeout: float | None) -> bytes | None:
        """None when the terminal has gone."""
        try:
            ready = select.select([self.fileno, self._alarm], [], [], timeout)[0]
            if self._alarm in ready:
                os.read(self._alarm, 64)
            if self.fileno not in ready:
                return b""
            return os.read(self.fileno, 4096) or None
        except BlockingIOError:
            return b""
        except OSError:
            return None

    def _lose_terminal(self) -> None:
        silence_lost_terminal()
        self._leave()

    def _leave(self) -> None:
        self._exiting = True
        self._soon(self._terminal_app.exit)

    def _soon(self, function: Callable[..., object], *arguments: object) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._event_loop.call_soon_threadsafe(function, *arguments, context=self._context)
