"""How one tile is drawn at any size: its ground, the route through it, its arrow and its number."""

from functools import lru_cache
from typing import Literal, NamedTuple

from qtui.tui.drawing.arrows import HEADS
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.pixels import mixed, paint, sprite, turned, write_over
from qtui.tui.panes.world.route_line import DIRECTIONS, HEAVY, NO_ARMS, Arms
from qtui.tui.panes.world.scenery import PATTERNS, draw_fare, draw_ground, draw_ice
from qtui.tui.panes.world.terrain import Terrain

NOTHING: TextRun = ("", "")

# By which arms there are: left, down, right and up are the bits 1, 2, 4 and 8.
_LIGHT_JOINTS, _HEAVY_JOINTS = " ╴╷┐╶─┌┬╵┘│┤└┴├┼", " ╸╻┓╺━┏┳╹┛┃┫┗┻┣╋"
# In large tiles, and in the largest: an arrow, and the head that stands for it on the route.
_ARROWS = (
    "...#.. ....#. ###### ###### ....#. ...#..",
    "....#... ....##.. ....###. ######## ######## ....###. ....##.. ....#...",
)
_HEADS = (
    "..#... ..##.. ..###. ..###. ..##.. ..#...",
    "...#.... ...##... ...###.. ...####. ...####. ...###.. ...##... ...#....",
)
_THICKNESS = 2  # of the route there, in pixels

ArrowSize = Literal["character", "long", "painted"]


class Backdrop(NamedTuple):
    """All of a tile that is not text. Few differ, so each is drawn only once."""

    terrain: Terrain
    paper: str  # a colour, which is also an ink
    variant: int = 0
    top: bool = True  # the cell above is of another kind
    plain: bool = False  # it has no picture, though there is room for one
    icy: bool = False
    wind: int = 0
    fare: str = ""  # the letter of the taxi's passenger or destination
    arms: Arms = NO_ARMS
    line: str = ""  # the route's colour
    arrow: tuple[int, int] | None = None  # the direction of one that is larger than a character
    tied: tuple[tuple[int, int], ...] = ()  # in place of that, the directions that are equally good
    arrow_colour: str = ""  # of a painted arrow; of any other, its ink


class Tile(NamedTuple):
    """One cell of the grid."""

    backdrop: Backdrop
    symbol: TextRun = NOTHING
    flag: TextRun = NOTHING  # after the symbol
    letter: TextRun = NOTHING
    value: TextRun = NOTHING


def has_pictures(canvas: Canvas, across: int, down: int) -> bool:
    return canvas.pictorial and across >= 4 and down >= 2


def arrow_size(canvas: Canvas, across: int, down: int, *, numbers: bool, zoomed: bool) -> ArrowSize:
    """A zoomed pane is read from afar, so it paints its arrows even where they are coarse."""
    least = (9, 4) if zoomed else (12, 5)
    if canvas.pictorial and across >= least[0] and down >= least[1] + numbers:
        return "painted"
    return "long" if across >= 7 and down >= 3 + numbers else "character"


def draw_tile(canvas: Canvas, x: int, across: int, size: ArrowSize, tile: Tile) -> None:
    """In a row of the grid, from column `x`."""
    if canvas.height == 1:
        canvas.paste(x, 0, _small_tile(tile, across, canvas.ascii_only, canvas.shaded))
    else:
        _draw_tile(canvas, x, across, size, tile)


@lru_cache(maxsize=1024)
def _small_tile(tile: Tile, across: int, ascii_only: bool, shaded: bool) -> Canvas:
    """One row has no number, so few differ."""
    canvas = Canvas(across, 1, ascii_only=ascii_only, shaded=shaded)
    _draw_tile(canvas, 0, across, "character", tile)
    return canvas


def _draw_tile(canvas: Canvas, x: int, across: int, size: ArrowSize, tile: Tile) -> None:
    down, (symbol, ink) = canvas.height, tile.symbol
    canvas.paste(x, 0, _backdrop(tile.backdrop, across, down, size, canvas.ascii_only, canvas.shaded))
    left = x + (across - len(symbol)) // 2
    write_over(canvas, left, (down - 1) // 2, symbol, ink)
    if across == 1:
        return
    if tile.flag[0] and (size == "painted" or tile.backdrop.arrow or tile.backdrop.tied):
        write_over(canvas, x + across - 2, 1, *tile.flag)
    elif tile.flag[0] and left + len(symbol) < x + across:
        write_over(canvas, left + len(symbol), (down - 1) // 2, *tile.flag)
    if tile.letter[0] and (down >= 3 or left > x):
        write_over(canvas, x + (across >= 9), 0, *tile.letter)
    if tile.value[0] and (spot := value_spot(across, down, len(tile.value[0]), tile.backdrop.arms)):
        write_over(canvas, x + spot[0], spot[1], *tile.value)


def value_spot(across: int, down: int, length: int, arms: Arms = NO_ARMS) -> tuple[int, int] | None:
    """Where in a tile a number goes. It gives way to the route."""
    centred = (across - length + 1) // 2
    if down < 2 or length > across:
        return None
    if not arms[1]:
        return centred, down - 1
    beside = min(across // 2 + 2, across - length)
    return (beside, down - 1) if length <= room_beside_the_route(across) else None


def room_beside_the_route(across: int) -> int:
    return (across - 1) // 2 if across >= 9 else across // 2


@lru_cache(maxsize=1024)
def _backdrop(
    backdrop: Backdrop, across: int, down: int, size: ArrowSize, ascii_only: bool, shaded: bool
) -> Canvas:
    tile, (ground, letter, _) = Canvas(across, down, ascii_only=ascii_only, shaded=shaded), backdrop.terrain
    if has_pictures(tile, across, down) and not backdrop.plain:
        paper = mixed(backdrop.paper, "ice", 14) if backdrop.icy and ground != "goal" else backdrop.paper
        checked = mixed(paper, "text", 3) if backdrop.variant % 2 else paper
        tile.fill(" ", f"on:{checked}")
        if backdrop.icy and ground == "floor" and backdrop.variant % 2:
            draw_ice(tile, paper)
        draw_ground(tile, ground, letter, paper, backdrop.variant, top=backdrop.top)
    else:
        tile.fill(PATTERNS.get(ground, " "), backdrop.paper if ground == "floor" else ground)
    if backdrop.wind and ground == "floor" and across >= 4:
        for y in range(down):
            write_over(tile, 0, y, "╎" if abs(backdrop.wind) == 1 else "┇", "breeze")
    if size == "painted":
        _paint_line(tile, backdrop)
    else:
        _write_line(tile, backdrop)
    if backdrop.fare:
        draw_fare(tile, backdrop.fare)
    if backdrop.arrow:
        (_paint_arrow if size == "painted" else _write_arrow)(tile, backdrop, backdrop.arrow)
    if backdrop.tied:
        _write_tie(tile, backdrop)
    return tile


def _write_line(tile: Canvas, backdrop: Backdrop) -> None:
    x, y = (tile.width - 1) // 2, (tile.height - 1) // 2
    spans = (
        [(at, y) for at in range(x)],
        [(x, at) for at in range(y + 1, tile.height)],
        [(at, y) for at in range(x + 1, tile.width)],
        [(x, at) for at in range(y)],
    )
    for way, (weight, cells) in enumerate(zip(backdrop.arms, spans, strict=True)):
        for cell in cells if weight else ():
            write_over(tile, *cell, _joint(tile, weight, 0b1010 if way % 2 else 0b0101), backdrop.line)
    if ways := sum(1 << way for way, weight in enumerate(backdrop.arms) if weight):
        write_over(tile, x, y, _joint(tile, max(backdrop.arms), ways), backdrop.line)


def _joint(tile: Canvas, weight: int, ways: int) -> str:
    return (_HEAVY_JOINTS if weight == HEAVY and not tile.ascii_only else _LIGHT_JOINTS)[ways]


def _write_arrow(tile: Canvas, backdrop: Backdrop, direction: tuple[int, int]) -> None:
    """A shaft with a head: three characters across, or two down."""
    x, y, way = (tile.width - 1) // 2, (tile.height - 1) // 2, DIRECTIONS.index(direction)
    head, ink = HEADS["←↓→↑"[way]], backdrop.arrow_colour
    if direction[0]:
        for row, character in enumerate((head, "│")[:: -direction[0]], y - (tile.height > 4)):
            write_over(tile, x, row, character, ink)
    else:
        write_over(tile, x - 1, y, f"{head}──" if direction[1] < 0 else f"──{head}", ink)


def _write_tie(tile: Canvas, backdrop: Backdrop) -> None:
    """An arrow each way, from the middle."""
    x, y, ink = (tile.width - 1) // 2, (tile.height - 1) // 2, backdrop.arrow_colour
    tall = 1 + (tile.height >= 6)
    ways = [DIRECTIONS.index(direction) for direction in backdrop.tied]
    write_over(tile, x, y, _LIGHT_JOINTS[sum(1 << way for way in ways)], ink)
    for way, (down, across) in zip(ways, backdrop.tied, strict=True):
        shaft = "│" * (tall - 1) if down else "─" * (2 * tall - 1)
        for far, character in enumerate(shaft + HEADS["←↓→↑"[way]], 1):
            write_over(tile, x + far * across, y + far * down, character, ink)


def _hub(tile: Canvas) -> tuple[int, int]:
    """The top left pixel of the square in which a tile's lines meet."""
    return (tile.width - _THICKNESS) // 2, tile.height - _THICKNESS + (tile.height < 6)


def _paint_line(tile: Canvas, backdrop: Backdrop) -> None:
    (x, y), width, height = _hub(tile), tile.width, 2 * tile.height
    boxes = (
        (0, y, x + _THICKNESS, _THICKNESS),
        (x, y, _THICKNESS, height - y),
        (x, y, width - x, _THICKNESS),
        (x, 0, _THICKNESS, y + _THICKNESS),
    )
    for weight, (left, top, wide, tall) in sorted(zip(backdrop.arms, boxes, strict=True)):
        colour = mixed(backdrop.paper, backdrop.line, 60 if weight == HEAVY else 22)
        if weight:
            paint(tile, left, top, ((colour,) * wide,) * tall)


def _paint_arrow(tile: Canvas, backdrop: Backdrop, direction: tuple[int, int]) -> None:
    x, y = _hub(tile)
    followed = backdrop.arms[DIRECTIONS.index(direction)] and backdrop.arrow_colour == backdrop.line
    picture = turned(
        sprite(
            (_HEADS if followed else _ARROWS)[tile.width >= 12 and tile.height >= 6],
            {"#": backdrop.arrow_colour},
        ),
        direction,
    )
    reach = (len(picture) - _THICKNESS) // 2
    paint(tile, x - reach, y - reach, picture)
