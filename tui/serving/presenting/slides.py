"""What the presenter's screen shows besides the scene, as data that can be drawn at any size."""

from dataclasses import fields
from typing import Any, NamedTuple

from qtui.envs.maps.grid import GridMap
from qtui.tui.panes.view_state import ViewState
from qtui.tui.panes.world.geometry import Place
from qtui.tui.screens.compare.board import CompareView
from qtui.tui.screens.editor.drawing import Brush, Drawing
from qtui.tui.serving.presenting.poll import PollSlide

# A notice may name a file or the password.
_PRIVATE = "steers", "detached", "notice", "animator", "draw_cache"
_SHARED = [each.name for each in fields(ViewState) if each.name not in _PRIVATE and each.name[0] != "_"]

SharedView = dict[str, Any]  # the fields of a `ViewState` that viewers follow


def shared_view(view_state: ViewState) -> SharedView:
    return {name: getattr(view_state, name) for name in _SHARED}


class EditorSlide(NamedTuple):
    """A `Drawing` without its undo history."""

    original: GridMap
    grid: GridMap
    cursor: Place
    brush: Brush

    @classmethod
    def of(cls, drawing: Drawing) -> "EditorSlide":
        return cls(drawing.original, drawing.grid, drawing.cursor, drawing.brush)

    def drawing(self) -> Drawing:
        drawing = Drawing(self.original, self.cursor)
        drawing.grid, drawing.brush = self.grid, self.brush
        return drawing


class Slide(NamedTuple):
    """Where the presenter is looking, and the screen that is open over the main one, if any."""

    view: SharedView
    over: EditorSlide | CompareView | PollSlide | None = None
