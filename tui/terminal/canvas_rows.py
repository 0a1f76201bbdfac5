"""A canvas as rows for a `ScreenDiff`, without Textual's compositor in between."""

from functools import cache

from rich.color import ColorSystem

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.palette import Depth, palette_for
from qtui.tui.drawing.spelling import cell_in_ascii
from qtui.tui.terminal.screen_diff import ScreenRow
from qtui.tui.terminal.sgr import Sgr, read_sgr


class _InkStyles(dict[str, Sgr]):
    """What a terminal writes each ink with, worked out at its first use."""

    def __init__(self, dark: bool, depth: Depth) -> None:
        self._palette, self._depth = palette_for(dark, depth), depth

    def __missing__(self, ink: str) -> Sgr:
        written = self._palette.style(ink).render(" ", color_system=ColorSystem.TRUECOLOR)
        self[ink] = read_sgr(written[2:].partition("m")[0], self._depth)
        return self[ink]


_ink_styles = cache(_InkStyles)


class CanvasRows:
    """A converter of one canvas after another. A row that has not changed stays the same object."""

    def __init__(self, depth: Depth) -> None:
        self._depth = depth
        self._canvas, self._dark = Canvas(0, 0), True
        self._rows: list[ScreenRow] = []

    def of(self, canvas: Canvas, dark: bool) -> list[ScreenRow]:
        """The canvas must not be drawn on afterwards."""
        before, style_of = self._canvas, _ink_styles(dark, self._depth).__getitem__
        alike = (before.height, self._dark) == (canvas.height, dark)
        self._rows = [
            self._rows[y]
            if alike and characters == before.characters[y] and inks == before.inks[y]
            else ScreenRow(_spelt(characters, canvas.ascii_only), list(map(style_of, inks)))
            for y, (characters, inks) in enumerate(zip(canvas.characters, canvas.inks, strict=True))
        ]
        self._canvas, self._dark = canvas, dark
        return self._rows


def _spelt(characters: list[str], ascii_only: bool) -> list[str]:
    plain = not ascii_only or "".join(characters).isascii()
    return characters if plain else list(map(cell_in_ascii, characters))


def headlines(canvas: Canvas) -> set[int]:
    """The top line and the panes' titles, which say where the run stands and whether it is paused."""
    title = canvas.spell("╭─ ")
    return {0} | {y for y, row in enumerate(canvas.characters) if title in "".join(row)}
