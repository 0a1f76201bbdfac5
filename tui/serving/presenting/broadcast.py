"""The presenter's end: one thread that hands the latest scene to each viewer who asks, and never waits."""

import asyncio
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from qtui.tui.debugger.insight import Interest
from qtui.tui.debugger.player import Player
from qtui.tui.serving.presenting.protocol import REQUEST_SIZE, Packer, Sender, decode_interest
from qtui.tui.serving.presenting.viewer_analysis import ViewerAnalysis


@dataclass(eq=False)
class _Viewer:
    """One connected viewer: what it has been sent, what it shows, and whether it is ready for more."""

    sender: Sender
    writer: asyncio.StreamWriter
    interest: Interest = field(default_factory=Interest)
    ready: bool = True


class Broadcast:
    """The thread that sends the presenter's scenes to viewers.

    `on_count` is called with how many are watching, or with None once nobody can join.
    """

    def __init__(
        self, player: Player, join_socket: socket.socket, on_count: Callable[[int | None], object]
    ) -> None:
        self._player, self._join_socket, self._on_count = player, join_socket, on_count
        self._viewers: set[_Viewer] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._packer = Packer()
        self._loop, self._stopped = asyncio.new_event_loop(), asyncio.Event()
        self._analysis = ViewerAnalysis(player, self._changed)

    def start(self) -> None:
        self._player.on_broadcast = self._changed
        threading.Thread(target=self._run, name="broadcast", daemon=True).start()
        self._analysis.start()

    def close(self) -> None:
        self._analysis.close()
        self._soon(self._stopped.set)

    def _soon(self, job: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(job)

    def _changed(self) -> None:
        self._soon(self._send_to_all)

    def _run(self) -> None:
        with self._join_socket, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            self._loop.add_reader(self._join_socket, self._accept)
            runner.run(self._stopped.wait())

    def _accept(self) -> None:
        if fds := socket.recv_fds(self._join_socket, 1, 1)[1]:
            self._tasks.add(task := self._loop.create_task(self._serve_viewer(socket.socket(fileno=fds[0]))))
            task.add_done_callback(self._tasks.discard)
        else:
            self._loop.remove_reader(self._join_socket)
            self._on_count(None)

    async def _serve_viewer(self, feed: socket.socket) -> None:
        reader, writer = await asyncio.open_unix_connection(sock=feed)
        self._viewers.add(viewer := _Viewer(Sender(self._packer), writer))
        self._on_count(len(self._viewers))
        try:
            with suppress(OSError, EOFError):
                while True:
                    self._send_to(viewer)
                    await writer.drain()
                    before, request = viewer.interest, await reader.readexactly(REQUEST_SIZE)
                    viewer.interest, viewer.ready = decode_interest(request), True
                    if viewer.interest != before:
                        self._analysis.consider({each.interest for each in self._viewers})
        finally:
            writer.close()
            self._viewers.remove(viewer)
            self._on_count(len(self._viewers))

    def _send_to_all(self) -> None:
        self._analysis.consider({viewer.interest for viewer in self._viewers})
        for viewer in self._viewers:
            self._send_to(viewer)

    def _send_to(self, viewer: _Viewer) -> None:
        if viewer.ready:
            study = self._analysis.result(viewer.interest)
            if changes := viewer.sender.changes(
                scene=self._player.scene, insight=self._player.insight, study=study
            ):
                viewer.ready = False
                viewer.writer.write(changes)
