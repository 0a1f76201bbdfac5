"""One viewer: their keys, and the few rows of their screen that are theirs alone."""

from __future__ import annotations

import asyncio
import logging
import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from inspect import isawaitable
from time import monotonic
from typing import TYPE_CHECKING, Any, cast

from textual import events
from textual.actions import parse
from textual.message import Message

from qtui.envs.errors import InputError
from qtui.tui.commands.catalog import COMMANDS as APP_COMMANDS
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState, pane_at
from qtui.tui.screens.command import Power
from qtui.tui.serving.guests.visit import RESTORE
from qtui.tui.serving.limits import TokenBucket, VisitEnd
from qtui.tui.serving.presenting.copies import COPY_KEY
from qtui.tui.serving.presenting.slides import shared_view
from qtui.tui.serving.viewers.ballot import Ballot
from qtui.tui.serving.viewers.commands import COMMANDS, KEYS, LOOKING, draw_help
from qtui.tui.serving.viewers.own_copy import OwnCopy
from qtui.tui.serving.viewers.picture import Display, Picture
from qtui.tui.serving.viewers.port import Port, answers_in
from qtui.tui.serving.worker import Arrival, end_visit
from qtui.tui.terminal.abilities import detect_abilities
from qtui.tui.terminal.canvas_rows import CanvasRows
from qtui.tui.terminal.pacer import Pacer
from qtui.tui.terminal.screen_diff import ScreenDiff

if TYPE_CHECKING:
    from qtui.tui.serving.viewers.audience import Audience

# The alternate screen, with no cursor and no wrapping, and with clicks reported.
_TAKE_OVER = b"\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1006h"
_KEYS_A_SECOND, _KEYS_AT_ONCE = 60, 120  # more are dropped: all viewers share one thread
_NOTE_SECONDS = 4
_MOST_BACKLOG = 2_000_000  # bytes
_WAIT_FOR_ANSWERS = 2  # seconds on the way out; left unread, they would be typed at the shell's prompt
_REFUSAL = f"The presenter steers this run. Press {COPY_KEY} for a copy of your own."
_COPY_ENDINGS = {
    VisitEnd.REJOINED: "",
    VisitEnd.NO_COPY: "This run cannot be copied.",
    VisitEnd.CRASH: "Something went wrong, and your copy has ended.",
    VisitEnd.MEMORY: "Your copy needed more than a guest's {megabytes} MB.",
    VisitEnd.IDLE: "No key was pressed for {idle_minutes:g} minutes, so your copy has ended.",
    VisitEnd.NO_ROOM: "The host's computer has no room for another copy.",
}


class Viewer:
    """One viewer's terminal, which shows a `Picture` or their own copy of the run.

    To the commands for looking, it stands in for the main screen.
    """

    powers = Power.NONE
    most_frames_per_second = math.inf  # the audience paces the drawing
    urgent_rows: Collection[int] = ()

    def __init__(self, audience: Audience, arrival: Arrival) -> None:
        self._audience, self._line, self._variables = audience, arrival.line, arrival.variables
        self.source, offer = audience.feed, audience.offer
        self._port = Port(arrival.terminal, self._take_input, self._drained)
        abilities = detect_abilities(ascii_only=offer.ascii_only, variables=arrival.variables)
        self.size = self._port.size
        self.picture = audience.picture_for(Display(audience.size_for(self.size), abilities, offer.dark))
        self._screen_diff, self._own_rows = ScreenDiff(abilities), CanvasRows(abilities.depth)
        self._pacer = Pacer(self._screen_diff, self._port, self)
        self._typing = TokenBucket(_KEYS_A_SECOND, _KEYS_AT_ONCE)
        self._events: asyncio.Queue[Message] = asyncio.Queue()
        self._note, self._note_until, self._in_help = "", 0.0, False
        self._leave_at: float | None = None
        self.may_hurry_at = 0.0
        self.copy: OwnCopy | None = None
        self._awaits_copy = False
        self._ballot: Ballot | None = None
        self._task = asyncio.create_task(self._obey())
        asyncio.get_running_loop().add_reader(self._line, self.end, VisitEnd.CLOSED)
        self._take_screen(_TAKE_OVER)
        self.heed_poll()

    @property
    def watching(self) -> bool:
        """Whether their screen shows their `picture`."""
        return self._leave_at is None and not (self.copy and self.copy.shown)

    @property
    def frames_are_dear(self) -> bool:
        return self._audience.crowded

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """An error in here ends this visit, and no other."""
        try:
            yield
        except Exception:
            logging.exception("A viewer's session crashed")
            self.end(VisitEnd.CRASH)

    # The screen

    def _take_screen(self, modes: bytes) -> None:
        self._port.send(modes)
        self._pacer.start()
        self._start_afresh(self.picture)

    def _start_afresh(self, picture: Picture) -> None:
        display = picture.display
        if self.watching and display.size != self.size:  # the margin beside a smaller picture
            self._screen_diff.reset(*self.size)
            self._screen_diff.put(self._own_rows.of(display._replace(size=self.size).canvas(), display.dark))
            self._port.send(self._screen_diff.catch_up(math.inf))
        self._screen_diff.reset(*display.size)
        self._show_picture(picture)

    def _show_picture(self, picture: Picture) -> None:
        self.picture = picture
        if picture.stale:
            self._hurry()
        else:
            self.refresh()

    def _hurry(self) -> None:
        self._audience.hurry(self.picture, self.may_hurry_at)

    def refresh(self) -> None:
        """Send the picture, with this viewer's own rows over it, as soon as their link has room."""
        picture, display = self.picture, self.picture.display
        if not (self.watching and picture.rows):
            return
        rows = picture.rows
        if self._ballot and (poll := self.source.poll):
            self._ballot.draw(canvas := display.canvas(2), poll)
            rows = (rows[:-2] + self._own_rows.of(canvas, display.dark))[: len(rows)]
        elif self._in_help:
            draw_help(canvas := display.canvas())
            rows = self._own_rows.of(canvas, display.dark)
        elif self._note:
            (canvas := display.canvas(1)).write_runs(1, 0, [(self._note, "bad")])
            rows = rows.copy()
            (rows[picture.spare_row],) = self._own_rows.of(canvas, display.dark)
        self.urgent_rows = picture.urgent_rows
        self._screen_diff.put(rows)
        self._pacer.wake()

    def heed_poll(self) -> None:
        """A question takes every screen. A copy could step to the answer, so it is hidden meanwhile."""
        poll = self.source.poll
        if self._leave_at is not None or (poll and poll.number) == (self._ballot and self._ballot.number):
            return
        self._ballot, self._in_help = poll and Ballot(poll.number), False
        self.picture = self._audience.picture_for(self.picture.display)
        self._hurry()
        if self.copy and poll:
            self.copy.hide()
            self._take_screen(_TAKE_OVER)
        elif self.copy:
            self._pacer.stop()
            self.copy.show()

    def _say(self, note: str) -> None:
        self._note, self._note_until = note, monotonic() + _NOTE_SECONDS
        self.refresh()

    def _drained(self) -> None:
        if self.copy:
            self.copy.visit.resume()
        self._pacer.wake()

    def tick(self) -> None:
        """Attend to what no event announces: a resize, a lone Esc, and the passing of time."""
        now, display = monotonic(), self.picture.display
        if self._leave_at is not None:
            if now >= self._leave_at or not (self._port.busy or self._port.unanswered):
                self.end(VisitEnd.QUIT)
            return
        if self._port.backlog > _MOST_BACKLOG:  # of margins, for one who resizes without reading
            self.end(VisitEnd.FLOOD)
            return
        before, self.size = self.size, self._port.size
        if self.copy and self.size != before:
            self.copy.visit.resize(self.size)
        if (size := self._audience.size_for(self.size)) != display.size or self.size != before:
            self._change_display(display._replace(size=size))
        if self._note and now >= self._note_until:
            self._say("")
        if self._awaits_copy and self._audience.template.ready and not self._ballot:
            self._awaits_copy = False
            self._queue([events.Key(COPY_KEY, COPY_KEY)])
        self._queue(self._port.events())

    def _change_display(self, display: Display) -> None:
        view = None if self.picture.follows else shared_view(self.view_state)
        self._start_afresh(
            Picture(self.source, display, view) if view else self._audience.picture_for(display)
        )

    # Keys and clicks

    def _take_input(self, data: bytes) -> None:
        if self.copy and self.copy.shown:
            self.copy.type(data)
            return
        for _ in range(answers_in(data)):
            self._pacer.answered(monotonic())
        self._queue(self._port.events(data))

    def _queue(self, messages: list[Message]) -> None:
        for message in messages:
            if isinstance(message, events.CursorPosition):  # one that came in two parts
                self._pacer.answered(monotonic())
            elif not isinstance(message, events.MouseMove | events.MouseDown) and self._typing.spend() >= 1:
                self._typing.spend(1)
                self._events.put_nowait(message)

    async def _obey(self) -> None:
        with self.guarded():
            while message := await self._events.get():
                if self.watching:
                    await self._handle(message)

    async def _handle(self, message: Message) -> None:
        if not isinstance(message, events.Key | events.MouseEvent):
            return
        self._note = ""
        if self._ballot:
            if isinstance(message, events.Key):
                self._answer(self._ballot, message)
        elif self._in_help:
            self._in_help = False
        elif isinstance(message, events.Key):
            await self._do(*KEYS.get(message.key, ("", ())))
        elif isinstance(message, events.MouseUp):
            for action in self.picture.canvas.actions_at(message.x, message.y):
                await self.run_action(action)
        elif isinstance(message, events.MouseScrollDown | events.MouseScrollUp):
            pane = pane_at(self.picture.canvas, message.x, message.y)
            await self._do("wheel", (pane, 1 if isinstance(message, events.MouseScrollDown) else -1))
        self.refresh()

    def _answer(self, ballot: Ballot, key: events.Key) -> None:
        if KEYS.get(key.key, [""])[0] == "quit":
            self.quit()
        elif (poll := self.source.poll) and not poll.solution and (answer := ballot.press(key)) is not None:
            self._audience.add_answer(answer)

    async def run_action(self, action: str) -> None:
        _, name, arguments = parse(action)
        if name == "do":
            await self._do(*cast(tuple[str, tuple[Any, ...]], arguments))

    async def _do(self, name: str, arguments: tuple[Any, ...]) -> None:
        if name not in COMMANDS:
            if name in APP_COMMANDS:
                self._say(_REFUSAL)
            return
        shared, view = self.picture, shared_view(self.context.view_state)
        if name in LOOKING and shared.follows:
            self.picture = Picture(self.source, shared.display, view)
        try:
            if isawaitable(result := COMMANDS[name].do(self, *arguments)):
                await result
        except InputError as error:
            self._say(str(error))
        if name in LOOKING and shared_view(self.view_state) != view:
            self._hurry()
        elif name in LOOKING:  # it changed nothing, so one who followed still does
            self.picture = shared

    # What commands use

    @property
    def view_state(self) -> ViewState:
        return self.picture.view_state

    @property
    def context(self) -> DrawContext:
        return self.picture.context

    def follow(self) -> None:
        self._show_picture(self._audience.picture_for(self.picture.display))

    def switch_theme(self) -> None:
        self._change_display(self.picture.display._replace(dark=not self.picture.display.dark))

    def open_help(self) -> None:
        self._in_help = True

    def take_copy(self) -> None:
        audience, limits = self._audience, self._audience.offer.limits
        if not self.source.scene.frame.world.model:
            raise InputError("A live environment cannot be copied.")
        if audience.copies >= limits.copies:
            raise InputError(f"All {limits.copies} copies are taken. Try again when someone has rejoined.")
        if not audience.template.ready:
            self._awaits_copy = True
            raise InputError("Your copy will start in a moment: the server is still getting ready.")
        try:
            self.copy = OwnCopy(audience.template, limits, self._port, self._variables, self._copy_ended)
        except OSError:
            raise InputError(VisitEnd.NO_ROOM.message(limits)) from None
        self._pacer.stop()
        self._port.send(b"\x1b[0m\x1b[2J\x1b[H Taking a copy of the run.")

    def _copy_ended(self, ending: VisitEnd) -> None:
        shown, self.copy = self.copy and self.copy.shown, None
        if ending is VisitEnd.QUIT and shown:
            self._leave_at = 0  # the app has tidied the terminal
        elif self._leave_at is None:
            self._port.unanswered = 0
            self.picture = self._audience.picture_for(self.picture.display)
            self._take_screen(RESTORE + _TAKE_OVER)
            why = _COPY_ENDINGS.get(ending, "Your copy has ended.")
            self._say(why.format_map(vars(self._audience.offer.limits)))

    def quit(self) -> None:
        self._pacer.stop()
        self._port.send(RESTORE)
        self._leave_at = monotonic() + (0 if self._pacer.link.mute else _WAIT_FOR_ANSWERS)

    def end(self, ending: VisitEnd) -> None:
        if self in self._audience.viewers:
            self._audience.viewers.remove(self)
            self._leave_at = 0
            self._task.cancel()
            self._pacer.stop()
            if self.copy:
                self.copy.hide()
                self.copy.visit.end(VisitEnd.CLOSED)
            asyncio.get_running_loop().remove_reader(self._line)
            self._port.close()
            end_visit(self._line, ending)
