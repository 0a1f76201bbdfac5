"""The screen that is wanted beside the one that the terminal has, so that only the difference travels.

However many frames are drawn while the link is busy, there is never more to send than one screen.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import compress, count
from operator import is_not, ne, or_

from rich.cells import cell_len

from qtui.tui.drawing.spelling import cell_in_ascii
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.sgr import PLAIN, Sgr, change_sgr, read_sgr

# Textual's frames hold moves, styles (each set from the plain one), hyperlinks, line ends and text.
_PIECE = re.compile(r"\x1b\[(?:([\d;]*)m|(\d+);(\d+)H)|\x1b\][^\x1b]*\x1b\\|([^\x00-\x1f\x7f-\x9f]+)")
_MOVE = re.compile(r"\x1b\[\d+;\d+H")
_UNKNOWN = "\0"
_CHEAPER_TO_REPAINT = 3  # unchanged cells in the style at hand, than to move past them

_serials = count()


class ScreenRow:
    """One row of a screen: each cell's character and style. It never changes, so screens can share it."""

    __slots__ = "_last_change", "_serial", "characters", "styles"

    def __init__(self, characters: list[str], styles: list[Sgr]) -> None:
        self.characters = characters  # the cell after a wide character holds an empty string
        self.styles = styles
        self._serial = next(_serials)
        self._last_change: tuple[object, tuple[bytes, Sgr]] = None, (b"", PLAIN)

    def change_from(self, shown: "ScreenRow", y: int, style: Sgr) -> tuple[bytes, Sgr]:
        """The bytes that turn `shown` into this row, and the style that they leave the terminal in.

        Terminals that are in step ask the same, so the latest answer is kept.
        """
        if self._last_change[0] != (asked := (shown._serial, y, style)):
            self._last_change = asked, _redrawn(shown, self, y, style)
        return self._last_change[1]


def is_frame(data: str) -> bool:
    return bool(_MOVE.match(data))


class ScreenDiff:
    """The screen as drawn and as last sent, and the bytes that turn the second into the first."""

    def __init__(self, abilities: Abilities) -> None:
        self._abilities = abilities
        self.reset(0, 0)

    def reset(self, width: int, height: int) -> None:
        """Forget both screens: after a resize, each terminal keeps something different."""
        self.size, self._width = (width, height), width
        self._wanted = [ScreenRow([_UNKNOWN] * width, [PLAIN] * width)] * height
        self._shown = self._wanted.copy()
        self._waiting: dict[int, None] = {}  # rows that may differ, the longest waiting first
        self._cursor = 0, 0

    @property
    def behind(self) -> bool:
        return bool(self._waiting)

    def put(self, rows: Iterable[ScreenRow], top: int = 0) -> None:
        """Want these whole rows, from row `top` down."""
        for y, row in enumerate(rows, top):
            if row is not self._wanted[y]:
                self._wanted[y], self._waiting[y] = row, None

    def take(self, frame: str) -> None:
        """Want what this output of Textual's would show."""
        (x, y), style, depth = self._cursor, PLAIN, self._abilities.depth
        touched: dict[int, tuple[list[str], list[Sgr]]] = {}
        for parameters, row, column, text in _PIECE.findall(frame):
            if parameters:
                style = read_sgr(parameters, depth)
            elif row:
                x, y = int(column) - 1, int(row) - 1
            elif text and y < len(self._wanted) and x < self._width:
                cells = self._cells(text)[: self._width - x]
                if y not in touched:
                    touched[y] = self._wanted[y].characters.copy(), self._wanted[y].styles.copy()
                characters, styles = touched[y]
                end = x + len(cells)
                characters[x:end], styles[x:end] = cells, [style] * len(cells)
                x = end
        self._cursor = x, y
        for y, lists in touched.items():
            self.put([ScreenRow(*lists)], y)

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
            change, style = self._wanted[y].change_from(self._shown[y], y, style)
            self._shown[y] = self._wanted[y]
            sent += change
            if len(sent) >= budget and y not in first:
                break
        x, y = self._cursor  # an input method shows its text here
        return bytes(sent and sent + f"{change_sgr(style, PLAIN)}\x1b[{y + 1};{x + 1}H".encode())


def _redrawn(shown: ScreenRow, wanted: ScreenRow, y: int, style: Sgr) -> tuple[bytes, Sgr]:
    characters, styles, parts, at = wanted.characters, wanted.styles, [], -1
    for x in _differences(shown, wanted):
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
    return "".join(parts).encode(errors="replace"), style


def _serves(style: Sgr, character: str, wanted: Sgr) -> bool:
    return style == wanted or (character == " " and style.same_on_a_space(wanted))


def _differences(shown: ScreenRow, wanted: ScreenRow) -> Iterator[int]:
    was, old_styles, now, styles = shown.characters, shown.styles, wanted.characters, wanted.styles
    if was == now and old_styles == styles:
        return
    if "" in was or "" in now:  # never half of a wide character
        yield from (x for x, character in enumerate(now) if character != _UNKNOWN)
        return
    for x in compress(count(), map(or_, map(ne, was, now), map(is_not, old_styles, styles))):
        if now[x] != _UNKNOWN and (was[x] != now[x] or not _serves(old_styles[x], now[x], styles[x])):
            yield x


def _uneven_cells(text: str) -> list[str]:
    cells: list[str] = []
    for character in text:
        if width := cell_len(character):
            cells += (character, "")[:width]
        elif cells:  # an accent, which shares its letter's cell
            cells[-1] += character
    return cells
