"""A map being drawn on: the cursor, the brush, and undo. It knows nothing of screens."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from qtui.envs.errors import InputError
from qtui.envs.maps.grid import GridMap
from qtui.envs.world import CELL_NAMES
from qtui.tui.panes.world.geometry import Place

Brush = str | float  # a map's letter, or a reward

UNDO_DEPTH = 1000


class CellKind(NamedTuple):
    """A kind of cell that can be painted, and the keys that paint it."""

    name: str
    keys: tuple[str, ...]  # the first is the one shown


# h moves the cursor, so a hole has only the capital of map files.
_KEYS = {
    "#": ("w", "W", "number_sign"),
    "H": ("H",),
    "C": ("c", "C"),
    "G": ("g", "G"),
    "S": ("s", "S"),
    "F": ("f", "F", "full_stop", "backspace", "delete"),
}
CELL_KINDS = {letter: CellKind(CELL_NAMES[letter], keys) for letter, keys in _KEYS.items()}


class UndoState(NamedTuple):
    """The map and the cursor, as undo or redo restores them."""

    grid: GridMap
    cursor: Place


class Drawing:
    """A map being edited, with its cursor, brush and undo history."""

    def __init__(self, grid: GridMap, cursor: Place, earlier: Iterable[UndoState] = ()) -> None:
        self.original = self.grid = grid
        self.cursor = cursor
        self.brush: Brush = "#"
        self.pen_down = False
        self.earlier = deque(earlier, maxlen=UNDO_DEPTH)
        self.undone: list[UndoState] = []
        self._in_stroke = False

    @property
    def changed(self) -> bool:
        return self.grid != self.original

    @property
    def letter(self) -> str:
        return self.grid.rows[self.cursor[0]][self.cursor[1]]

    def copy(self) -> "Drawing":
        """Its versions so far, for another thread to read."""
        twin = Drawing(self.original, self.cursor, self.earlier)
        twin.grid = self.grid
        return twin

    def end_stroke(self) -> None:
        """All that is painted between two of these is undone at once."""
        self._in_stroke = False

    def lift_pen(self) -> None:
        self.pen_down = False
        self.end_stroke()

    def paint(self) -> None:
        if isinstance(self.brush, str):
            painted = self.grid.with_cell(*self.cursor, self.brush)
        else:
            painted = self.grid.with_reward(*self.cursor, self.brush)
        if painted != self.grid:
            if not self._in_stroke:
                self.earlier.append(UndoState(self.grid, self.cursor))
            self.grid, self._in_stroke = painted, True
            self.undone.clear()

    def move_to(self, place: Place) -> None:
        height, width = self.grid.shape
        self.cursor = max(0, min(place[0], height - 1)), max(0, min(place[1], width - 1))

    def paint_to(self, place: Place) -> None:
        """Paint from the cursor to `place`. A reward passes over starts, walls and cliffs."""
        start = self.cursor
        self.move_to(place)
        for cell in _line(start, self.cursor):
            self.cursor = cell
            if isinstance(self.brush, str) or self.letter not in "S#C":
                self.paint()

    def undo(self) -> None:
        if not self.earlier:
            raise InputError("Nothing to undo.")
        self.undone.append(self._swap(self.earlier.pop()))

    def redo(self) -> None:
        if not self.undone:
            raise InputError("Nothing to redo.")
        self.earlier.append(self._swap(self.undone.pop()))

    def _swap(self, version: UndoState) -> UndoState:
        self.lift_pen()
        replaced = UndoState(self.grid, self.cursor)
        self.grid, self.cursor = version
        return replaced


def first_start(grid: GridMap) -> Place | None:
    index = "".join(grid.rows).find("S")
    return divmod(index, grid.shape[1]) if index >= 0 else None


def _line(start: Place, end: Place) -> Iterator[Place]:
    """The cells from `start` to `end` without gaps, however far the mouse went between two reports."""
    down, across = end[0] - start[0], end[1] - start[1]
    steps = max(abs(down), abs(across), 1)
    for step in range(steps + 1):
        yield start[0] + round(down * step / steps), start[1] + round(across * step / steps)
