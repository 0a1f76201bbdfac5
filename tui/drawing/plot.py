"""Line plots with axes, from four rows up, in braille, blocks or ASCII."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from qtui.envs.world import Floats, Ints
from qtui.tui.drawing.blocks import BRAILLE_BITS, QUARTERS
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.numbers import short
from qtui.tui.drawing.palette import HEAT_LEVELS, SERIES

_ACROSS, _DOWN = 2, 4  # dots in a cell
_QUARTER_BITS = np.array([[1, 2], [1, 2], [4, 8], [4, 8]])
_ROWS_FOR_BLOCKS = 7  # with fewer, quarter blocks are too coarse
_MARGIN = 4  # the least, for the labels of heights
_HUGE = 1e200
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_ASCII_HEIGHTS = "'-._"
_ASCII_MARKS = "*o+x%@"


class Series(NamedTuple):
    """One line of a plot."""

    x: Floats  # rising
    y: Floats
    label: str = ""
    band: tuple[Floats, Floats] | None = None  # low and high


def draw_plot(
    canvas: Canvas,
    series: Sequence[Series],
    x_label: str,
    *,
    level: float | None = None,
    x_range: tuple[float, float] | None = None,
    y_range: tuple[float, float] | None = None,
    y_text: Callable[[float], str] = short,
    filled: bool = False,
    on_click: Callable[[float], str] | None = None,
) -> None:
    """Draw lines with their axes.

    `level` is a dotted line to compare with. Lines leave the plot where they leave `y_range`.
    A single line may be `filled` below, where the canvas has shades.
    """
    values = np.concatenate([*(line.y for line in series), [np.nan if level is None else level]])
    values = values[np.isfinite(values)]
    if canvas.height < 3 or not len(values) or not any(len(line.x) for line in series):
        return
    bottom, top = _rounded(*np.clip(y_range or (values.min(), values.max()), -_HUGE, _HUGE).tolist())
    left = min(line.x[0] for line in series if len(line.x))
    right = max(line.x[-1] for line in series if len(line.x))
    left, right = x_range or (left, right)
    right = right if right > left else left + 1
    area = _draw_axes(canvas, (left, right), (bottom, top), x_label, y_text)
    if area.width < 2:
        return

    def dots(x: Floats, y: Floats) -> tuple[Ints, Ints]:
        across = (x - left) / (right - left) * (area.width * _ACROSS - 1)
        beyond = (top - bottom) / 2
        down = (top - np.clip(y, bottom - beyond, top + beyond)) / (top - bottom) * (area.height * _DOWN - 1)
        columns, rows = _joined(across[~np.isnan(y)], down[~np.isnan(y)])
        inside = (rows >= 0) & (rows < area.height * _DOWN)
        return columns[inside], rows[inside]

    if level is not None and bottom <= level <= top:
        columns, rows = dots(np.array([left, right]), np.array([level, level]))
        _stamp(area, columns[::4], rows[::4], "muted", "")
    for line in series:
        for edge in line.band or ():
            _stamp(area, *dots(line.x, edge), "faint", ".")
    for index, line in enumerate(series):
        if filled and len(series) == 1 and area.shaded and not area.ascii_only:
            # Each column is its nearest point, so that a few episodes are bars and not slopes.
            nearest = np.searchsorted((line.x[:-1] + line.x[1:]) / 2, np.linspace(left, right, area.width))
            _fill_below(area, (line.y[nearest] - bottom) / (top - bottom))
            continue
        columns, rows = dots(line.x, line.y)
        # A line of single dots is faint, but between bands anything bolder is crowded.
        bold = not (line.band or area.ascii_only)
        solid = bold and area.height >= _ROWS_FOR_BLOCKS
        if bold and not solid:
            columns, rows = np.tile(columns, 2), np.concatenate([rows, np.abs(rows - 1)])
        # Every other line is dashed, so that colour is not the only cue.
        drawn = (columns % 8 < 6 if solid else columns % 4 < 3) | (index % 2 == 0) | (len(columns) < 8)
        mark = _ASCII_MARKS[index % SERIES] if len(series) > 1 else ""
        _stamp(area, columns[drawn], rows[drawn], f"series{index % SERIES}", mark, solid=solid)
    if on_click:
        area.on_click(lambda x, y: on_click(left + (right - left) * x / (area.width - 1)))


def draw_empty_plot(canvas: Canvas, x_label: str, text: str) -> None:
    """Bare axes, with a text that says what will be there."""
    for row in range(canvas.height - 1):
        canvas.write(_MARGIN, row, "│", "faint")
    _draw_x_axis(canvas.part(_MARGIN, canvas.height - 1), x_label)
    canvas.part(_MARGIN + 1, 0).write_centred((canvas.height - 2) // 2, text, "muted")


def legend(canvas: Canvas, series: Sequence[Series]) -> list[tuple[str, str]]:
    """Runs that name the lines."""
    runs = []
    for index, line in enumerate(series):
        sample = _ASCII_MARKS[index % SERIES] * 2 if canvas.ascii_only else "╍╍" if index % 2 else "━━"
        runs.append((f"{sample} {line.label}  ", f"series{index % SERIES}"))
    return runs


def _rounded(low: float, high: float) -> tuple[float, float]:
    """Limits on round numbers, which seldom change as points arrive."""
    if high - low <= 1e-9 * max(abs(low), abs(high), 1 / _HUGE):
        low, high = sorted((0.0, 2 * low if abs(low) > 1 / _HUGE else 1.0))
    span = high - low
    unit = 10.0 ** math.floor(math.log10(span / 2))
    unit *= 2 if span / unit > 10 else 1
    return math.floor(low / unit + 1e-9) * unit, math.ceil(high / unit - 1e-9) * unit


def _draw_axes(
    canvas: Canvas,
    across: tuple[float, float],
    up: tuple[float, float],
    x_label: str,
    y_text: Callable[[float], str],
) -> Canvas:
    rows = canvas.height - 1
    heights = {0: up[1], rows - 1: up[0]} | ({(rows - 1) // 2: up[0] / 2 + up[1] / 2} if rows >= 7 else {})
    labels = {row: y_text(value) for row, value in heights.items()}
    margin = max(_MARGIN, *map(len, labels.values()))
    for row in range(rows):
        canvas.write(0, row, labels.get(row, "").rjust(margin), "muted")
        canvas.write(margin, row, "┤" if row in labels else "│", "faint")
    axis = canvas.part(margin, rows)
    _draw_x_axis(axis, x_label)
    axis.write(1, 0, f"{short(across[0])} ", "muted")
    axis.write_right(0, f" {short(across[1])}", "muted")
    return canvas.part(margin + 1, 0, height=rows)


def _draw_x_axis(axis: Canvas, label: str) -> None:
    axis.write(0, 0, "└" + "─" * axis.width, "faint")
    axis.write_centred(0, f" {label} ", "muted")


def _joined(across: Floats, down: Floats) -> tuple[Ints, Ints]:
    """Every dot on the straight lines between these points."""
    if not len(across):
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    lengths = np.ceil(np.maximum(np.abs(np.diff(across)), np.abs(np.diff(down))))
    passed = np.concatenate([[0], np.cumsum(lengths)])
    each = np.arange(passed[-1] + 1)
    return np.interp(each, passed, across).round().astype(np.int64), np.interp(
        each, passed, down
    ).round().astype(np.int64)


def _fill_below(area: Canvas, heights: Floats) -> None:
    """Columns of blocks, brightest at the top. A height is a share of the area's."""
    eighths = np.maximum(np.clip(np.nan_to_num(heights), 0, 1) * 8 * area.height, 1).round().astype(int)
    for above in range(area.height):
        blocks = "".join(_EIGHTHS[count] for count in np.clip(eighths - 8 * above, 0, 8))
        level = HEAT_LEVELS - 1 - 5 * (area.height - 1 - above) // area.height
        area.write(0, area.height - 1 - above, blocks, f"in:heat{level}")


def _stamp(
    area: Canvas, columns: Ints, rows: Ints, ink: str, ascii_mark: str, *, solid: bool = False
) -> None:
    bit_of = _QUARTER_BITS if solid else BRAILLE_BITS
    cells = np.zeros((area.height, area.width), np.int64)
    np.bitwise_or.at(cells, (rows // _DOWN, columns // _ACROSS), bit_of[rows % _DOWN, columns % _ACROSS])
    for y, x in np.argwhere(cells).tolist():
        bits = int(cells[y, x])
        character = QUARTERS[bits] if solid else chr(0x2800 + bits)
        area.write(x, y, (ascii_mark or _by_height(bits)) if area.ascii_only else character, ink)


def _by_height(bits: int) -> str:
    used = np.flatnonzero((BRAILLE_BITS & bits).any(axis=1))
    return ":" if len(used) == _DOWN else _ASCII_HEIGHTS[round(used.mean())]
