"""A world with a grid: tiles as large as fit, scrolled to follow the agent."""

from functools import partial

from qtui.agents.algorithms import predicts
from qtui.envs.world import Layout
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.pixels import write_over
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.agent import draw_agent, figure_size
from qtui.tui.panes.world.geometry import Viewport, extra_rows, tile_size, viewport
from qtui.tui.panes.world.marks import Marks, draw_selection
from qtui.tui.panes.world.route_line import NO_ROUTE, RouteLine, draw_ring, route_line
from qtui.tui.panes.world.tile_art import draw_tile
from qtui.tui.panes.world.tiles import Tiler
from qtui.tui.panes.world.true_values import draw_true_values, true_values_shown


def draw_grid(
    canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet, layout: Layout, name: str
) -> tuple[Viewport, RouteLine]:
    world, below = context.world, extra_rows(context.world)
    size = tile_size(world, canvas.width, canvas.height)
    port = viewport(canvas.part(0, 0, height=canvas.height - below), context, layout, name, side.centre, size)
    routed = context.view_state.route and not predicts(side.frame.settings)
    route = route_line(world, sheet.ranks, side.centre, port.layer) if routed else NO_ROUTE
    tiler = Tiler(context, side, sheet, port, route)

    def draw_row(row: int, line: Canvas) -> None:
        for x, tile in enumerate(tiler.tiles(row, port.columns)):
            draw_tile(line, x * port.across, port.across, tiler.arrow_size, tile)

    for y, row in enumerate(port.rows):
        line = port.canvas.part(0, y * port.down, height=port.down)
        context.view_state.draw_cache.draw(line, tiler.cache_key(row), partial(draw_row, row))
    marks = Marks(port, context, side, sheet, tiler)
    marks.draw()
    if (true_values := true_values_shown(context, side, sheet, port)) is not None:
        draw_true_values(port, context, side, tiler, true_values)
    if route.ring:
        draw_ring(port, route.ring, tiler.colour)
    draw_fences(port)
    motion = context.motions[context.index_of(side)]
    draw_agent(
        port, world, side, motion.progress if motion and motion.kind == "move" else 1, figure_size(port)
    )
    if motion and motion.kind == "backup":
        marks.draw_journeys(motion.progress)
    if context.selected is not None:
        draw_selection(port, context.selected)
    states = port.states
    port.canvas.on_click(lambda x, y: act("select", int(states[y // port.down, x // port.across])))

    area = port.canvas
    under = canvas.part(
        (canvas.width - area.width) // 2, (canvas.height - below + area.height) // 2, area.width
    )
    if any(layout.wind):
        _write_wind(under, port)
    elif below:
        letters = layout.cells[0].translate(str.maketrans("SFG", "--T"))
        under.write_centred(
            1, "".join("o" if at == side.agent else letters[at] for at in port.columns), "bold"
        )
    return port, route


def draw_fences(port: Viewport) -> None:
    for place in port.layout.fences:
        tile = port.tile_at(place)
        for y in range(tile.height):
            write_over(tile, tile.width - 1, y, *(("▐", "in:fence") if tile.pictorial else ("┃", "bold")))


def _write_wind(canvas: Canvas, port: Viewport) -> None:
    for x, column in enumerate(port.columns):
        wind = port.layout.wind[column]
        push = f"{'↑' if wind > 0 else '↓'}{abs(wind)}"[-port.across :] if wind else ""
        canvas.part(x * port.across, 0, port.across).write_centred(0, push, "breeze")
    calm = next((x for x, column in enumerate(port.columns) if port.layout.wind[column]), 0)
    canvas.part(0, 0, calm * port.across).write_right(0, "wind " if calm * port.across >= 5 else "", "muted")
