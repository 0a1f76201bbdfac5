"""The pictures of the ground, at any size: ice, holes, the cliff, walls, the goal and the taxi's fares."""

import math

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.pixels import Sprite, enlarged, mixed, paint, shaded_by, sprite, write_over
from qtui.tui.panes.world.terrain import Ground

PATTERNS = {"wall": "█", "cliff": "▒"}  # where there is no room or no colour for a picture
VARIANTS = 6  # of a picture, so that neighbours differ

_COLOURS = {
    "f": "good",
    "d": "good/goal/35",
    "p": "text",
    "s": "skin",
    "c": "coat",
    "g": "agent",
    "b": "wood",
    "k": "wood/black/45",
}
_FLAGS = (
    "pff pff p.. p..",
    "pfff pffd p... p...",
    "pff.. pffff pddff p..dd p.... p....",
    "pfff... pffffff pffffff pdddfff p...ddd p...... p...... p......",
)
_CHESTS = (".bbb. kkgkk bbbbb", "..ggg.. .bbbbb. bbbbbbb kkkgkkk bbbgbbb bbbbbbb")
_PASSENGERS = (".s. ccc .c. c.c", ".s. ccc ccc .c. c.c c.c", ".ss. .ss. cccc cccc scc. .cc. .cc. .cc.")
_EDGE = (0, 0, 1, 0, 0, 0, 1, 1, 0, 1, 0, 0, 0, 2, 1, 0, 0)  # how far the cliff's edge has crumbled


def draw_ground(tile: Canvas, ground: Ground, letter: str, paper: str, variant: int, *, top: bool) -> None:
    """`top` says that the cell above is of another kind."""
    width, height = tile.width, 2 * tile.height
    if ground == "wall":
        paint(tile, 0, 0, _bricks(width, height, top))
    elif ground == "cliff":
        paint(tile, 0, 0, _cliff(width, height, variant, top))
    elif ground == "hole":
        paint(tile, 0, 0, _hole(width, height, paper))
    elif ground == "goal":
        _stand(tile, _CHESTS if letter == "T" else _FLAGS, 0.5 if letter == "T" else 0.62)


def draw_fare(tile: Canvas, letter: str) -> None:
    """The taxi's passenger, P, or the destination."""
    _stand(tile, _PASSENGERS if letter == "P" else _FLAGS[: 1 + (tile.width >= 10) + (tile.width >= 14)], 1.0)


def draw_ice(tile: Canvas, paper: str) -> None:
    """A glint in the upper right corner."""
    glint = "╱╱" if tile.width >= 7 else "╱"
    write_over(tile, tile.width - len(glint) - (tile.width >= 9), 0, glint, f"in:{mixed(paper, 'ice', 45)}")


def _stand(tile: Canvas, arts: tuple[str, ...], along: float) -> None:
    """Paint the largest that leaves a row for text, this far along the tile."""
    room = max(2 * tile.height - 2 - (tile.height > 4), 4)
    pictures = [sprite(art, _COLOURS) for art in arts]
    pictures.append(enlarged(pictures[-1], 2))
    fitting = [each for each in pictures if len(each) <= room and len(each[0]) <= tile.width - 2] or pictures[
        :1
    ]
    picture = fitting[-1]
    top = max((2 * tile.height - 1 - len(picture)) // 2, int(tile.height > 2))
    paint(tile, round((tile.width - len(picture[0])) * along), top, picture)


def _bricks(width: int, height: int, top: bool) -> Sprite:
    course = height // max(height // 3, 1)

    def colour_at(x: int, y: int) -> str:
        if top and y == 0:
            return mixed("stone", "text", 20)
        joint = x == (width // 2 if y // course % 2 else 0)
        return mixed("stone", "paper", 35) if joint or y % course == course - 1 else "stone"

    return shaded_by(width, height, colour_at)


def _cliff(width: int, height: int, variant: int, top: bool) -> Sprite:
    def colour_at(x: int, y: int) -> str:
        if not top:
            return "rock3"
        crumbled = min(_EDGE[(variant * width + x) // (1 + width // 12) % len(_EDGE)], height // 4)
        return "" if y < crumbled else f"rock{min((y - crumbled) * 4 // height + (y > crumbled), 3)}"

    return shaded_by(width, height, colour_at)


def _hole(width: int, height: int, paper: str) -> Sprite:
    across, down = min(width - 0.6, 1.5 * height) / 2, (height - 0.4 - (height > 6)) / 2
    rim = 1 - (1.0 + (height > 12)) / down

    def colour_at(x: int, y: int) -> str:
        east, south = (x + 0.5 - width / 2) / across, (y + 0.5 - height / 2) / down
        if math.hypot(east, south) > 1:
            return ""
        if math.hypot(east / (1 - (1 - rim) * down / across), south / rim) > 1:
            return "rock0" if south > 0 else "rock1"
        return "rock2" if math.hypot(east, south - 0.3) > rim and height > 12 else "abyss"

    return shaded_by(width, height, colour_at)
