"""The viewers' end of the presenter's broadcast."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Self

from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.scene import Scene
from qtui.tui.screens.editor.preview import preview
from qtui.tui.serving.presenting.poll import PollSlide
from qtui.tui.serving.presenting.protocol import (
    AudienceReport,
    Receiver,
    encode_report,
    read_message,
    write_message,
)
from qtui.tui.serving.presenting.slides import EditorSlide, Slide


class PresenterFeed:
    """The presenter's latest scene, insight and slide."""

    scene: Scene
    slide: Slide
    preview: Scene  # with the map that is being drawn, if there is one

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer, self._receiver = reader, writer, Receiver()
        self._reported = AudienceReport()

    @classmethod
    async def opened(cls, feed: socket.socket) -> Self:
        """It has the first scene. Raises EOFError if the presenter has gone."""
        opened = cls(*await asyncio.open_unix_connection(sock=feed))
        await opened._receive()
        return opened

    async def follow(self, on_change: Callable[[], object]) -> None:
        """Returns when the presenter has gone."""
        with suppress(OSError, EOFError):
            while True:
                await self._receive()
                on_change()

    async def _receive(self) -> None:
        self._receiver.take(await read_message(self._reader))
        self.scene, self.slide = self._receiver.latest["scene"], self._receiver.latest["slide"]
        editor = self.slide.over
        self.preview = preview(self.scene, editor.grid) if isinstance(editor, EditorSlide) else self.scene

    @property
    def poll(self) -> PollSlide | None:
        return self.slide.over if isinstance(self.slide.over, PollSlide) else None

    def close(self) -> None:
        self._writer.close()

    def insight_for(self, interest: Interest | None) -> Insight:
        """The presenter's own, with the History or Error tab of a viewer who looks elsewhere."""
        insight: Insight = self._receiver.latest["insight"]
        study = self._receiver.latest["studies"].get(interest)
        if study and study.world is insight.world:
            return replace(insight, errors=study.errors, value_history=study.value_history)
        return insight

    def report(self, report: AudienceReport) -> None:
        """Call often: nothing is sent if nothing has changed, or while the presenter is not reading."""
        if report != self._reported and not self._writer.transport.get_write_buffer_size():
            self._reported = report
            write_message(self._writer, encode_report(report))
