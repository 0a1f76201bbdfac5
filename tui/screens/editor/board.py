"""The editor's picture: the usual panes, with a cursor on the grid and brushes for the control pane."""

from collections.abc import Sequence
from typing import NamedTuple

from textual.actions import parse

from qtui.agents.notation import number
from qtui.tui.drawing.canvas import Canvas, ClickTarget, TextRun
from qtui.tui.panes.board import draw_board, pane_boxes
from qtui.tui.panes.bottom_lines import Hint, draw_bottom_lines
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.layout import SMALLEST, Box
from qtui.tui.panes.view_state import act
from qtui.tui.panes.world.geometry import Place
from qtui.tui.screens.editor.drawing import CELL_KINDS, Drawing


class GridOnScreen(NamedTuple):
    """A grid as the world pane drew it, known by what a click on it would select."""

    target: ClickTarget
    columns: int  # of the whole map

    def place_at(self, x: int, y: int) -> Place | None:
        x, y = x - self.target.x, y - self.target.y
        if not (0 <= x < self.target.width and 0 <= y < self.target.height):
            return None
        match parse(self.target.action(x, y))[2]:
            case ("select", (int(state),)):
                return divmod(state, self.columns)
        return None

    def tile_of(self, place: Place) -> Box | None:
        x, y, width, height, _ = self.target
        first, last = self.place_at(x, y), self.place_at(x + width - 1, y + height - 1)
        if not (first and last and first[0] <= place[0] <= last[0] and first[1] <= place[1] <= last[1]):
            return None
        down, across = height // (last[0] - first[0] + 1), width // (last[1] - first[1] + 1)
        return Box(x + (place[1] - first[1]) * across, y + (place[0] - first[0]) * down, across, down)


def draw_editor(
    canvas: Canvas, context: DrawContext, drawing: Drawing, hints: Sequence[Hint], status: str, audience: str
) -> list[GridOnScreen]:
    draw_board(canvas, context, (), lambda command: False, audience)
    if canvas.width < SMALLEST[0] or canvas.height < SMALLEST[1]:
        return []
    places = pane_boxes(canvas, context)
    assert places.control
    grids = [
        grid
        for grid in (GridOnScreen(target, drawing.grid.shape[1]) for target in canvas.targets)
        if any(_holds(box, grid.target.x, grid.target.y) for box in places.worlds)
        and grid.place_at(grid.target.x, grid.target.y)
    ]
    canvas.targets.clear()
    for grid in grids:
        if tile := grid.tile_of(drawing.cursor):
            _draw_cursor(canvas.part(*tile), drawing)
    for box in places.tables:  # a caption names keys that mean something else here
        table = canvas.part(*box)
        table.write(1, table.height - 1, "─" * (table.width - 2), "faint")
    control = canvas.part(*places.control)
    control.fill(" ")
    inside = control.box("Draw", status, focused=True)
    _draw_panel(inside.part(1, 0, inside.width - 2), drawing, context.view_state.steers)
    draw_bottom_lines(canvas, context, hints)
    return grids


def _holds(box: Box, x: int, y: int) -> bool:
    return 0 <= x - box.x < box.width and 0 <= y - box.y < box.height


def _draw_cursor(tile: Canvas, drawing: Drawing) -> None:
    """In characters as well as colour: a selection alone cannot be seen on a wall."""
    if tile.width < 3:
        tile.write(0, 0, drawing.letter.ljust(tile.width, "<"), "chosen")
        return
    middle = (tile.height - 1) // 2
    for x, mark in (0, ">"), (tile.width - 1, "<"):
        for y in range(tile.height):
            tile.write(x, y, mark if y == middle else " ", "chosen")
    if drawing.letter not in "SFGH":  # the cursor covers a pattern, or a letter at the edge
        tile.write((tile.width - 1) // 2, middle, drawing.letter, "chosen")


def _draw_panel(canvas: Canvas, drawing: Drawing, steers: bool) -> None:
    gap = 2 if canvas.height >= 12 else 1
    _draw_brushes(canvas.part(0, gap - 1), drawing)
    canvas.write_runs(0, 2 * gap - 1, _about_the_cell(drawing))
    pen = "lift the pen" if drawing.pen_down else "paint as you move"
    rows = (
        (("arrows hjkl", "move"), ("a brush's key", "paints this cell")),
        (("shift+arrows", "move and paint"), ("space", pen)),
        (("pgup pgdn", "ten rows"), ("home end", "to the row's ends")),
        (("mouse", "pick a brush, then click or drag; the right button erases"),),
    )
    for y, row in enumerate(rows if steers else (), 2 * gap + 1):
        for x, (keys, meaning) in zip((0, 32), row, strict=False):
            canvas.write_runs(x, y, [(keys.ljust(14), "key"), (meaning, "muted")])
    own = [
        run
        for letter in drawing.grid.cells
        for run in ((letter, "bold"), (f" pays {number(drawing.grid.reward_of(letter))}   ", "muted"))
    ]
    canvas.write_runs(0, 3 * gap + len(rows), own)


def _draw_brushes(canvas: Canvas, drawing: Drawing) -> None:
    rewarding = not isinstance(drawing.brush, str)
    reward = "reward…" if isinstance(drawing.brush, str) else f"reward {number(drawing.brush)}"
    brushes = [
        *((kind.keys[0], kind.name, drawing.brush == at, act("pick", at)) for at, kind in CELL_KINDS.items()),
        ("r", reward, rewarding, act("pick_reward")),
    ]
    x = 0
    for key, name, on, action in brushes:
        ends = "[]" if on and not canvas.shaded else "  "
        runs = [(ends[0] + key, "button key"), (f" {name}{ends[1]}", "button")]
        x = canvas.button(x, 0, [(text, "chosen" if on else ink) for text, ink in runs], action) + 1


def _about_the_cell(drawing: Drawing) -> list[TextRun]:
    grid, letter = drawing.grid, drawing.letter
    facts = [] if letter == "#" else [f"entering pays {number(grid.reward_of(letter))}"]
    if grid.ends_at(letter):
        facts.append("ends the episode")
    elif letter == "C":
        facts.append("back to the start")
    elif letter == "S" and (starts := "".join(grid.rows).count("S")) > 1:
        facts.append(f"one of {starts:,} equally likely starts")
    name = CELL_KINDS[letter].name if letter in CELL_KINDS else letter
    where = f"cell {drawing.cursor[0]},{drawing.cursor[1]}: "
    return [(where, "muted"), (name, "bold"), *((f" · {fact}", "muted") for fact in facts)]
