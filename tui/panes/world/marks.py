"""The marks of an update on the grid: the value written, the values read, those held, and the selection."""

from qtui.tui.drawing.arrows import shown_actions, sign, spelled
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


def draw_marks(port: Viewport, context: DrawContext, side: Side, sheet: Sheet, tiler: Tiler) -> None:
    """Draw again the tiles that the latest step touched."""
    written, read = by_state(side.written), by_state(side.read)
    held: dict[int, float] = {}
    for (state, _), weight in side.held.items():
        held[state] = max(weight, held.get(state, 0))
    for state in {*written, *read, *held}:
        if not (place := _on_show(port, state)):
            continue
        (tile,) = tiler.tiles(place[0], range(place[1], place[1] + 1))
        if state in held and not tile.flag[0]:
            tile = tile._replace(
                flag=("●" if held[state] > 0.5 else "•" if held[state] > 0.1 else "·", "updated")
            )
        label = NOTHING
        if state in written or state in read:
            action, brackets, ink = (
                (written[state], "[]", "updated") if state in written else (read[state], "()", "source")
            )
            tile, label = _marked(tile, port, context, side, sheet, tiler, state, action, brackets, ink)
        canvas = port.tile_at(place)
        draw_tile(canvas, 0, port.across, tiler.arrow_size, tile)
        if label[0] and (spot := value_spot(port.across, port.down, len(label[0]))):
            write_over(canvas, *spot, *label)


def _marked(
    tile: Tile, port: Viewport, context: DrawContext, side: Side, sheet: Sheet, tiler: Tiler,
    state: int, action: int | None, brackets: str, ink: str,
) -> tuple[Tile, tuple[str, str]]:  # fmt: skip
    """The tile with the action in place of its arrow, and the text that takes the place of its number."""
    actions, move = context.world.actions_in(state), side.move
    best = (
        spelled(
            [actions[each] for each in shown_actions(context.world, state, sheet.ranks[state].tolist())], 1
        )
        or "·"
    )
    symbol = best if action is None else sign(actions[action])
    number = tile.value[0]
    if sheet.v is not None:
        number = tiler.fitted(sheet.v[state]) if context.view_state.numbers else ""
        if (
            (ink == "source" or not side.frame.sweeps)
            and port.down >= 2
            and 0 < len(number) <= port.across - 2
        ):
            paper = "" if tile.backdrop.terrain.ground == "floor" else " on:paper"
            return tile._replace(value=NOTHING), (
                number.join(brackets),
                ink + paper,
            )  # no action was read, only V
    elif sheet.view in ("values", "map", "arrows") and context.view_state.numbers:
        row = side.frame.q[state, : len(actions)]
        number = tiler.fitted(row.max() if action is None else row[action])
    slip = sign(actions[move.moved]) if move and move.state == state and move.moved != move.action else ""
    if tiler.arrow_size == "painted":
        # The large arrow stays the best action's, so the marked one is named beside its number.
        texts = (
            f"{symbol} {number}".strip().join(brackets),
            f"{symbol}{number}".join(brackets),
            number.join(brackets),
        )
        label = next((text for text in texts if len(text) <= port.across), number)
        return tile._replace(value=NOTHING, flag=(slip, "bad bold") if slip else tile.flag), (label, ink)
    behind = state == side.agent and figure_size(port) is not None
    if behind and port.down == 2:  # the figure fills the tile
        return tile._replace(value=NOTHING), ((" " * 5).join(brackets), ink)
    symbol = symbol.join(brackets) if port.across >= 3 and len(symbol) == 1 else symbol
    tile = tile._replace(
        backdrop=tile.backdrop._replace(arrow=None),
        symbol=NOTHING if behind else (symbol, ink),
        value=NOTHING,
        flag=(slip, "bad bold") if slip else tile.flag,
    )
    return tile, (number.join(brackets) if behind and 0 < len(number) <= port.across - 2 else number, ink)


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


def draw_backup(port: Viewport, side: Side, sheet: Sheet, tiler: Tiler, progress: float) -> None:
    """The values that were read, on their way to the cell that is written; at an ending, the reward."""
    end, q = place_of(port.layout, side.focus), side.frame.q

    def value_read(state: int) -> float:
        return float(
            max(q[cell] for cell in side.read if cell[0] == state) if sheet.v is None else sheet.v[state]
        )

    sources = [state for state in by_state(side.read) if side.move or _on_show(port, state)]
    journeys = [(state, tiler.fitted(value_read(state)), "carried") for state in sources[:_MOST_JOURNEYS]]
    if side.move and not journeys:
        journeys = [
            (side.move.next_state, signed(side.move.reward), "won" if side.move.reward > 0 else "carried")
        ]
    for state, text, ink in journeys:
        x, y = centre_of(port, between(place_of(port.layout, state), end, progress))
        y += port.down // 2  # from number to number
        text = f" {text} " if text and port.down >= 2 else "•"
        port.canvas.write(min(max(x - (len(text) - 1) // 2, 0), port.canvas.width - len(text)), y, text, ink)


def _on_show(port: Viewport, state: int) -> Place | None:
    layer, row, column = port.layout.places[state].tolist()
    return (row, column) if layer == port.layer and row in port.rows and column in port.columns else None
