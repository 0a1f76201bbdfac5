"""Every tab, in order."""

from collections.abc import Callable
from typing import NamedTuple

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.script.checker import checker_actions, draw_checker
from qtui.tui.panes.script.output import draw_output, output_actions
from qtui.tui.panes.tabs.breakpoints import breakpoint_actions, draw_breakpoints
from qtui.tui.panes.tabs.curve import draw_curve
from qtui.tui.panes.tabs.episodes import draw_episodes, episode_actions
from qtui.tui.panes.tabs.error import draw_error
from qtui.tui.panes.tabs.history import draw_history, write_actions
from qtui.tui.panes.tabs.update import draw_update


class Tab(NamedTuple):
    """One tab of the control pane: how it is drawn, and when it is offered."""

    draw: Callable[[Canvas, DrawContext], bool | None]  # true if it has drawn the curve as well
    rows: Callable[[DrawContext], list[str]] | None = None  # what Enter does on each row of its list
    applies: Callable[[DrawContext], bool] = lambda context: True
    upwards: bool = False  # its first row is the lowest


def _has_script(context: DrawContext) -> bool:
    return context.scene.script is not None


TABS = {
    "Update": Tab(draw_update),
    "Curve": Tab(draw_curve),
    "Episodes": Tab(draw_episodes, episode_actions),
    "Breakpoints": Tab(draw_breakpoints, breakpoint_actions),
    "History": Tab(draw_history, write_actions),
    "Error": Tab(draw_error),
    "Output": Tab(draw_output, output_actions, _has_script, upwards=True),
    "Checker": Tab(draw_checker, checker_actions, _has_script),
}


def tab_names(context: DrawContext) -> list[str]:
    return [name for name, tab in TABS.items() if tab.applies(context)]
