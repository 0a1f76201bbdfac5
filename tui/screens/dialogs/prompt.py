"""A dialog that asks for one line."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from qtui.tui.screens.dialogs.dialog import Dialog, Reply
from qtui.tui.screens.dialogs.field import Field, caught_up


class Prompt(Dialog[Reply]):
    """A dialog with one text field. `accept` turns the line into the answer, or raises InputError."""

    DEFAULT_CSS = "Prompt Input.-textual-compact { margin: 1 0; }"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", priority=True)]

    def __init__(self, title: str, about: str, accept: Callable[[str], Reply], initial: str = "") -> None:
        super().__init__(title)
        self._about, self._accept = about, accept
        self.line = Field(initial)

    def contents(self) -> ComposeResult:
        yield self.line
        yield Static(self.text(self._about), classes="about")

    def on_mount(self) -> None:
        self.set_focus(self.line)

    def typed(self) -> str:
        return self.line.value

    async def action_accept(self) -> None:
        await caught_up(self.line)
        await self.answer_with(self._accept, self.typed())
