"""The table laid over the grid: each cell is cut into a wedge for each of its moves."""

from functools import lru_cache, partial

from qtui.envs.world import Layout
from qtui.tui.drawing.arrows import HEADS, shown_actions, sign, spelled
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.pixels import mixed, paint, shaded_by, write_over
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.table.entries import entry
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world import figures
from qtui.tui.panes.world.geometry import TALLEST_TILE, Viewport, viewport
from qtui.tui.panes.world.grid import draw_fences, draw_grid
from qtui.tui.panes.world.marks import draw_selection
from qtui.tui.panes.world.route_line import NO_ROUTE
from qtui.tui.panes.world.scenery import PATTERNS
from qtui.tui.panes.world.tile_art import draw_tile
from qtui.tui.panes.world.tiles import Tiler

USUAL, NUMBERED = (16, 4), (12, 3)  # a cell's size, and the least with its numbers side by side

_CLOSE_UP, _SMALLEST_CLOSE_UP = (25, 7), (17, 3)

Direction = tuple[int, int]


def draw_map(canvas: Canvas, context: DrawContext, sheet: Sheet, layout: Layout) -> str:
    """The whole world if it can fit. Returns which part is on show, if not all.

    Where the cells are too small for their numbers, the one in focus is drawn again, large.
    """
    side, (_, rows, columns) = context.sides[sheet.run], layout.states.shape
    size = _cell_size(canvas, rows, columns)
    only_moves = all(action.move for action in context.world.actions)
    if context.view_state.numbers and not (_has_numbers(*size) and (only_moves or size[0] > 22)):
        keeps_wedges = _has_wedges(canvas, *size) and canvas.height - 3 * rows > _SMALLEST_CLOSE_UP[1]
        least = 4 if _has_numbers(*size) else 3 if keeps_wedges else 1
        canvas, close_up = _room_for_a_close_up(canvas, rows, columns, least)
        size = _cell_size(canvas, rows, columns)
        _draw_close_up(close_up, context, sheet, side.focus if context.selected is None else context.selected)
    name = f"map {sheet.run}"
    if not (_has_numbers(*size) or _has_wedges(canvas, *size)):
        return draw_grid(canvas, context, side, sheet, layout, name)[0].extent
    port = viewport(canvas, context, layout, name, side.focus, size)
    _draw_cells(port, context, sheet)
    return port.extent


def _cell_size(canvas: Canvas, rows: int, columns: int) -> tuple[int, int]:
    across, down = max(canvas.width // columns, 1), max(canvas.height // rows, 1)
    tall = 6 if 7 <= across < 12 and down >= 6 else max(across // 2, 4 if across >= 7 else 3)
    down = min(down, TALLEST_TILE, tall)
    return min(across, max(3 * down + 2, USUAL[0])), 4 if down == 5 else down


def _has_numbers(across: int, down: int) -> bool:
    """A narrow cell needs a row for each of them."""
    return (across >= NUMBERED[0] and down >= NUMBERED[1]) or (across >= 7 and down >= 6)


def _has_wedges(canvas: Canvas, across: int, down: int) -> bool:
    return canvas.pictorial and across >= 3 and down >= 3


def _room_for_a_close_up(canvas: Canvas, rows: int, columns: int, least: int) -> tuple[Canvas, Canvas]:
    """The grid's part and the close-up's, which is empty unless a cell can keep `least` rows."""
    below, beside = canvas.height - rows * least - 1, canvas.width - columns * 3 * least - 1
    if below >= _SMALLEST_CLOSE_UP[1] and canvas.width >= columns:
        height = _odd(min(below, _CLOSE_UP[1]))
        across, down = _cell_size(canvas.part(0, 0, height=canvas.height - height - 1), rows, columns)
        used = rows * (down if across >= 3 and down >= 3 else 1)
        top = (canvas.height - used - height - 1) // 2
        return canvas.part(0, top, height=used), canvas.part(0, top + used + 1, height=height)
    if beside >= _SMALLEST_CLOSE_UP[0] and canvas.height >= max(rows * least, _SMALLEST_CLOSE_UP[1]):
        left, height = (
            canvas.width - min(beside, _SMALLEST_CLOSE_UP[0] + 2),
            _odd(min(canvas.height, _CLOSE_UP[1])),
        )
        return canvas.part(0, 0, left - 1), canvas.part(left, (canvas.height - height) // 2, height=height)
    return canvas, canvas.part(0, 0, 0, 0)


def _inside(canvas: Canvas) -> Canvas:
    """A cell without the column, and the row if it can spare one, that set it apart from its neighbours."""
    return canvas.part(0, 0, canvas.width - (canvas.width > 3), _odd(canvas.height))


def _odd(rows: int) -> int:
    """So that there is a middle one."""
    return rows - 1 + rows % 2


def _draw_cells(port: Viewport, context: DrawContext, sheet: Sheet) -> None:
    side = context.sides[sheet.run]
    tiler, states = Tiler(context, side, sheet, port, NO_ROUTE), port.states.tolist()
    numbers = context.view_state.numbers and _has_numbers(port.across, port.down)
    lit = {side.agent, context.selected, side.focus, *(state for state, _ in (*side.read, *side.held))}

    def draw_row(row: int, line: Canvas) -> None:
        for x, tile in enumerate(tiler.tiles(row, port.columns)):
            state, cell = states[row - port.rows.start][x], line.part(x * port.across, 0, port.across)
            cell.on_click(act("select", state))
            if tile.backdrop.terrain.ground == "floor":
                _draw_cell(_inside(cell), context, sheet, state, numbers)
                write_over(
                    cell, 0, 0, tile.letter[0][: port.across >= (12 if numbers else 7)], tile.letter[1]
                )
            else:
                cell = cell if tile.backdrop.terrain.ground in PATTERNS else _inside(cell)
                draw_tile(cell, 0, cell.width, "character", tile)
                if state == side.agent:
                    _draw_agent(cell, "o")

    for y, row in enumerate(port.rows):
        key = ("map", tiler.cache_key(row)) if lit.isdisjoint(states[y]) else None
        context.view_state.draw_cache.draw(
            port.canvas.part(0, y * port.down, height=port.down), key, partial(draw_row, row)
        )
    draw_fences(port)
    if context.selected is not None:
        draw_selection(port, context.selected)


def _draw_close_up(canvas: Canvas, context: DrawContext, sheet: Sheet, state: int) -> None:
    width = min(_CLOSE_UP[0], canvas.width)
    if width and context.world.acts[state]:
        cell = canvas.part((canvas.width - width) // 2, 0, width)
        _draw_cell(cell, context, sheet, state, numbers=True, agent=False)
        write_over(cell, 0, cell.height - 1 - (cell.height > 5), f"s {state}", "muted")


def _draw_cell(
    cell: Canvas, context: DrawContext, sheet: Sheet, state: int, numbers: bool, *, agent: bool = True
) -> None:
    world, side = context.world, context.sides[sheet.run]
    actions, best = world.actions_in(state), shown_actions(world, state, sheet.ranks[state].tolist())
    if cell.pictorial:
        by_action = zip(actions, sheet.hotness[state].tolist(), sheet.known[state].tolist(), strict=False)
        wedges = tuple(
            (action.move, sheet.heat.colour(hot) if known else "heat0")
            for action, hot, known in by_action
            if action.move
        )
        cell.paste(
            0,
            0,
            _wedges(wedges, cell.width, cell.height, numbered=numbers),
        )
    beside = numbers and cell.width >= 19  # the arrows have room beside the numbers
    arrow = spelled([actions[action] for action in best], 1 if numbers or cell.width < 5 else 3) or "·"
    if agent and state == side.agent:
        _draw_agent(cell, HEADS.get(arrow, arrow) if best else "o", figure=beside or not numbers)
    elif not beside or any(not actions[action].move for action in best):
        ink = "bold" if best else "faint"
        write_over(cell, (cell.width - len(arrow)) // 2, _middle(cell), HEADS.get(arrow, arrow), ink)
    if numbers:
        _write_numbers(cell, context, sheet, state, best, beside)


def _middle(cell: Canvas) -> int:
    return (cell.height - 1) // 2


def _write_numbers(
    cell: Canvas, context: DrawContext, sheet: Sheet, state: int, best: list[int], arrows: bool
) -> None:
    """Moves go to their own edges, and two other actions to the upper corners."""
    staggered, others = cell.width < 11, 0
    room = min(cell.width - 1 if staggered else (cell.width - 3) // 2 - arrows, 8)
    for index, action in enumerate(context.world.actions_in(state)):
        text, ink = entry(context, sheet, state, index, room if action.move else 5, padded=False)
        plain = "in:text/heat5/25" if cell.pictorial else "muted"
        down, across = action.move or (-1, 2 * others - 1)
        if not action.move:
            text, others = f"{sign(action)} {text}", others + 1
            if others > 2 or cell.width < 22:
                continue
        elif arrows and index in best:
            head = HEADS.get(sign(action), sign(action))
            text = f"{head} {text}" if across < 0 else f"{text} {head}"
        margin = int(cell.width >= 22)
        x = (margin, (cell.width - len(text) + 1) // 2, cell.width - len(text) - margin)[across + 1]
        y = (0, _middle(cell) + across * staggered, cell.height - 1 - (cell.height > 5))[down + 1]
        write_over(cell, x, y, text, f"{'bold' if index in best else plain} {ink}")
        cell.part(x, y, len(text), 1).on_click(act("select", state, index))


def _draw_agent(cell: Canvas, symbol: str, *, figure: bool = True) -> None:
    size = figures.size_for(cell.width // 2, cell.height - 3) if figure and cell.pictorial else None
    if size is None:
        cell.write((cell.width - len(symbol)) // 2, _middle(cell), symbol, "agent")
    else:
        picture = figures.figure(size, "standing", (0, 0))
        paint(cell, (cell.width - len(picture[0])) // 2, cell.height - 1 - len(picture) // 2, picture)


@lru_cache(maxsize=512)
def _wedges(wedges: tuple[tuple[Direction, str], ...], width: int, height: int, *, numbered: bool) -> Canvas:
    """The last half row is left empty, unless a number needs it."""
    cell = Canvas(width, height, shaded=True)
    owners = _owners(
        tuple(direction for direction, _ in wedges),
        width,
        2 * height - (height > 5 or (width > 3 and not numbered)),
    )
    seams = not numbered or (height > 3 and width > 10)

    def colour_at(x: int, y: int) -> str:
        owner, seam = owners[y][x]
        if width == 3:  # a character for each of them, and none in the corners
            owner, seam = owners[y // 2 * 2 + (y < 4)][x][0], False
            if (x == 1) == (y // 2 == 1):
                return ""
        colour = wedges[owner][1] if wedges else "heat0"
        return mixed(colour, "paper", 45 if height > 3 else 18) if seam and seams else colour

    paint(cell, 0, 0, shaded_by(width, len(owners), colour_at))
    return cell


@lru_cache(maxsize=8)
def _owners(directions: tuple[Direction, ...], width: int, height: int) -> list[list[tuple[int, bool]]]:
    """For each pixel, the direction that it lies most towards, and whether it is on a seam between two."""

    def owner(x: int, y: int) -> tuple[int, bool]:
        east, south = (2 * x + 1) / width - 1, (2 * y + 1) / height - 1
        leanings = [
            (south * down + east * across) / abs(complex(down, across) or 1) for down, across in directions
        ]
        first, second, *_ = sorted([*leanings, -2.0, -2.0], reverse=True)
        return leanings.index(first) if leanings else 0, first - second < 1 / min(width, height)

    return [[owner(x, y) for x in range(width)] for y in range(height)]
