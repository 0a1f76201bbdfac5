"""The true values of a policy that is evaluated, each in the top row of its tile."""

from qtui.agents.algorithms import predicts
from qtui.envs.world import Floats
from qtui.tui.drawing.pixels import write_over
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.geometry import Viewport
from qtui.tui.panes.world.tiles import Tiler

_NARROWEST = 5


def true_values_shown(context: DrawContext, side: Side, sheet: Sheet, port: Viewport) -> Floats | None:
    """None unless this view has them, and the tiles have a row to spare. A planner's arrow takes one."""
    answer = context.insight_of(side).answer
    wanted = predicts(side.frame.settings) and sheet.view == "values" and context.view_state.numbers
    fits = port.across >= _NARROWEST and port.down >= (3 if side.frame.sweeps else 2)
    return answer.v if answer and answer.fixed_policy and wanted and fits else None


def draw_true_values(port: Viewport, context: DrawContext, side: Side, tiler: Tiler, values: Floats) -> None:
    """The agent would hide a part of its own tile's number, so that one is left out."""
    for y, states in enumerate(port.states.tolist()):
        for x, state in enumerate(states):
            if (
                context.world.acts[state]
                and state != side.agent
                and (text := tiler.fitted(float(values[state])))
            ):
                text = f"true {text}" if len(text) + 8 <= port.across else text
                text = (
                    text.rjust(port.across) if len(text) + 2 > port.across else text
                )  # over the tile's letter
                left = x * port.across + (port.across - len(text) + 1) // 2
                write_over(port.canvas, left, y * port.down, text, "good")
