"""The worlds that have no grid but a diagram of their own: Blackjack, and those with bins."""

from qtui.envs.blackjack import deals_of
from qtui.envs.world import World
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world import binned, blackjack


def has_diagram(world: World) -> bool:
    return bool(world.bins or deals_of(world))


def draw_diagram(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet) -> list[TextRun]:
    """Draw the world, and return its captions."""
    view = ("" if sheet.view == "values" else sheet.title, "accent bold")
    if bins := context.world.bins:
        return [view, *binned.draw_binned(canvas, context, side, sheet, bins)]
    return [view, *blackjack.draw_blackjack(canvas, context, side, sheet)]


def neighbour(world: World, state: int, down: int, across: int) -> int:
    """The state that is drawn so many cells away, or the last one in that direction."""
    if world.bins:
        return binned.neighbour(world.bins, state, down, across)
    return blackjack.neighbour(world, state, down, across)
