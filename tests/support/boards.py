"""The main screen, drawn from a debugger without an app."""

import dataclasses

from qtui.tui.debugger.analysis import Analysis
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.board import draw_board
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState


def look_at(debugger, view_state=None):
    scene = debugger.scene()
    analysis = Analysis(debugger.timeline.fork)
    *_, insight = analysis.insights(scene.frame, Interest((0, 0), True), Insight(), lambda minding: None)
    return DrawContext(scene, insight, view_state or ViewState())


def drawn(context, size=(120, 36), ascii_only=False):
    canvas = Canvas(*size, ascii_only=ascii_only, shaded=True)
    draw_board(canvas, dataclasses.replace(context), [], lambda command: True)
    return canvas
