"""The screen that Textual wants beside the one that the terminal has, so that only the difference travels.

However many frames Textual draws while the link is busy, there is never more to send than one screen.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from rich.cells import cell_len

from qtui.tui.drawing.spelling import cell_in_ascii
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.sgr import PLAIN, Sgr, change_sgr, read_sgr

# Textual's frames hold moves, styles (each set from the plain one), hyperlinks, line ends and text.
_PIECE = re.compile(r"\x1b\[(?:([\d;]*)m|(\d+);(\d+)H)|\x1b\][^\x1b]*\x1b\\|([^\x00-\x1f\x7f-\x9f]+)")
_MOVE = re.compile(r"\x1b\[\d+;\d+H")
_UNKNOWN = "\0"
_CHEAPER_TO_REPAINT = 3  # unchanged cells in the style at hand, than to move past them


class ScreenRow(NamedTuple):
    """One row of the screen: each cell's character and style."""

    characters: list[str]  # the cell after a wide character holds an empty string
    styles: list[Sgr]


def is_frame(data: str) -> bool:
    return bool(_MOVE.match(data))


class ScreenDiff:
    """The screen as drawn and as last sent, and the bytes that turn the second into the first."""

    def __init__(self, abilities: Abilities) -> None:
        self._abilities = abilities
        self.reset(0, 0)

    def reset(self, width: int, height: int) -> None:
        """Forget both screens: after a resize, each terminal keeps something different."""
        self._width = width
        self._wanted, self._shown = (
            [ScreenRow([_UNKNOWN] * width, [PLAIN] * width) for _ in range(height)] for _ in range(2)
        )
        self._waiting: dict[int, None] = {}  # rows that may differ, the longest waiting first
        self._cursor = 0, 0

    @property
    def behind(self) -> bool:
        return bool(self._waiting)

    def take(self, frame: str) -> None:
        (x, y), style, depth = self._cursor, PLAIN, self._abilities.depth
        for parameters, row, column, text in _PIECE.findall(frame):
            if parameters:
                style = read_sgr(parameters, depth)
            elif row:
                x, y = int(column) - 1, int(row) - 1
            elif text and y < len(self._wanted) and x < self._width:
                cells = self._cells(text)[: self._width - x]
                characters, styles = self._wanted[y]
                end = x + len(cells)
                characters[x:end], styles[x:end] = cells, [style] * len(cells)
                self._waiting[y], x = None, end
        self._cursor = x, y

    def _cells(self, text: str) -> list[str]:
        if text.isascii():
            return list(text)
        cells = list(text) if cell_len(text) == len(text) else _uneven_cells(text)
        return [cell_in_ascii(cell) for cell in cells] if self._abilities.ascii_only else cells

    def catch_up(self, budget: float, first: Collection[int] = ()) -> bytes:
        """What to send: the `first` rows, then others until about `budget` bytes are spent."""
        sent, style = bytearray(), PLAIN
        for y in sorted(self._waiting, key=lambda y: y not in first):
            del self._waiting[y]
            text, style = self._redraw_row(y, style)
            sent += text.encode(errors="replace")
            if len(sent) >= budget and y not in first:
                break
        x, y = self._cursor  # an input method shows its text here
        return bytes(sent and sent + f"{change_sgr(style, PLAIN)}\x1b[{y + 1};{x + 1}H".encode())

    def _redraw_row(self, y: int, style: Sgr) -> tuple[str, Sgr]:
        (characters, styles), parts, at = self._wanted[y], [], -1
        for x in _differences(self._shown[y], self._wanted[y]):
            if at < 0:
                parts.append(f"\x1b[{y + 1};{x + 1}H")
            elif x > at:
                near = x - at <= _CHEAPER_TO_REPAINT and _UNKNOWN not in characters[at:x]
                cheap = near and all(_serves(style, characters[i], styles[i]) for i in range(at, x))
                parts.append("".join(characters[at:x]) if cheap else f"\x1b[{x - at}C")
            if styles[x] is not style and not _serves(style, characters[x], styles[x]):
                parts.append(change_sgr(style, styles[x]))
                style = styles[x]
            parts.append(characters[x])
            at = x + 1
        self._shown[y] = ScreenRow(characters.copy(), styles.copy())
        return "".join(parts), style


def _serves(style: Sgr, character: str, wanted: Sgr) -> bool:
    return style == wanted or (character == " " and style.same_on_a_space(wanted))


def _differences(shown: ScreenRow, wanted: ScreenRow) -> Iterator[int]:
    if shown == wanted:
        return
    whole = "" in shown.characters or "" in wanted.characters  # never half of a wide character
    for x, (was, old_style, now, new_style) in enumerate(zip(*shown, *wanted, strict=True)):
        changed = was != now or (old_style is not new_style and not _serves(old_style, now, new_style))
        if (whole or changed) and now != _UNKNOWN:
            yield x


def _uneven_cells(text: str) -> list[str]:
    cells: list[str] = []
    for character in text:
        if width := cell_len(character):
            cells += (character, "")[:width]
        elif cells:  # an accent, which shares its letter's cell
            cells[-1] += character
    return cells
