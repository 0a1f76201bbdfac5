"""The presenter's end: one thread that hands the latest scene to each viewer who asks, and never waits."""

import asyncio
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from qtui.tui.debugger.insight import Interest
from qtui.tui.debugger.player import Player
from qtui.tui.serving.presenting.protocol import WISH_SIZE, Packer, Sender, interest_in
from qtui.tui.serving.presenting.viewer_analysis import ViewerAnalysis


@dataclass(eq=False)
class _Viewer:
    sender: Sender
    writer: asyncio.StreamWriter
    interest: Interest = field(default_factory=Interest)
    ready: bool = True


class Broadcast:
    """`on_count` is told how many are watching, or None once nobody can join."""

    def __init__(self, player: Player, door: socket.socket, on_count: Callable[[int | None], object]) -> None:
        self._player, self._door, self._on_count = player, door, on_count
        self._viewers: set[_Viewer] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._packer = Packer()
        self._loop, self._stopped = asyncio.new_event_loop(), asyncio.Event()
        self._research = ViewerAnalysis(player, self._changed)

    def start(self) -> None:
        self._player.on_news = self._changed
        threading.Thread(target=self._run, name="broadcast", daemon=True).start()
        self._research.start()

    def close(self) -> None:
        self._research.close()
        self._soon(self._stopped.set)

    def _soon(self, job: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(job)

    def _changed(self) -> None:
        self._soon(self._tell_everyone)

    def _run(self) -> None:
        with self._door, asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            self._loop.add_reader(self._door, self._let_in)
            runner.run(self._stopped.wait())

    def _let_in(self) -> None:
        if fds := socket.recv_fds(self._door, 1, 1)[1]:
            self._tasks.add(task := self._loop.create_task(self._attend(socket.socket(fileno=fds[0]))))
            task.add_done_callback(self._tasks.discard)
        else:
            self._loop.remove_reader(self._door)
            self._on_count(None)

    async def _attend(self, feed: socket.socket) -> None:
        reader, writer = await asyncio.open_unix_connection(sock=feed)
        self._viewers.add(viewer := _Viewer(Sender(self._packer), writer))
        self._on_count(len(self._viewers))
        try:
            with suppress(OSError, EOFError):
                while True:
                    self._tell(viewer)
                    await writer.drain()
                    before, wish = viewer.interest, await reader.readexactly(WISH_SIZE)
                    viewer.interest, viewer.ready = interest_in(wish), True
                    if viewer.interest != before:
                        self._research.consider({each.interest for each in self._viewers})
        finally:
            writer.close()
            self._viewers.remove(viewer)
            self._on_count(len(self._viewers))

    def _tell_everyone(self) -> None:
        self._research.consider({viewer.interest for viewer in self._viewers})
        for viewer in self._viewers:
            self._tell(viewer)

    def _tell(self, viewer: _Viewer) -> None:
        if viewer.ready:
            study = self._research.result(viewer.interest)
            if news := viewer.sender.news(
                scene=self._player.scene, insight=self._player.insight, study=study
            ):
                viewer.ready = False
                viewer.writer.write(news)
