"""Putting results on standard output."""

import json
import shutil
import sys
from collections.abc import Iterable
from typing import Any

import click
import msgspec
from rich.console import Console
from rich.text import Text

from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.palette import Palette
from qtui.tui.terminal.messages import can_show_unicode

PrintedLine = list[TextRun]

_NARROWEST = 20


def page(height: int, widest: int = 110) -> Canvas:
    """A canvas as wide as the terminal, in the characters that it can show."""
    width = min(shutil.get_terminal_size((100, 24)).columns, widest)
    return Canvas(width, height, ascii_only=not can_show_unicode(sys.stdout))


def print_lines(lines: Iterable[Iterable[TextRun]]) -> None:
    """Print in the terminal's own 16 colours, which suit its background, or plain if it is no terminal."""
    console, palette, spell = Console(soft_wrap=True), Palette(True, "standard"), page(0).spell
    for runs in lines:
        line = Text.assemble(*((spell(text), palette.style(ink)) for text, ink in runs))
        line.rstrip()
        console.print(line)


def paragraph(text: str, ink: str = "", lead: TextRun = ("", "")) -> list[PrintedLine]:
    """Wrapped to the page, and hanging from `lead`."""
    sheet = page(0)
    indent = sheet.measure(lead[0])
    lines = sheet.part(0, 0, max(sheet.width - indent, _NARROWEST)).wrap(text)
    return [[(" " * indent, "") if row else lead, (line, ink)] for row, line in enumerate(lines)]


def print_json(result: Any) -> None:
    """Strict JSON: a number that is not finite is null."""
    click.echo(
        json.dumps(msgspec.json.decode(msgspec.json.encode(result, enc_hook=lambda array: array.tolist())))
    )
