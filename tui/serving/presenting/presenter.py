"""`qtui serve --present`: the host's own app, with an audience."""

import os
import socket
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, cast

from textual import events
from textual.message import Message
from textual.screen import Screen

from qtui.agents.notation import counted
from qtui.tui.app.app import QtuiApp
from qtui.tui.app.launch import launch
from qtui.tui.commands.catalog import GROUPS
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.player import Player
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.layout import SMALLEST
from qtui.tui.screens.compare.screen import CompareScreen
from qtui.tui.screens.dialogs.confirm import Confirm
from qtui.tui.screens.dialogs.quiz import Quiz
from qtui.tui.screens.editor.screen import Editor
from qtui.tui.screens.main import MainScreen, Reply
from qtui.tui.screens.surface import Surface
from qtui.tui.serving.hosting import Endpoint, serve_in_background
from qtui.tui.serving.offer import Offer
from qtui.tui.serving.presenting.broadcast import Broadcast
from qtui.tui.serving.presenting.poll_screen import PollScreen
from qtui.tui.serving.presenting.protocol import AudienceReport
from qtui.tui.serving.presenting.slides import EditorSlide, Slide, shared_view
from qtui.tui.serving.ssh.room import Room
from qtui.tui.serving.worker import AUDIENCE, Worker

_SHORTEST_FINGERPRINT = len("SHA256:") + 10
_CROWD, _FRAME_BEFORE_A_CROWD = 40, 1 / 15  # so many viewers need the cores more than this screen does


def present(offer: Offer, debugger: Debugger, endpoint: Endpoint) -> int:
    limits = replace(offer.limits, idle_minutes=offer.limits.viewer_idle_minutes)
    (feed, far_feed), (copies, far_copies) = socket.socketpair(), socket.socketpair()
    with Worker(AUDIENCE, offer, feed=far_feed.fileno(), copies=far_copies.fileno()) as audience:
        far_feed.close()
        far_copies.close()
        audience.wait_until_ready()
        endpoint.announce()
        invitation = [("Join with ", "muted"), (endpoint.join_lines[0], "bold")]
        if endpoint.credentials.password:
            invitation += [("  password ", "muted"), (endpoint.credentials.password, "bold")]
        fingerprint = endpoint.credentials.host_key.get_fingerprint()
        server, lifeline = serve_in_background(
            endpoint, Room(audience, limits, lambda event: None), feed, copies
        )
        try:
            if offer.running:
                debugger.run_or_pause()
            broadcast = partial(Broadcast, feed=feed, copies=copies, history_bytes=limits.history_bytes)
            kind = partial(PresenterApp, broadcast=broadcast, invitation=invitation, fingerprint=fingerprint)
            return launch(debugger, ascii_only=offer.ascii_only, dark=offer.dark, kind=kind)
        finally:
            lifeline.close()
            os.waitpid(server, 0)


class PresenterScreen(MainScreen):
    """The main screen, which puts a quiz to the room, and asks before quitting, while anyone watches.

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

    async def ask(
        self, dialog: Screen[Reply | None], then: Callable[[Reply], object] = lambda answer: None
    ) -> None:
        if isinstance(dialog, Quiz) and self.viewers:
            dialog = cast(Screen[Reply | None], PollScreen(self, dialog.problem, self.viewers))
        await super().ask(dialog, then)


class PresenterApp(QtuiApp):
    """The app with a line that says how to join. With no row to spare, that line is shown as a message."""

    class Reported(Message):
        """The viewers' process has news. None means that it has stopped."""

        def __init__(self, report: AudienceReport | None) -> None:
            super().__init__()
            self.report = report

    def __init__(
        self,
        player: Player,
        *arguments: Any,
        broadcast: Callable[..., Broadcast],
        invitation: list[TextRun],
        fingerprint: str,
        **options: Any,
    ) -> None:
        super().__init__(player, *arguments, **options)
        self._invitation, self._fingerprint = invitation, fingerprint
        self._broadcast = broadcast(player, on_report=lambda report: self.post_message(self.Reported(report)))
        self._bar: Surface | None = None
        self._serving = True
        self._crowded = False
        player.frame_seconds = lambda: _FRAME_BEFORE_A_CROWD if self._crowded else 0.0
        self._greeted: int | None = None  # how many were watching when the invitation was last said

    @property
    def frames_are_dear(self) -> bool:
        return super().frames_are_dear or self._crowded

    def get_default_screen(self) -> MainScreen:
        self.main = self._stage = PresenterScreen(self._source, self._powers, GROUPS)
        return self.main

    async def on_ready(self) -> None:
        self._bar = Surface(self._draw_invitation)
        self._bar.styles.dock, self._bar.styles.height = "bottom", 1
        self._fit(self.size.height)
        await self.main.mount(self._bar)
        self.post_message(self.Reported(AudienceReport()))
        self.screen_change_signal.subscribe(self, lambda screen: self._show_slide())
        self._show_slide()
        self._broadcast.start()

    def when_link_is_free(self, paint: Callable[[], None]) -> None:
        """Whatever changes on this screen goes to the viewers at once, however slow its own link."""
        self._show_slide()
        super().when_link_is_free(paint)

    def _show_slide(self) -> None:
        """Dialogs are the presenter's own."""
        self.main.view_state.arrive_in(self.main.context.world)
        self.main.view_state.turn_to(self.main.context.scene.page)
        slide = Slide(shared_view(self.main.view_state))
        for screen in self.screen_stack:
            if isinstance(screen, Editor):
                slide = slide._replace(over=EditorSlide.of(screen.drawing))
            elif isinstance(screen, CompareScreen):
                slide = slide._replace(over=screen.view)
            elif isinstance(screen, PollScreen):
                slide = slide._replace(over=screen.slide)
        self._broadcast.show(slide)

    def on_unmount(self) -> None:
        self._broadcast.close()

    def on_resize(self, event: events.Resize) -> None:
        self._fit(event.size.height)

    def _fit(self, rows: int) -> None:
        if self._bar:
            self._bar.display = self._serving and rows > SMALLEST[1]

    def on_presenter_app_reported(self, message: Reported) -> None:
        self._serving = self._serving and message.report is not None
        report = message.report or AudienceReport()
        self._stage.viewers, self._crowded = report.viewers, report.viewers >= _CROWD
        copies = f", {report.copies} on a copy" if report.copies else ""
        self.main.audience = (
            f"{report.viewers - report.copies} watching{copies}" if self._serving else "not serving"
        )
        self._fit(self.size.height)
        if self._serving and self._bar and not self._bar.display and report.viewers != self._greeted:
            self.main.say("".join(text for text, _ in self._invitation))
        self._greeted = report.viewers
        if isinstance(self.screen, PollScreen):
            self.screen.take(report)
        self.main.surface.redraw()

    def _draw_invitation(self, canvas: Canvas) -> None:
        x = canvas.write_runs(1, 0, self._invitation)
        room, key = canvas.width - x - 3, self._fingerprint
        if room >= len(key):
            canvas.write_right(0, f"{key} ", "muted")
        elif (kept := room - canvas.measure("…")) >= _SHORTEST_FINGERPRINT:
            canvas.write_right(0, f"{key[:kept]}… ", "muted")
