"""What each cell of the grid says, and how it is drawn at any size."""

from dataclasses import dataclass

from qtui.envs.world import Event, Layout
from qtui.tui.drawing.arrows import arrows, shown_actions, sign
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.numbers import fitted, short
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side, by_state
from qtui.tui.panes.views import Sheet

_AGENT_INKS = {Event.GOAL: "won", Event.HOLE: "lost"}


@dataclass(slots=True)
class Tile:
    """The text and inks of one cell of the grid."""

    paper: str  # the ink of the whole tile
    symbol: str = ""
    ink: str = ""
    value: str = ""
    value_ink: str = ""
    letter: str = ""  # before the symbol
    flag: str = ""  # after it
    flag_ink: str = ""
    pattern: str = " "


class Tiler:
    """A maker of the tiles of one grid in one frame."""

    def __init__(
        self, context: DrawContext, side: Side, sheet: Sheet, layout: Layout, layer: int, width: int
    ) -> None:
        self.context, self.side, self.sheet, self.layout, self.width = context, side, sheet, layout, width
        self.world, self._layer = context.world, layer
        self.digits = min(width - 1, 7)
        self.corridor = len(layout.cells) == 1
        self.letters = {
            (row, column): letter for row, column, letter in (layout.markers[layer] if layout.markers else ())
        }
        self.held: dict[int, float] = {}
        for (state, _), weight in side.held.items():
            self.held[state] = max(weight, self.held.get(state, 0))
        self.other = next((other.frame.q for other in context.sides if other is not side), None)
        self.written, self.sourced = by_state(side.written), by_state(side.read)
        self.own_values = sheet.view in ("values", "map", "arrows")
        self.lit = {
            side.agent,
            context.selected,
            *self.held,
            *self.sourced,
            *self.written,
        }
        self.fallen = self._fallen()
        self.slipped = side.move if side.move and side.move.moved != side.move.action else None
        marked = [state for state in (*self.lit, side.move and side.move.state) if state is not None]
        self.lit_rows = {*layout.places[marked, 1].tolist(), *(self.fallen or ())[:1]}

    def cache_key(self, row: int) -> tuple[object, ...]:
        """What a row that is not lit depends on, beside its values."""
        acts = self.world.acts[self.layout.states[self._layer, row]].tobytes()
        return (
            self.layout.cells[row],
            acts,
            self.layout.rewards,
            self.letters,
            self.world.actions,
            self.corridor,
        )

    def _fallen(self) -> tuple[int, int] | None:
        move = self.side.move
        if not move or move.event != Event.CLIFF:
            return None
        _, row, column = self.layout.places[move.state].tolist()
        down, across = self.world.actions_in(move.state)[move.moved].move or (0, 0)
        return row + down, column + across

    def tile(
        self, row: int, column: int, state: int, acts: bool, ranks: list[float], hottest: float | None
    ) -> Tile:
        """`hottest` is None where nothing is known yet."""
        letter = self.layout.cells[row][column]
        if acts:
            tile = self._floor(state, ranks, hottest)
            tile.letter = self.letters.get((row, column), "" if letter == "F" else letter)
        elif (row, column) == self.fallen:
            tile = Tile("lost", "✗")
        else:
            tile = self._scenery(letter)
        if state in self.lit:
            self._light(tile, state)
        if self.slipped and self.slipped.state == state:
            tile.flag, tile.flag_ink = sign(self.world.actions_in(state)[self.slipped.moved]), "bad bold"
        return tile

    def _floor(self, state: int, ranks: list[float], hottest: float | None) -> Tile:
        sheet = self.sheet
        arrow = arrows(self.world, state, ranks, 3 if self.width >= 6 else 2 if self.width >= 4 else 1)
        tile = Tile("heat0", arrow or ("-" if self.corridor else "·"), "bold" if arrow else "faint")
        if hottest is not None:
            tile.paper = sheet.heat.ink(hottest)
            if self.digits >= 3:
                tile.value = self._number(state)
        if sheet.wrong is not None and sheet.wrong[state]:
            tile.ink, tile.flag, tile.flag_ink = "bad bold", "✗", "bad"
        elif self.other is not None and arrow:
            theirs = shown_actions(self.world, state, self.other[state].tolist())
            if theirs and theirs != shown_actions(self.world, state, self.side.frame.q[state].tolist()):
                tile.ink, tile.flag, tile.flag_ink = (
                    "good bold",
                    "" if self.side is self.context.sides[0] else "*",
                    "good",
                )
        return tile

    def _number(self, state: int) -> str:
        count = len(self.world.actions_in(state))
        numbers, hotness = self.sheet.numbers[state, :count], self.sheet.hotness[state, :count]
        if self.sheet.summed:
            text = short(numbers.sum())
            return text if len(text) <= self.digits else fitted(numbers.sum(), self.digits, 0)
        return self._fitted(numbers[hotness.argmax()])

    def _fitted(self, value: float) -> str:
        room = self.digits - (self.width >= 6)
        return fitted(
            value, room, max(1, min(2 + (room > 6), room - self.sheet.heat.digits - (room > 3)))
        ).strip("#")

    def _scenery(self, letter: str) -> Tile:
        reward = self.layout.rewards.get(letter)
        if reward is not None:
            return Tile(
                "goal" if reward > 0 else "hole",
                letter,
                value=fitted(reward, max(self.digits, 1), 0),
                value_ink="",
            )
        match letter:
            case "#":
                return Tile("wall", pattern="█")
            case "C":
                return Tile("cliff", pattern="▒")
            case "H":
                return Tile("hole", "H")
            case "G":
                return Tile("goal", "T" if self.corridor else "G")
        return Tile("heat0")

    def _light(self, tile: Tile, state: int) -> None:
        side = self.side
        if state in self.held and not tile.flag:
            weight = self.held[state]
            tile.flag, tile.flag_ink = "●" if weight > 0.5 else "•" if weight > 0.1 else "·", "updated"
        if state == side.agent:
            tile.paper = _AGENT_INKS.get(side.move.event, "agent") if side.move else "agent"
            tile.symbol, tile.ink, tile.pattern = "o", "", " "
        if state in self.written:
            self._mark(tile, state, self.written[state], "[]", "updated")
        elif state in self.sourced:
            self._mark(tile, state, self.sourced[state], "()", "source")
        if state == self.context.selected:
            tile.ink = f"{tile.ink} chosen"
            tile.symbol = (tile.symbol or " ").center(3 if self.width >= 3 else 1)

    def _mark(self, tile: Tile, state: int, action: int | None, brackets: str, ink: str) -> None:
        if state != self.side.agent:
            tile.symbol = sign(self.world.actions_in(state)[action]) if action is not None else tile.symbol
            tile.ink = ink
            tile.value_ink = ink if self.own_values else tile.value_ink
        if self.width >= 3 and len(tile.symbol) == 1:
            tile.symbol = tile.symbol.join(brackets)
        if self.own_values and self.digits >= 3 and action is not None:
            tile.value = self._fitted(self.side.frame.q[state, action])


def draw_tile(canvas: Canvas, x: int, y: int, width: int, height: int, tile: Tile) -> None:
    """Large tiles stand apart, by a column and by half a row."""
    if height >= 3:
        width -= 1
        if canvas.shaded and not canvas.ascii_only:
            canvas.write(x, y, "▄" * width, f"{tile.paper} edge")
        y, height = y + 1, height - 1
    for row in range(y, y + height):
        canvas.write(x, row, tile.pattern * width, tile.paper)
    y += max(height - (2 if tile.value else 1), 0) // 2 if height > 2 else 0
    symbol = tile.letter if width < 3 and tile.letter and tile.ink == "faint" else tile.symbol
    left = x + (width - len(symbol)) // 2
    canvas.write(left, y, symbol, f"{tile.paper} {tile.ink}")
    if tile.letter and left > x:
        canvas.write(
            max(left - 2, x), y, tile.letter, f"{tile.paper} {'good' if 'heat' in tile.paper else ''} bold"
        )
    if tile.flag and left + len(symbol) < x + width:
        canvas.write(
            left + len(symbol), y, tile.flag, f"{tile.paper} {tile.flag_ink if 'heat' in tile.paper else ''}"
        )
    if tile.value and height > 1:
        canvas.write(
            x + (width - len(tile.value) + 1) // 2, y + 1, tile.value, f"{tile.paper} {tile.value_ink}"
        )
