"""One of a few choices, on one line."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive
from textual.widget import Widget

from qtui.agents.settings import shown


class Switch(Widget, can_focus=True):
    """A field that shows one of its choices.

    The arrow keys, space, a choice's first letter and a click all go through the choices.
    """

    DEFAULT_CSS = """
    Switch { height: 1; text-wrap: nowrap; text-overflow: ellipsis; background: $surface; }
    Switch:focus { color: $block-cursor-foreground; background: $block-cursor-background; }
    """
    value = reactive("")

    @dataclass
    class Changed(Message):
        """The user has picked another choice."""

        switch: "Switch"

    def __init__(self, choices: Sequence[str], value: str, id: str) -> None:
        super().__init__(id=id)
        self._choices, self.value = choices, value

    def render(self) -> Content:
        return Content(f"< {shown(self.id or '', self.value)} >")

    def on_key(self, event: events.Key) -> None:
        self._turn(
            -1 if event.key == "left" else 1, "" if event.key in ("left", "right", "space") else event.key
        )

    def on_click(self, event: events.Click) -> None:
        self._turn(-1 if event.x < 3 else 1, "")

    def _turn(self, direction: int, initial: str) -> None:
        place, count = self._choices.index(self.value), len(self._choices)
        ahead = (self._choices[(place + direction * distance) % count] for distance in range(1, count))
        if choice := next((choice for choice in ahead if choice.startswith(initial)), None):
            self.value = choice
            self.post_message(self.Changed(self))
