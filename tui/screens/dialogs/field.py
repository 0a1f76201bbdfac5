"""A one-line text field."""

import asyncio

from textual.widget import Widget
from textual.widgets import Input

_LONGEST = 4096


class Field(Input):
    """A compact `Input` with a limit on its length, and a cursor that does not blink."""

    def __init__(self, value: str = "", id: str | None = None) -> None:
        super().__init__(value, compact=True, max_length=_LONGEST, id=id)
        self.cursor_blink = False  # a paused app writes nothing


async def caught_up(widget: Widget) -> None:
    """Wait until a widget has handled its queued keys. A key with priority, such as Enter, overtakes them."""
    done = asyncio.Event()
    if widget.call_later(done.set):
        await done.wait()
