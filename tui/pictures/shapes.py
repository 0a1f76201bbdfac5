"""A canvas as rectangles and text. Blocks, lines and braille become rectangles, since fonts leave gaps."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rich.style import Style

from qtui.tui.drawing.blocks import BRAILLE_BITS, QUARTERS

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, BASELINE = 9, 18, 15, 14  # pixels

_THICKNESS = {"LIGHT": 1, "HEAVY": 3}
_ARMS = {
    "UP": "u", "DOWN": "d", "LEFT": "l", "RIGHT": "r", "VERTICAL": "ud", "HORIZONTAL": "lr",
}  # fmt: skip


class Rectangle(NamedTuple):
    """Pixels, from a cell's top left corner."""

    x: int
    y: int
    width: int
    height: int


def colours_of(style: Style) -> tuple[str, str]:
    """The text's and the background's, as `#rrggbb`."""
    assert style.color
    assert style.bgcolor
    return style.color.get_truecolor().hex, style.bgcolor.get_truecolor().hex


@cache
def rectangles_of(character: str) -> tuple[Rectangle, ...]:
    """Empty for a character that is left to the font."""
    half, middle = CELL_WIDTH // 2, CELL_HEIGHT // 2
    if len(character) != 1:
        return ()
    if "▁" <= character <= "█":
        height = round(CELL_HEIGHT * (ord(character) - ord("▀")) / 8)
        return (Rectangle(0, CELL_HEIGHT - height, CELL_WIDTH, height),)
    if character == "▀":
        return (Rectangle(0, 0, CELL_WIDTH, middle),)
    if character in QUARTERS:
        return tuple(
            Rectangle(half * right, middle * lower, CELL_WIDTH - half if right else half, middle)
            for lower in (0, 1)
            for right in (0, 1)
            if QUARTERS.index(character) >> (2 * lower + right) & 1
        )
    if "⠀" <= character <= "⣿":
        return tuple(
            Rectangle(1 + half * column, 1 + CELL_HEIGHT * row // 4, 3, 3)
            for row, bits in enumerate(BRAILLE_BITS.tolist())
            for column, bit in enumerate(bits)
            if ord(character) & bit
        )
    return tuple(_lines(unicodedata.name(character, "")))


def _lines(name: str) -> Iterator[Rectangle]:
    """From a name such as BOX DRAWINGS DOWN HEAVY AND HORIZONTAL LIGHT, which says where the arms go."""
    if not name.startswith("BOX DRAWINGS") or any(word in name for word in ("DASH", "DIAGONAL", "DOUBLE")):
        return
    thickness = 1
    for part in name.split(" AND "):
        words = part.split()
        thickness = next((_THICKNESS[word] for word in words if word in _THICKNESS), thickness)
        x, y = CELL_WIDTH // 2 - thickness // 2, CELL_HEIGHT // 2 - thickness // 2
        arms = {
            "u": Rectangle(x, 0, thickness, y + thickness),
            "d": Rectangle(x, y, thickness, CELL_HEIGHT - y),
            "l": Rectangle(0, y, x + thickness, thickness),
            "r": Rectangle(x, y, CELL_WIDTH - x, thickness),
        }
        yield from (arms[arm] for word in words for arm in _ARMS.get(word, ""))
