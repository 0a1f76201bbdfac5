"""The main screen, which runs commands and draws scenes."""

import asyncio
from collections.abc import Callable, Sequence
from copy import copy
from inspect import isawaitable
from typing import Any, TypeVar

from textual import constants, events
from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen

from qtui.envs.errors import InputError
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.scene import Activity, Notice
from qtui.tui.debugger.source import SceneSource
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.animation import Animator
from qtui.tui.panes.board import draw_board
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState, act, pane_at
from qtui.tui.screens.command import Group, Power, hints_for
from qtui.tui.screens.surface import Surface
from qtui.tui.terminal.internals import bind_keys

Reply = TypeVar("Reply")

_PATIENCE, _LONGEST_PEEK = 0.05, 0.5  # seconds


class MainScreen(Screen[None]):
    """The three panes, and the keys of the commands in `groups`."""

    class SceneChanged(Message):
        """The source has a new scene or insight."""

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, MainScreen.SceneChanged)

    def __init__(self, source: SceneSource, powers: Power, groups: Sequence[Group]) -> None:
        super().__init__(id="_default")
        self.groups = groups
        self.commands = {command.name: command for group in groups for command in group.commands}
        for command in self.commands.values():
            bind_keys(self, {key: act(command.name, *arguments) for key, arguments in command.keys.items()})
        self.source, self.powers = source, powers
        self.view_state = ViewState(
            steers=Power.STEER in powers, animator=Animator(enabled=constants.TEXTUAL_ANIMATIONS != "none")
        )
        self.audience = ""  # for the top line, such as "12 watching"
        self.surface = Surface(self._draw)
        self._source_started = False

    def compose(self) -> ComposeResult:
        yield self.surface

    def on_mount(self) -> None:
        self.source.on_change = lambda: self.post_message(self.SceneChanged())
        self.source.on_crash = lambda error: self.call_later(_raise, error)
        self.call_after_refresh(self._start_source)

    def _start_source(self) -> None:
        """After the first paint, or at the first command: its dialog would put that paint off."""
        if not self._source_started:
            self._source_started = True
            self.source.start()

    def on_unmount(self) -> None:
        self.source.close()

    def on_main_screen_scene_changed(self) -> None:
        self.surface.redraw()

    @property
    def context(self) -> DrawContext:
        return DrawContext(self.source.scene, self.source.insight, self.view_state)

    def allows(self, name: str) -> bool:
        return self.commands[name].needs in self.powers

    def _draw(self, canvas: Canvas) -> None:
        context = self.context
        self.view_state.arrive_in(context.world)
        self.view_state.turn_to(context.scene.page)
        hints = hints_for((each for each in self.commands.values() if self.allows(each.name)), context)
        animator = self.view_state.animator
        animator.slow_link = self.surface.slow_link
        draw_board(canvas, context, hints, self.allows, self.audience)
        self.surface.redraw_in(animator.next_frame_in)
        self.source.set_interest(context.interest)

    async def action_do(self, name: str, arguments: tuple[Any, ...] = ()) -> None:
        self._start_source()
        await self._caught_up()
        before = copy(self.view_state)
        self.view_state.notice = Notice()
        try:
            self.commands[name].check(self.powers)
            if isawaitable(result := self.commands[name].do(self, *arguments)):
                await result
        except InputError as error:
            self.view_state.notice = Notice(str(error), "bad")
        if self.view_state != before:
            self.surface.redraw()

    async def _caught_up(self) -> None:
        """Let a key typed hard on another's heels see what that one did, unless it is a long job."""
        if self.source.busy and self.source.scene.activity is not Activity.SEARCHING:
            await asyncio.wait(
                [asyncio.wrap_future(self.source.ask(lambda debugger: None))], timeout=_PATIENCE
            )

    async def peek(self, question: Callable[[Debugger], Reply]) -> Reply | None:
        """The run's answer, or None if its thread is stuck in a step."""
        answer = asyncio.wrap_future(self.source.peek(question))
        await asyncio.wait([answer], timeout=_LONGEST_PEEK)
        return answer.result() if answer.done() else None

    def say(self, text: str, ink: str = "accent") -> None:
        """Show a message until the next key."""
        self.view_state.notice = Notice(text, ink)
        self.surface.redraw()

    async def ask(
        self, dialog: Screen[Reply | None], then: Callable[[Reply], object] = lambda answer: None
    ) -> None:
        """Open a dialog, and pass on its answer unless it is cancelled."""

        def answered(answer: Reply | None) -> None:
            if answer is not None:
                then(answer)

        await self.app.push_screen(dialog, answered)

    async def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        await self._wheel(event, 1)

    async def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        await self._wheel(event, -1)

    async def _wheel(self, event: events.MouseEvent, rows: int) -> None:
        await self.action_do("wheel", (pane_at(self.surface.canvas, event.x, event.y), rows))


def _raise(error: BaseException) -> None:
    raise error
