"""A world that has transitions and no grid: a graph where that fits, and else a list."""

from qtui.envs.world import World
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.graph import draw_graph
from qtui.tui.panes.world.graph_layout import graph_layout
from qtui.tui.panes.world.outcome_list import draw_outcome_list, first_rows


def mdp_height(world: World, width: int, height: int) -> int:
    """The rows that the world would fill, within this size."""
    layout = graph_layout(world, width, height)
    return layout.height if layout else min(int(first_rows(world)[-1]), height)


def draw_mdp(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet) -> str:
    """Draw the world, and return a caption."""
    if layout := graph_layout(context.world, canvas.width, canvas.height, canvas.ascii_only):
        draw_graph(canvas, context, side, sheet, layout)
        return ""
    return draw_outcome_list(canvas, context, side, sheet, f"outcomes {context.index_of(side)}")
