"""The `qtui` command."""

import codecs
import errno
import io
import os
import sys
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from qtui.envs.errors import InputError, unknown
from qtui.tui.drawing.spelling import in_ascii
from qtui.tui.terminal.messages import can_show_unicode, say

SUBCOMMANDS = {
    "train": "Learn without the app, and print the table.",
    "solve": "Print a world's exact optimal values.",
    "compare": "Average many seeds of several algorithms or settings.",
    "record": "Film the app learning, as a GIF or for asciinema.",
    "quiz": "Predict updates, or write them out as a worksheet.",
    "serve": "Let a class join over SSH.",
    "debug": "Watch your own script in the app.",
    "check": "Name the mistakes in your own script.",
    "list": "Show the worlds, presets and algorithms.",
}
_MODULES = {"list": "listing"}


def main(arguments: list[str] | None = None) -> Any:
    """Bad input gets one plain message and exit status 2."""
    _spell_what_cannot_be_encoded()
    try:
        status = _run(sys.argv[1:] if arguments is None else arguments)
        click.echo(nl=False)  # flushes, if there is a standard output
    except click.ClickException as error:
        say(f"qtui: {error.format_message()}")
        return 2
    except InputError as error:
        say(f"qtui: {error}")
        return 2
    except (click.Abort, KeyboardInterrupt):
        return 130
    except OSError as error:
        if error.errno != errno.ENOSPC and not _is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits
        if error.errno == errno.ENOSPC:
            say("qtui: Cannot write the output: the disk is full.")
        return 1
    return status or 0


def _is_closed_pipe(error: OSError) -> bool:
    as_windows_says = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return error.errno == errno.EPIPE or as_windows_says


def _run(arguments: list[str]) -> Any:
    first = arguments[0] if arguments else ""
    name = first if first in SUBCOMMANDS else ""
    # Anything else is a world, unless it is a bare word very like a subcommand.
    like_one = first.isalpha() and get_close_matches(first.lower(), SUBCOMMANDS, cutoff=0.7)
    if like_one and not name and not Path(first).is_file():
        raise unknown("command", first, SUBCOMMANDS)
    command = import_module(f"qtui.tui.cli.{_MODULES.get(name, name) or 'watch'}").command
    return command.main(
        arguments[1:] if name else arguments,
        f"qtui {name}".strip(),
        standalone_mode=False,
        help_option_names=["-h", "--help"],
        max_content_width=110,
    )


def _spell_what_cannot_be_encoded() -> None:
    """Make stdout spell in ASCII what it cannot encode, such as the α in click's help."""

    def spelt(error: Any) -> tuple[str, int]:
        return in_ascii(error.object[error.start : error.end]), error.end

    if isinstance(sys.stdout, io.TextIOWrapper) and not can_show_unicode(sys.stdout):
        codecs.register_error("qtui-ascii", spelt)
        sys.stdout.reconfigure(errors="qtui-ascii")
