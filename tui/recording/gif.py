"""A film as an animated GIF, drawn by Pillow in the font that comes with Matplotlib."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import BinaryIO

import matplotlib
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from qtui.agents.saving.kinds import RECORDING_AUTHOR
from qtui.tui.drawing.palette import Palette
from qtui.tui.pictures.shapes import BASELINE, CELL_HEIGHT, CELL_WIDTH, FONT_SIZE, colours_of, rectangles_of
from qtui.tui.recording.film import Shot

_COLOURS = 255  # one more marks the pixels that have not changed
_COVER = 1500  # milliseconds
_SHADES = 3  # of a letter's edge; more would double the file


def write_gif(file: BinaryIO, shots: Iterable[Shot], palette: Palette) -> None:
    """Each distinct cell is drawn once, and all of them share one table of colours."""
    numbers: dict[tuple[str, str], int] = {}
    screens, durations = [], []
    for canvas, seconds in shots:
        rows = (zip(*row, strict=True) for row in zip(canvas.characters, canvas.inks, strict=True))
        screens.append(np.array([[numbers.setdefault(cell, len(numbers)) for cell in row] for row in rows]))
        durations.append(round(1000 * seconds))
    # It begins where it ends, since a slide or a page that shows it still has only the first picture.
    screens, durations = [screens[-1], *screens], [_COVER, *durations[:-1], durations[-1] - _COVER]
    strip = Image.fromarray(np.vstack([_cell(character, ink, palette) for character, ink in numbers]))
    strip = strip.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    cells = np.asarray(strip).reshape(-1, CELL_HEIGHT, CELL_WIDTH)

    def picture(screen: NDArray[np.int64]) -> Image.Image:
        image = Image.fromarray(cells[screen].swapaxes(1, 2).reshape(len(screen) * CELL_HEIGHT, -1))
        image.putpalette(strip.getpalette() or [])
        return image

    pictures = map(picture, screens)
    next(pictures).save(
        file, "GIF", save_all=True, append_images=pictures, duration=durations, loop=0,
        comment=RECORDING_AUTHOR, palette=bytes(strip.getpalette() or []), optimize=True,
    )  # fmt: skip


def _cell(character: str, ink: str, palette: Palette) -> NDArray[np.uint8]:
    style = palette.style(ink)
    front, back = (Image.new("RGB", (CELL_WIDTH, CELL_HEIGHT), colour) for colour in colours_of(style))
    return np.asarray(Image.composite(front, back, _mask(character, bool(style.bold), bool(style.underline))))


@cache
def _mask(character: str, bold: bool, underline: bool) -> Image.Image:
    mask = Image.new("L", (CELL_WIDTH, CELL_HEIGHT))
    pen = ImageDraw.Draw(mask)
    for x, y, width, height in rectangles_of(character):
        pen.rectangle((x, y, x + width - 1, y + height - 1), 255)
    if not rectangles_of(character):
        pen.text((0, BASELINE), character, 255, _font(bold), "ls")
    if underline:
        pen.line((0, BASELINE + 2, CELL_WIDTH, BASELINE + 2), 255)
    return mask.point(lambda shade: round(shade * _SHADES / 255) * 255 // _SHADES)


@cache
def _font(bold: bool) -> ImageFont.FreeTypeFont:
    name = "DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", name), FONT_SIZE)
