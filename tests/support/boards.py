"""The main screen, drawn from a debugger without an app."""

import dataclasses
import re

from qtui.tui.debugger.analysis import Analysis
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.board import draw_board
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState
from qtui.tui.panes.views import sheet_of
from qtui.tui.panes.world.pane import draw_world


def look_at(debugger, view_state=None):
    scene = debugger.scene()
    analysis = Analysis(debugger.timeline.fork)
    *_, insight = analysis.insights(scene.frame, Interest((0, 0), True), Insight(), lambda minding: None)
    return DrawContext(scene, insight, view_state or ViewState())


def drawn(context, size=(120, 36), ascii_only=False):
    canvas = Canvas(*size, ascii_only=ascii_only, shaded=True)
    draw_board(canvas, dataclasses.replace(context), [], lambda command: True)
    return canvas


def pane_of(context, size, draw=draw_world, **abilities):
    """The first run's world pane, or with `draw_table` its table."""
    context = dataclasses.replace(context)
    canvas, side = Canvas(*size, **{"shaded": True} | abilities), context.sides[0]
    draw(canvas, context, *([side] if draw is draw_world else []), sheet_of(context, side))
    return canvas


def cells_in(canvas, word):
    """The column and row of each cell whose ink has this colour or name in it."""
    return {
        (x, y)
        for y, inks in enumerate(canvas.inks)
        for x, ink in enumerate(inks)
        if word in re.split("[ :]", ink)
    }
