"""The screen as an SVG file, which needs no other file and no particular font."""

from collections.abc import Iterator
from html import escape
from itertools import groupby
from pathlib import Path

from qtui.agents.saving.files import replacing
from qtui.agents.saving.kinds import PICTURE_AUTHOR
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.palette import Palette
from qtui.tui.pictures.shapes import BASELINE, CELL_HEIGHT, CELL_WIDTH, FONT_SIZE, colours_of, rectangles_of


def save_svg(path: Path, canvas: Canvas, palette: Palette) -> None:
    width, height = canvas.width * CELL_WIDTH, canvas.height * CELL_HEIGHT
    rows = range(canvas.height)
    parts = [
        '<?xml version="1.0" encoding="utf-8"?>',
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}"><desc>{PICTURE_AUTHOR}</desc>',
        '<g shape-rendering="crispEdges">',
        *(shape for y in rows for shape in _shapes(canvas, palette, y)),
        f'</g><g font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="{FONT_SIZE}">',
        *(word for y in rows for word in _words(canvas, palette, y)),
        "</g></svg>\n",
    ]
    with replacing(path) as file:
        file.write("\n".join(parts).encode())


def _shapes(canvas: Canvas, palette: Palette, y: int) -> Iterator[str]:
    colours = [colours_of(palette.style(ink)) for ink in canvas.inks[y]]
    top = y * CELL_HEIGHT
    for paper, cells in groupby(range(canvas.width), lambda x: colours[x][1]):
        columns = list(cells)
        yield _rectangle(columns[0] * CELL_WIDTH, top, len(columns) * CELL_WIDTH, CELL_HEIGHT, paper)
    for x, character in enumerate(canvas.characters[y]):
        for left, down, width, height in rectangles_of(character):
            yield _rectangle(x * CELL_WIDTH + left, top + down, width, height, colours[x][0])


def _rectangle(x: int, y: int, width: int, height: int, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>'


def _words(canvas: Canvas, palette: Palette, y: int) -> Iterator[str]:
    """Each letter is given its place, so that columns line up in any font."""
    row = canvas.characters[y]
    for ink, cells in groupby(
        range(canvas.width), lambda x: None if row[x] == " " or rectangles_of(row[x]) else canvas.inks[y][x]
    ):
        if ink is not None and (columns := [x for x in cells if row[x]]):
            style = palette.style(ink)
            marks = ' font-weight="bold"' if style.bold else ""
            marks += ' text-decoration="underline"' if style.underline else ""
            places = " ".join(str(x * CELL_WIDTH) for x in columns)
            yield (
                f'<text x="{places}" y="{y * CELL_HEIGHT + BASELINE}" fill="{colours_of(style)[0]}"{marks}>'
                f"{escape(''.join(row[x] for x in columns))}</text>"
            )
