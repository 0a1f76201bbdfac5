"""Messages for the user outside the app, on stderr."""

import sys
from typing import Any

import click

from qtui.tui.drawing.spelling import in_ascii, printable


def say(message: str) -> None:
    """A message for the user, on stderr."""
    message = "\n".join(map(printable, message.split("\n")))
    click.echo(message if can_show_unicode(sys.stderr) else in_ascii(message), err=True)


def can_show_unicode(stream: Any) -> bool:
    return str(getattr(stream, "encoding", "")).lower().startswith("utf")
