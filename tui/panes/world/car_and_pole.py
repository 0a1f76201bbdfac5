"""The pictures of MountainCar and CartPole: in half blocks, or else in plain characters."""

import math
from collections.abc import Sequence
from functools import lru_cache

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.pixels import Sprite, mirrored, mixed, paint, shaded_by, sprite, write_over

_VALLEY, _FLAG_AT = (-1.2, 0.6), 0.5
_TRACK = 2.4  # the cart may go this far each way
_SKY = "heat0"
_COLOURS = {"Y": "agent", "y": "agent/wood/45", "w": "glass", "t": "tyre", "|": "fence", "F": "good"}
_CARS = (
    ".Yw. YYYY t..t",
    "..YYY.. .YwYwY. YYYYYYY .t...t.",
    "...YYYYY... ..YwwYwwY.. YYYYYYYYYYY yYYYYYYYYYy .ttyyyyytt. .tt.....tt.",
)
_CARTS = ("YYY t.t", "YYYYYYY yyyyyyy .t...t.", "YYYYYYYYYYY YYYYYYYYYYY yyyyyyyyyyy .tt.....tt. .tt.....tt.")
_FLAGS = ("|F |. |.", "|FF |FF |.. |..", "|FF.. |FFFF |FF.. |.... |.... |.... |....")


def draw_car(canvas: Canvas, seen: Sequence[float], push: int) -> None:
    """`push` is −1, 0 or 1: the way of the latest action."""
    if canvas.width < 8 or canvas.height < 4:
        return
    (position, velocity), size = seen, _size_for(canvas)
    x = _column(position, canvas.width)
    ground = _ground(x, canvas.width, canvas.height)
    if not canvas.pictorial:
        _write_valley(canvas)
        canvas.write(round(x) - 1, int(ground / 2) - 1, "o=o", "agent")
        _write_push(canvas, round(x), int(ground / 2) - 2, 0, push)
        return
    canvas.paste(0, 0, _valley(canvas.width, canvas.height, size))
    car = sprite(_CARS[size], _COLOURS)
    car = mirrored(car) if velocity < 0 else car
    slope = _ground(x + 0.5, canvas.width, canvas.height) - _ground(x - 0.5, canvas.width, canvas.height)
    reach = len(car[0])
    if size > 1:
        paint(canvas, round(x) - reach, round(ground) - reach, _tilted(car, math.atan(slope)))
    else:  # turning would leave nothing of so few pixels, so each column is only raised or lowered
        for away, column in enumerate(zip(*car, strict=True), -(reach // 2)):
            top = round(ground + slope * away * 0.6) - len(car)
            paint(canvas, round(x) + away, top, tuple(zip(column, strict=True)))
    _write_push(canvas, round(x), (round(ground) - len(car) - 3) // 2 - (size > 0), 0, push)


def draw_pole(canvas: Canvas, seen: Sequence[float], push: int) -> None:
    """`push` is −1, 0 or 1: the way of the latest action."""
    if canvas.width < 8 or canvas.height < 4:
        return
    (position, _, angle, _), size = seen, _size_for(canvas)
    cart = sprite(_CARTS[size], _COLOURS)
    half = len(cart[0]) // 2
    middle = (canvas.width - 1) / 2
    x = round(middle + min(max(position / _TRACK, -1), 1) * (middle - half - 1))
    if not canvas.pictorial:
        floor = canvas.height - 1
        canvas.write(0, floor, f"├{'─' * (canvas.width - 2)}┤", "muted")
        canvas.write(x - 1, floor - 1, "o=o", "agent")
        stroke = "|" if abs(angle) < 0.05 else "/" if angle > 0 else "\\"
        for up in range(1, floor - 1):
            canvas.write(x + round(2 * up * math.tan(angle)), floor - 1 - up, stroke, "bold")
        _write_push(canvas, x, floor - 1, 3, push)
        return
    canvas.paste(0, 0, _track(canvas.width, canvas.height, size))
    top = 2 * canvas.height - 2 - len(cart)
    length = top * 0.85 * math.cos(angle)
    thickness = (1.25, 2, 2.5)[size]

    def colour_at(column: int, y: int) -> str:
        away = abs(column - x - (top - y - 0.5) * math.tan(angle))
        return _blended("wood/skin/45", min(thickness / 2 + 0.5 - away, length - (top - y - 1)), "")

    paint(canvas, 0, 0, shaded_by(canvas.width, top, colour_at))
    paint(canvas, x - half, top, cart)
    _write_push(canvas, x, (top + 1) // 2, half + 2, push)


def _size_for(canvas: Canvas) -> int:
    return (canvas.width >= 26 and canvas.height >= 8) + (canvas.width >= 56 and canvas.height >= 16)


def _write_push(canvas: Canvas, x: int, y: int, away: int, push: int) -> None:
    if push and canvas.pictorial:
        write_over(canvas, x + push * away, max(y, 0), "◀▶"[push > 0], "updated")
    elif push:
        canvas.write(x + push * away, max(y, 0), "◀▶"[push > 0], "updated")


def _blended(colour: str, share: float, outside: str = _SKY) -> str:
    """The colour of a pixel that is so far inside a shape. Edges come in a few shades, to look smooth."""
    percent = 25 * round(4 * share)
    return colour if percent >= 100 else outside if percent <= 0 else mixed(colour, _SKY, 100 - percent)


def _column(position: float, width: int) -> float:
    return 1.5 + (position - _VALLEY[0]) / (_VALLEY[1] - _VALLEY[0]) * (width - 4)


def _ground(x: float, width: int, height: int) -> float:
    """The pixel row of the hill's surface, which is sin(3 × position)."""
    position = _VALLEY[0] + (x - 1.5) / (width - 4) * (_VALLEY[1] - _VALLEY[0])
    depth = min(2 * height * 0.55, width * 0.4)
    return 2 * height - 2 - height // 6 - depth * (math.sin(3 * position) + 1) / 2


@lru_cache(maxsize=4)
def _valley(width: int, height: int, size: int) -> Canvas:
    def colour_at(x: int, y: int) -> str:
        under = y + 1 - _ground(x, width, height)
        return _blended("good/goal/60", under) if under < 1.5 + size / 2 else mixed("goal", _SKY, 20)

    canvas, flag = Canvas(width, height, shaded=True), sprite(_FLAGS[size], _COLOURS)
    paint(canvas, 0, 0, shaded_by(width, 2 * height, colour_at))
    x = round(_column(_FLAG_AT, width))
    paint(canvas, x, round(_ground(x, width, height)) - len(flag), flag)
    return canvas


def _write_valley(canvas: Canvas) -> None:
    rows = [int(_ground(x, canvas.width, canvas.height) / 2) for x in range(-1, canvas.width + 1)]
    for x, (before, row, after) in enumerate(zip(rows, rows[1:], rows[2:], strict=False)):
        canvas.write(x, row, "\\" if row > before else "/" if row > after else "_", "good")
    x = round(_column(_FLAG_AT, canvas.width))
    canvas.write(x, rows[x + 1] - 1, "|>", "bold")


@lru_cache(maxsize=4)
def _track(width: int, height: int, size: int) -> Canvas:
    def colour_at(x: int, y: int) -> str:
        above = 2 * height - 2 - y
        if above <= 0:
            return "fence" if above == 0 and abs(2 * x - width + 1) < 2 else "stone"
        return "rock0" if x in (0, width - 1) and above <= 2 + size else _SKY

    canvas = Canvas(width, height, shaded=True)
    paint(canvas, 0, 0, shaded_by(width, 2 * height, colour_at))
    return canvas


def _tilted(picture: Sprite, angle: float) -> Sprite:
    """Turned clockwise about the middle of its lower edge, which is the centre of the square that results."""
    reach, cos, sin = len(picture[0]), math.cos(angle), math.sin(angle)

    def colour_at(x: int, y: int) -> str:
        across, down = x - reach, y + 0.5 - reach
        column = math.floor(across * cos + down * sin + reach / 2)
        row = math.floor(down * cos - across * sin + len(picture))
        return picture[row][column] if 0 <= row < len(picture) and 0 <= column < reach else ""

    return shaded_by(2 * reach, 2 * reach, colour_at)
