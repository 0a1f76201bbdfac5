"""Pictures made of half blocks: each cell of a canvas holds two square pixels, one above the other.

A pixel is a palette's colour. The first word of a cell's ink is its background, which later drawing keeps.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache

from qtui.tui.drawing.canvas import Canvas

Sprite = tuple[tuple[str, ...], ...]  # rows of colours, in which an empty one is clear


def sprite(art: str, colours: Mapping[str, str]) -> Sprite:
    """`art` has a word for each row. A letter that is not in `colours` is clear."""
    return tuple(tuple(colours.get(letter, "") for letter in row) for row in art.split())


def shaded_by(width: int, height: int, colour_at: Callable[[int, int], str]) -> Sprite:
    return tuple(tuple(colour_at(x, y) for x in range(width)) for y in range(height))


def enlarged(picture: Sprite, times: int) -> Sprite:
    return shaded_by(
        len(picture[0]) * times, len(picture) * times, lambda x, y: picture[y // times][x // times]
    )


def mirrored(picture: Sprite) -> Sprite:
    return tuple(row[::-1] for row in picture)


def turned(picture: Sprite, direction: tuple[int, int]) -> Sprite:
    """A picture that points right, turned to point this way: rows down and columns right."""
    picture = mirrored(picture) if min(direction) < 0 else picture
    return tuple(zip(*picture, strict=True)) if direction[0] else picture


def mixed(colour: str, other: str, percent: int) -> str:
    """The name of the colour that is this far from `colour` towards `other`."""
    return f"{colour}/{other}/{percent}"


def paint(canvas: Canvas, x: int, y: int, picture: Sprite) -> None:
    """`x` and `y` are the pixel of the top left corner. Text under the picture is lost."""
    for row in range(max(y // 2, 0), min((y + len(picture) + 1) // 2, canvas.height)):
        clear = ("",) * len(picture[0])
        upper, lower = (
            picture[at] if 0 <= at < len(picture) else clear for at in (2 * row - y, 2 * row + 1 - y)
        )
        for column, top, bottom in zip(range(x, canvas.width), upper, lower, strict=False):
            if column >= 0 and (top or bottom):
                canvas.put(column, row, *_painted(*canvas.cell(column, row), top, bottom))


@lru_cache(maxsize=4096)
def _painted(character: str, ink: str, top: str, bottom: str) -> tuple[str, str]:
    colours = dict(word.split(":") for word in ink.split() if ":" in word)
    back = colours.get("on", "paper")
    front = colours.get("in", back)
    top = top or (front if character == "▀" else back)
    bottom = bottom or (front if character == "▄" else back)
    if top == bottom:
        return " ", f"on:{top}"
    return ("▄", f"on:{top} in:{bottom}") if top == back else ("▀", f"on:{bottom} in:{top}")


def write_over(canvas: Canvas, x: int, y: int, text: str, ink: str) -> None:
    """Write narrow characters, each on the background that its cell already has."""
    if 0 <= y < canvas.height:
        for column, character in enumerate(canvas.spell(text), x):
            if 0 <= column < canvas.width:
                canvas.put(column, y, character, f"{canvas.cell(column, y)[1].partition(' ')[0]} {ink}")
