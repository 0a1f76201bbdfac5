"""Messages for the user outside the app, on stderr."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from qtui.tui.drawing.spelling import in_ascii, printable


def say(message: str) -> None:
    """A message for the user, on stderr."""
    message = "\n".join(map(printable, message.split("\n")))
    click.echo(message if can_show_unicode(sys.stderr) else in_ascii(message), err=True)


def silence_lost_terminal() -> None:
    """Send output nowhere if its terminal has gone: each message would fail, and so would the last flush."""
    with Path(os.devnull).open("wb") as nowhere:
        for descriptor in (1, 2):
            try:
                os.write(descriptor, b"")
            except OSError:
                os.dup2(nowhere.fileno(), descriptor)


def can_show_unicode(stream: Any) -> bool:
    return str(getattr(stream, "encoding", "")).lower().startswith("utf")
