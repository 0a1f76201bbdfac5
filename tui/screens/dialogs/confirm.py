"""A yes-or-no question."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.widgets import Button, Static

from qtui.tui.screens.dialogs.dialog import Dialog


class Confirm(Dialog[bool]):
    """A dialog that answers True for yes, and None for no."""

    DEFAULT_CSS = """
    Confirm > Vertical { width: 60; padding: 1 2; }
    Confirm HorizontalGroup { margin-top: 1; align-horizontal: right; }
    Confirm Button { margin-left: 2; min-width: 10; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,enter", "agree", priority=True),
        Binding("n,escape", "cancel", priority=True),
    ]
    KEYS = "y or enter: yes · n or esc: no"
    AUTO_FOCUS = ""

    def __init__(self, title: str, question: str) -> None:
        super().__init__(title)
        self._question = question

    def contents(self) -> ComposeResult:
        yield Static(self.text(self._question))
        with HorizontalGroup():
            yield Button("Yes", "primary", compact=True, action="screen.agree")
            yield Button("No", compact=True, action="screen.cancel")

    def action_agree(self) -> None:
        self.answer(True)
