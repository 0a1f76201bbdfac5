"""A one-line text field."""

import asyncio

from textual.widget import Widget
from textual.widgets import Input

_LONGEST = 4096


class Field(Input):
    def __init__(self, value: str = "", id: str | None = None) -> None:
        super().__init__(value, compact=True, max_length=_LONGEST, id=id)
        self.cursor_blink = False  # a paused app writes nothing


async def caught_up(widget: Widget) -> None:
    """A key bound with priority, such as Enter, overtakes those still in a field's queue."""
    done = asyncio.Event()
    if widget.call_later(done.set):
        await done.wait()
