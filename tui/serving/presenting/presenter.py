"""`qtui serve --present`: the host's own app, with an audience."""

import os
import socket
from dataclasses import replace
from functools import partial
from typing import Any

from textual import events
from textual.message import Message

from qtui.agents.notation import counted
from qtui.tui.app.app import QtuiApp
from qtui.tui.app.launch import launch
from qtui.tui.commands.catalog import GROUPS
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.player import Player
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.layout import SMALLEST
from qtui.tui.screens.dialogs.confirm import Confirm
from qtui.tui.screens.main import MainScreen
from qtui.tui.screens.surface import Surface
from qtui.tui.serving.guests.template import Template
from qtui.tui.serving.hosting import Endpoint, serve_in_background
from qtui.tui.serving.offer import Offer
from qtui.tui.serving.presenting.broadcast import Broadcast
from qtui.tui.serving.ssh.room import Room

_SHORTEST_FINGERPRINT = len("SHA256:") + 10


def present(offer: Offer, debugger: Debugger, endpoint: Endpoint) -> int:
    limits = replace(offer.limits, idle_minutes=offer.limits.viewer_idle_minutes)
    join_socket, far_end = socket.socketpair()
    with Template(offer, join_socket=far_end) as template:
        far_end.close()
        template.wait_until_ready()
        endpoint.announce()
        invitation = [("Join with ", "muted"), (endpoint.join_lines[0], "bold")]
        if endpoint.credentials.password:
            invitation += [("  password ", "muted"), (endpoint.credentials.password, "bold")]
        fingerprint = endpoint.credentials.host_key.get_fingerprint()
        server, lifeline = serve_in_background(
            endpoint, Room(template, limits, lambda event: None), join_socket
        )
        try:
            if offer.running:
                debugger.run_or_pause()
            kind = partial(
                PresenterApp, join_socket=join_socket, invitation=invitation, fingerprint=fingerprint
            )
            return launch(debugger, ascii_only=offer.ascii_only, dark=offer.dark, kind=kind)
        finally:
            lifeline.close()
            os.waitpid(server, 0)


class PresenterScreen(MainScreen):
    """The main screen, which asks before quitting while anyone watches.

    A stray `q` would cut off the class, and a new start has a new password.
    """

    viewers = 0

    async def action_do(self, name: str, arguments: tuple[Any, ...] = ()) -> None:
        do = partial(super().action_do, name, arguments)
        if name == "quit" and self.viewers:
            question = f"End the show for {counted(self.viewers, 'viewer')}?"
            await self.ask(Confirm("Quit", question), lambda yes: self.call_later(do))
        else:
            await do()


class PresenterApp(QtuiApp):
    """The app with a line that says how to join. With no row to spare, that line is shown as a message."""

    class ViewersChanged(Message):
        """The number of viewers has changed. None means that the server has stopped."""

        def __init__(self, viewers: int | None) -> None:
            super().__init__()
            self.viewers = viewers

    def __init__(
        self,
        player: Player,
        *arguments: Any,
        join_socket: socket.socket,
        invitation: list[TextRun],
        fingerprint: str,
        **options: Any,
    ) -> None:
        super().__init__(player, *arguments, **options)
        self._invitation, self._fingerprint = invitation, fingerprint
        self._broadcast = Broadcast(
            player, join_socket, lambda viewers: self.post_message(self.ViewersChanged(viewers))
        )
        self._bar: Surface | None = None
        self._serving = True

    def get_default_screen(self) -> MainScreen:
        self.main = self._stage = PresenterScreen(self._source, self._powers, GROUPS)
        return self.main

    async def on_ready(self) -> None:
        self._bar = Surface(self._draw_invitation)
        self._bar.styles.dock, self._bar.styles.height = "bottom", 1
        self._fit(self.size.height)
        await self.main.mount(self._bar)
        self.post_message(self.ViewersChanged(0))
        self._broadcast.start()

    def on_unmount(self) -> None:
        self._broadcast.close()

    def on_resize(self, event: events.Resize) -> None:
        self._fit(event.size.height)

    def _fit(self, rows: int) -> None:
        if self._bar:
            self._bar.display = self._serving and rows > SMALLEST[1]

    def on_presenter_app_viewers_changed(self, message: ViewersChanged) -> None:
        self._serving = self._serving and message.viewers is not None
        self._stage.viewers = message.viewers or 0
        self.main.audience = f"{message.viewers} watching" if self._serving else "not serving"
        self._fit(self.size.height)
        if self._serving and self._bar and not self._bar.display:
            self.main.say("".join(text for text, _ in self._invitation))
        self.main.surface.redraw()

    def _draw_invitation(self, canvas: Canvas) -> None:
        x = canvas.write_runs(1, 0, self._invitation)
        room, key = canvas.width - x - 3, self._fingerprint
        if room >= len(key):
            canvas.write_right(0, f"{key} ", "muted")
        elif (kept := room - canvas.measure("…")) >= _SHORTEST_FINGERPRINT:
            canvas.write_right(0, f"{key[:kept]}… ", "muted")
