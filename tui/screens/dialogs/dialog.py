"""What all dialogs share."""

import asyncio
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from qtui.envs.errors import InputError
from qtui.tui.drawing.palette import palette_for
from qtui.tui.drawing.spelling import in_ascii, printable
from qtui.tui.terminal.terminal_app import TerminalApp

Reply = TypeVar("Reply")

_PATIENCE = 1.0  # seconds


class Dialog(ModalScreen[Reply | None]):
    """The base class of dialogs: a titled box with a line for errors. Escape dismisses it with None."""

    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 60%;
        &.few-colours { background: transparent; }
        & > Vertical {
            width: 76; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
            background: $background;
            border: round $primary; border-title-color: $foreground; border-title-style: bold;
            border-subtitle-color: $text-muted;
        }
        .about { color: $text-muted; }
        #problem { color: $error; display: none; }
        * { scrollbar-size-vertical: 1; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel")]
    KEYS = "enter: ok · esc: cancel"

    def __init__(self, title: str) -> None:
        super().__init__()
        self._heading = title
        self._making: asyncio.Future[Reply] | None = None

    def text(self, text: str) -> Content:
        """Plain text, never markup, in the characters that the terminal has."""
        text = "\n".join(map(printable, text.split("\n")))
        return Content(in_ascii(text) if cast(TerminalApp, self.app).abilities.ascii_only else text)

    def contents(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        depth = cast(TerminalApp, self.app).abilities.depth
        self.set_class(not palette_for(True, depth).rich_colours, "few-colours")
        with Vertical() as box:
            box.border_title, box.border_subtitle = self.text(self._heading), self.text(self.KEYS)
            yield from self.contents()
            yield Static(id="problem")

    def action_cancel(self) -> None:
        self.answer(None)

    def answer(self, answer: Reply | None) -> None:
        if self.is_current and self.app.screen is self:  # a second key may have been on its way
            self.dismiss(answer)

    async def answer_with(self, make: Callable[..., Reply], *arguments: Any) -> None:
        """Close with what `make` returns, or stay open and show its InputError. It runs in a thread.

        Keys typed ahead wait a moment, to reach the screen that they were meant for, but no longer.
        """
        if self._making and not self._making.done():
            return
        self._making = making = asyncio.ensure_future(asyncio.to_thread(make, *arguments))
        await asyncio.wait([making], timeout=_PATIENCE)
        if making.done():
            self._made(making)
        else:
            self.complain("Working on it. Esc goes back.")
            making.add_done_callback(lambda _: self.call_later(self._made, making))

    def _made(self, making: "asyncio.Future[Reply]") -> None:
        try:
            self.answer(making.result())
        except InputError as error:
            self.complain(str(error))

    def complain(self, problem: str) -> None:
        for line in self.query("#problem").results(Static):
            line.update(self.text(problem))
            line.display = bool(problem)
