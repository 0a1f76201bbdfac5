"""The marks of an update on the grid: the value written, the values read, those held, and the selection."""

from dataclasses import dataclass

from qtui.agents.notation import action_symbol
from qtui.envs.world import Floats
from qtui.tui.drawing.arrows import arrows, sign
from qtui.tui.drawing.canvas import TextRun
from qtui.tui.drawing.pixels import write_over
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side, by_state
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.agent import between, centre_of, figure_size
from qtui.tui.panes.world.geometry import Place, Viewport, place_of
from qtui.tui.panes.world.terrain import signed
from qtui.tui.panes.world.tile_art import NOTHING, Tile, draw_tile, value_spot
from qtui.tui.panes.world.tiles import Tiler

_MOST_JOURNEYS = 5
_BRACKETS = {"updated": "[]", "source": "()"}


@dataclass(frozen=True)
class Marks:
    """The drawing of one run's latest step on a grid."""

    port: Viewport
    context: DrawContext
    side: Side
    sheet: Sheet
    tiler: Tiler

    def draw(self) -> None:
        """Draw again the tiles that the step touched."""
        port, written, read = self.port, by_state(self.side.written), by_state(self.side.read)
        held: dict[int, float] = {}
        for (state, _), weight in self.side.held.items():
            held[state] = max(weight, held.get(state, 0))
        for state in {*written, *read, *held}:
            if not (place := _on_show(port, state)):
                continue
            (tile,) = self.tiler.tiles(place[0], range(place[1], place[1] + 1))
            if state in held and not tile.flag[0]:
                dot = "●" if held[state] > 0.5 else "•" if held[state] > 0.1 else "·"
                tile = tile._replace(flag=(dot, "updated"))
            label = NOTHING
            if state in written:
                tile, label = self._marked(tile, state, written[state], "updated")
            elif state in read:
                tile, label = self._marked(tile, state, read[state], "source")
            canvas = port.tile_at(place)
            draw_tile(canvas, 0, port.across, self.tiler.arrow_size, tile)
            if label[0] and (spot := value_spot(port.across, port.down, len(label[0]))):
                write_over(canvas, *spot, *label)

    def _marked(self, tile: Tile, state: int, action: int | None, ink: str) -> tuple[Tile, TextRun]:
        """The tile with the action in place of its arrow, and the text that takes the place of its number."""
        port, brackets, move = self.port, _BRACKETS[ink], self.side.move
        number, symbol = self._number(state, action), self._symbol(state, action)
        bracketed = number.join(brackets) if 0 < len(number) <= port.across - 2 else ""
        tile = tile._replace(value=NOTHING)
        only_v = self.sheet.v is not None and (ink == "source" or not self.side.frame.sweeps)
        if only_v and bracketed and port.down >= 2:
            return tile, (bracketed, ink if tile.backdrop.terrain.ground == "floor" else f"{ink} on:paper")
        if move and move.state == state and move.moved != move.action:
            tile = tile._replace(flag=(self._symbol(state, move.moved), "bad bold"))
        if self.tiler.arrow_size == "painted":
            # The large arrow stays the best action's, so the marked one is named beside its number.
            name = symbol if action is None else action_symbol(self.context.world.actions_in(state)[action])
            named = f"{name} {number}".strip().join(brackets)
            return tile, (named if len(named) <= port.across else bracketed or number, ink)
        tile = tile._replace(backdrop=tile.backdrop._replace(arrow=None, tied=()))
        if state != self.side.agent or figure_size(port) is None:
            fits = port.across >= 3 and len(symbol) == 1
            return tile._replace(symbol=(symbol.join(brackets) if fits else symbol, ink)), (number, ink)
        # The figure stands on the symbol. In two rows it covers the number too, and the brackets go round it.
        return tile._replace(symbol=NOTHING), (
            bracketed or number if port.down > 2 else (" " * 5).join(brackets),
            ink,
        )

    def _symbol(self, state: int, action: int | None) -> str:
        """That of the action, or for a whole row that of the best."""
        world = self.context.world
        if action is None:
            return arrows(world, state, self.sheet.ranks[state].tolist(), 1) or "·"
        return sign(world.actions_in(state)[action])

    def _number(self, state: int, action: int | None) -> str:
        """That of the marked action, in the view on show."""
        shown = self.context.view_state.numbers
        return self.tiler.fitted(self._value(state, action, self.sheet.numbers)) if shown else ""

    def _value(self, state: int, action: int | None, table: Floats) -> float:
        if self.sheet.v is not None:
            return float(self.sheet.v[state])
        row = self.side.frame.q[state, : len(self.context.world.actions_in(state))]
        return float(table[state, row.argmax() if action is None else action])

    def draw_journeys(self, progress: float) -> None:
        """The values that were read, on their way to the cell that is written; at an ending, the reward."""
        port, move = self.port, self.side.move
        journeys = [
            (state, self.tiler.fitted(self._value(state, action, self.side.frame.q)), "carried")
            for state, action in by_state(self.side.read).items()
            if move or _on_show(port, state)
        ]
        if move and not journeys:
            journeys = [(move.next_state, signed(move.reward), "won" if move.reward > 0 else "carried")]
        end = place_of(port.layout, self.side.focus)
        for state, number, ink in journeys[:_MOST_JOURNEYS]:
            x, y = centre_of(port, between(place_of(port.layout, state), end, progress))
            text = f" {number} " if number and port.down >= 2 else "•"
            left = min(max(x - (len(text) - 1) // 2, 0), port.canvas.width - len(text))
            port.canvas.write(left, y + port.down // 2, text, ink)  # on the row of the numbers


def draw_selection(port: Viewport, state: int) -> None:
    if not (place := _on_show(port, state)):
        return
    tile = port.tile_at(place)
    if port.down < 2 or port.across < 4:
        for x in range(tile.width):
            tile.put(x, 0, tile.cell(x, 0)[0], "chosen")
        return
    for x, y, corner in zip((0, tile.width - 1) * 2, (0, 0, *[tile.height - 1] * 2), "┏┓┗┛", strict=True):
        write_over(tile, x, y, corner, "key")


def _on_show(port: Viewport, state: int) -> Place | None:
    layer, row, column = port.layout.places[state].tolist()
    return (row, column) if layer == port.layer and row in port.rows and column in port.columns else None
