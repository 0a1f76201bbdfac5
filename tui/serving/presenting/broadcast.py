"""The presenter's end: one thread that hands over the latest scene or a copy, and never waits."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable, Coroutine, Hashable
from contextlib import suppress
from time import thread_time
from typing import Any

from qtui.agents.timeline.timeline import Timeline
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.player import Player
from qtui.tui.serving.presenting.copies import packed_copy
from qtui.tui.serving.presenting.protocol import (
    AudienceReport,
    Sender,
    decode_report,
    read_message,
    write_message,
)
from qtui.tui.serving.presenting.slides import Slide
from qtui.tui.serving.presenting.viewer_analysis import ViewerAnalysis

_SHORTEST_REST = 1 / 30  # seconds between scenes
_REST = 5  # times as long as packing took, for a large table


class Broadcast:
    """The thread that sends the presenter's scenes and slides to the viewers' process.

    `on_report` is called with what that process says, or with None once it has gone.
    """

    def __init__(
        self,
        player: Player,
        feed: socket.socket,
        copies: socket.socket,
        history_bytes: int,
        on_report: Callable[[AudienceReport | None], object],
    ) -> None:
        self._player, self._feed, self._copies, self._on_report = player, feed, copies, on_report
        self._history_bytes = history_bytes
        self._slide: Slide | None = None
        self._report = AudienceReport()
        self._packed: tuple[Hashable, bytes] = None, b""
        self._tasks: set[asyncio.Task[None]] = set()
        self._loop = asyncio.new_event_loop()
        self._stale, self._stopped, self._packing = asyncio.Event(), asyncio.Event(), asyncio.Lock()
        self._analysis = ViewerAnalysis(player, self._changed)

    def start(self) -> None:
        self._player.on_broadcast = self._changed
        threading.Thread(target=self._run, name="broadcast", daemon=True).start()
        self._analysis.start()

    def close(self) -> None:
        self._analysis.close()
        self._soon(self._stopped.set)

    def show(self, slide: Slide) -> None:
        if slide != self._slide:
            self._slide = slide
            self._changed()

    def _soon(self, job: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(job)

    def _changed(self) -> None:
        self._soon(self._stale.set)

    def _run(self) -> None:
        with self._feed, self._copies, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            self._loop.add_reader(self._copies, self._accept)
            self._begin(self._serve_feed())
            runner.run(self._stopped.wait())

    def _begin(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := self._loop.create_task(job))
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            logging.error("The broadcast failed", exc_info=task.exception())

    async def _serve_feed(self) -> None:
        reader, writer = await asyncio.open_unix_connection(sock=self._feed)
        sending = self._begin(self._send_scenes(writer))
        with suppress(OSError, EOFError):
            while True:
                self._report = decode_report(await read_message(reader))
                self._analysis.consider(self._report.interests)
                self._on_report(self._report)
        sending.cancel()
        self._on_report(None)

    async def _send_scenes(self, writer: asyncio.StreamWriter) -> None:
        sender, player = Sender(), self._player
        with suppress(OSError):
            while await self._stale.wait():
                self._stale.clear()
                began = thread_time()
                self._analysis.consider(self._report.interests)
                if changes := sender.changes(
                    scene=player.scene,
                    insight=player.insight,
                    slide=self._slide,
                    studies=self._analysis.studies,
                ):
                    write_message(writer, changes)
                    await asyncio.sleep(max(_SHORTEST_REST, _REST * (thread_time() - began)))
                    await writer.drain()

    def _accept(self) -> None:
        if fds := socket.recv_fds(self._copies, 1, 1)[1]:
            self._begin(self._send_copy(socket.socket(fileno=fds[0])))
        else:
            self._loop.remove_reader(self._copies)

    async def _send_copy(self, guest: socket.socket) -> None:
        with guest, suppress(OSError):
            async with self._packing:  # a class asks all at once, and most can have the same bytes
                moment, fork, step = await asyncio.wrap_future(self._player.ask(_forked))
                if moment != self._packed[0]:
                    self._packed = (
                        moment,
                        await asyncio.to_thread(packed_copy, fork, step, self._history_bytes),
                    )
                data = self._packed[1]
            guest.setblocking(False)
            await self._loop.sock_sendall(guest, data)


def _forked(debugger: Debugger) -> tuple[Hashable, Timeline, int]:
    step, editable = debugger.shown_step, debugger.editable
    return (step, editable and editable.bookmark), debugger.timeline.fork(), step
