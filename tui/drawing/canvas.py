"""A grid of characters and inks. An ink is a palette's names, such as `muted heat3`."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len

from qtui.tui.drawing.spelling import in_ascii, printable

TextRun = tuple[str, str]  # text and ink

_LONGEST = 2000  # characters of one text; no terminal is so wide
_MOST_PARTS = 1000


class ClickTarget(NamedTuple):
    """Somewhere to click. `action` is given the place within it, and names what to do."""

    x: int
    y: int
    width: int
    height: int
    action: Callable[[int, int], str]


class Canvas:
    """A grid of characters to draw on, with its click targets.

    Drawing is clipped at the edges. The cell after a wide character holds an empty string.
    """

    def __init__(self, width: int, height: int, *, ascii_only: bool = False, shaded: bool = False) -> None:
        """`shaded` says that inks have backgrounds, so that shapes need no outline."""
        self.width, self.height, self.ascii_only, self.shaded = width, height, ascii_only, shaded
        self.characters = [[" "] * width for _ in range(height)]
        self.inks = [[""] * width for _ in range(height)]
        self.targets: list[ClickTarget] = []
        self._left = self._top = 0

    def part(self, x: int, y: int, width: int | None = None, height: int | None = None) -> "Canvas":
        """A window onto this one; without a size, all the rest of it."""
        part = object.__new__(Canvas)
        part.__dict__.update(self.__dict__)
        part._left, part._top = self._left + x, self._top + y
        part.width = max(0, min(self.width - x, self.width if width is None else width))
        part.height = max(0, min(self.height - y, self.height if height is None else height))
        if x < 0 or y < 0:  # placed from the far edge of too small a canvas
            part.width = part.height = 0
        return part

    @property
    def pictorial(self) -> bool:
        """Whether it can show pictures made of coloured half blocks."""
        return self.shaded and not self.ascii_only

    def cell(self, x: int, y: int) -> TextRun:
        return self.characters[self._top + y][self._left + x], self.inks[self._top + y][self._left + x]

    def put(self, x: int, y: int, character: str, ink: str) -> None:
        """Set one cell, quickly: the character must be narrow and already spelt, and the cell inside."""
        self.characters[self._top + y][self._left + x] = character
        self.inks[self._top + y][self._left + x] = ink

    def paste(self, x: int, y: int, other: "Canvas") -> None:
        """Copy in a whole canvas of narrow characters."""
        width = min(other.width, self.width - x)
        columns = slice(self._left + x, self._left + x + width)
        for row in range(min(other.height, self.height - y) if width > 0 else 0):
            self.characters[self._top + y + row][columns] = other.characters[row][:width]
            self.inks[self._top + y + row][columns] = other.inks[row][:width]

    def spell(self, text: str) -> str:
        return _spelt(text, self.ascii_only)

    def measure(self, *texts: str) -> int:
        return sum([len(_cells(text, self.ascii_only)) for text in texts])

    def write(self, x: int, y: int, text: str, ink: str = "") -> int:
        """Returns the column after the text."""
        cells = _cells(text, self.ascii_only)
        end = x + len(cells)
        if x < 0 or end > self.width:
            room = max(self.width - x, 0)
            halved = room < len(cells) and not cells[room]  # a wide character
            cells, x = (*cells[: room - halved], *" " * halved)[max(-x, 0) :], max(x, 0)
        if 0 <= y < self.height and cells:
            row, left = self.characters[self._top + y], self._left + x
            right = left + len(cells)
            # What is left of a wide character that is written over.
            if not row[left]:
                row[left - 1] = " "
            if right < len(row) and not row[right]:
                row[right] = " "
            row[left:right] = cells
            self.inks[self._top + y][left:right] = [ink] * len(cells)
        return end

    def write_runs(self, x: int, y: int, runs: Iterable[TextRun]) -> int:
        """What does not fit ends in an ellipsis."""
        ink = ""
        for text, ink in runs:
            x = self.write(x, y, text, ink)
        if x > self.width:
            self.write(self.width - self.measure("…"), y, "…", ink)
        return x

    def write_centred(self, y: int, text: str, ink: str = "") -> None:
        self.write_runs(max(0, (self.width - self.measure(text)) // 2), y, [(text, ink)])

    def write_right(self, y: int, text: str, ink: str = "") -> None:
        self.write(self.width - self.measure(text), y, text, ink)

    def wrap(self, text: str) -> list[str]:
        return [
            line
            for part in text.split("\n")
            for line in textwrap.wrap(self.spell(part), max(self.width, 1)) or [""]
        ]

    def write_paragraph(self, y: int, text: str, ink: str = "") -> int:
        """Returns the row after the text."""
        for line in self.wrap(text):
            self.write(0, y, line, ink)
            y += 1
        return y

    def fill(self, character: str, ink: str = "") -> None:
        for y in range(self.height):
            self.write(0, y, character * self.width, ink)

    def box(self, title: str, status: str = "", *, focused: bool = False, ink: str = "") -> "Canvas":
        """Draw a border with a title, and return the inside."""
        if not self.width:
            return self
        edge, inner = "focus" if focused else "faint", self.width - 2
        self.write(0, 0, f"╭{'─' * inner}╮", edge)
        self.write(0, self.height - 1, f"╰{'─' * inner}╯", edge)
        side = self.spell("│")
        for row in range(self._top + 1, self._top + self.height - 1):
            for column in (self._left, self._left + self.width - 1):
                self.characters[row][column], self.inks[row][column] = side, edge
        top = self.part(2, 0, inner - 2, 1)
        if status:
            top.write_right(0, f" {status} ", "muted")
        top.part(0, 0, top.width - self.measure(status) - 2).write_runs(
            0, 0, [(f" {title} ", f"{ink} bold".lstrip())]
        )
        return self.part(1, 1, inner, self.height - 2)

    def caption(self, *runs: TextRun) -> None:
        """Write on a box's lower border."""
        if any(text for text, _ in runs):
            self.part(2, self.height - 1, self.width - 4).write_runs(0, 0, [(" ", ""), *runs, (" ", "")])

    def on_click(self, action: str | Callable[[int, int], str]) -> None:
        name = (lambda x, y: action) if isinstance(action, str) else action
        self.targets.append(ClickTarget(self._left, self._top, self.width, self.height, name))

    def button(self, x: int, y: int, runs: list[TextRun], action: str) -> int:
        end = self.write_runs(x, y, runs)
        self.part(x, y, end - x, 1).on_click(action)
        return end

    def actions_at(self, x: int, y: int) -> list[str]:
        """What a click here does, from the outermost target to the innermost."""
        hit = (t for t in self.targets if 0 <= x - t.x < t.width and 0 <= y - t.y < t.height)
        return [action for target in hit if (action := target.action(x - target.x, y - target.y))]

    def runs(self, y: int) -> Iterator[TextRun]:
        start = 0
        for ink, cells in groupby(self.inks[y]):
            end = start + len(list(cells))
            yield "".join(self.characters[y][start:end]), ink
            start = end

    def __str__(self) -> str:
        return "\n".join("".join(row).rstrip() for row in self.characters)


class DrawCache:
    """A cache of drawn parts, so that a part whose inputs have not changed is only copied."""

    def __init__(self) -> None:
        self._parts: dict[
            tuple[int, int], tuple[object, list[tuple[list[str], list[str]]], list[ClickTarget]]
        ] = {}

    def draw(self, part: Canvas, key: object, draw: Callable[[Canvas], object]) -> None:
        """`key` must cover all that `draw` reads. With None, it is always drawn."""
        if key is None:
            draw(part)
            return
        place, columns = (part._left, part._top), slice(part._left, part._left + part.width)
        key = key, part.width, part.height, part.ascii_only, part.shaded
        rows = range(part._top, part._top + part.height)
        if (kept := self._parts.get(place)) and kept[0] == key:
            for row, cells in zip(rows, kept[1], strict=True):
                part.characters[row][columns], part.inks[row][columns] = cells
            part.targets.extend(kept[2])
            return
        if len(self._parts) > _MOST_PARTS:
            self._parts.clear()
        earlier = len(part.targets)
        draw(part)
        drawn = [(part.characters[row][columns], part.inks[row][columns]) for row in rows]
        self._parts[place] = key, drawn, part.targets[earlier:]


def _spelt(text: str, ascii_only: bool) -> str:
    return printable(in_ascii(text) if ascii_only else text)


@lru_cache(maxsize=512)
def _cells(text: str, ascii_only: bool) -> tuple[str, ...]:
    text = _spelt(text[:_LONGEST], ascii_only)
    if cell_len(text) == len(text):
        return tuple(text)
    return tuple(cell for character in text for cell in (character, "")[: cell_len(character)])
