"""A drawing as the panes take it: new cells on the old world, with no transition table built."""

from copy import copy
from dataclasses import dataclass, replace

from qtui.agents.timeline.effects import Effects, StepEffects
from qtui.agents.timeline.frame import Frame
from qtui.envs.maps.building import acting_cells, map_layout
from qtui.envs.maps.grid import GridMap
from qtui.envs.world import World
from qtui.tui.debugger.insight import Insight
from qtui.tui.debugger.scene import Notice, Scene
from qtui.tui.panes.animation import Animator
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState
from qtui.tui.screens.editor.drawing import Drawing, first_start


@dataclass
class EditorViewState(ViewState):
    """A `ViewState` that does not scroll the grid while the mouse is painting."""

    by_mouse: bool = False

    @property
    def needs_tall_control(self) -> bool:
        return True  # the editor's panel takes its place

    def scroll(self, name: str, towards: int | None, shown: int, total: int) -> int:
        """The grid never moves from under the mouse."""
        return super().scroll(name, None if self.by_mouse and "world" in name else towards, shown, total)


def editor_view_state(main: ViewState) -> EditorViewState:
    """It scrolls by itself, since the main screen underneath goes on following the agent."""
    view_state = EditorViewState(**{name: copy(part) for name, part in vars(main).items()})
    view_state.pane, view_state.notice = "world", Notice()
    view_state.route = False  # a drawing has no transition table yet
    view_state.animator = Animator(enabled=False)
    return view_state


def editor_context(scene: Scene, insight: Insight, drawing: Drawing, view_state: ViewState) -> DrawContext:
    """`scene` is a `preview`. The drawing's cursor becomes the selection."""
    insight = Insight(obstacle="Q* follows when you finish.") if drawing.changed else insight
    view_state.state = drawing.cursor[0] * drawing.grid.shape[1] + drawing.cursor[1]
    return DrawContext(scene, replace(insight, world=scene.frame.world, diagnosis=""), view_state)


def preview(scene: Scene, grid: GridMap) -> Scene:
    world = replace(scene.frame.world, acts=acting_cells(grid), layout=map_layout(grid))
    return replace(scene, latest=_quiet(scene.frame, world, grid), inside=None, test=(), notice=Notice())


def _quiet(frame: Frame, world: World, grid: GridMap) -> Frame:
    """The frame without its update's marks, and with the agent out of the way of what is painted on it."""
    state = frame.cursor.state
    if not world.acts[state]:
        start = first_start(grid)
        state = start[0] * grid.shape[1] + start[1] if start else int(world.acts.argmax())
    return replace(
        frame,
        world=world,
        cursor=frame.cursor._replace(state=state),
        effects=StepEffects(Effects(None if frame.agent is None else state)),
        update=None,
        explanation=None,
        rival=frame.rival and _quiet(frame.rival, world, grid),
    )
