"""Everything that the panes draw from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.timeline import Cell
from qtui.envs.world import World
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.scene import Scene
from qtui.tui.panes.animation import Motion
from qtui.tui.panes.side import Side, by_state
from qtui.tui.panes.view_state import ViewState


@dataclass(frozen=True)
class DrawContext:
    """A scene, the latest insight, and what this viewer has selected."""

    scene: Scene
    latest_insight: Insight
    view_state: ViewState

    @property
    def frame(self) -> Frame:
        return self.scene.frame

    @property
    def world(self) -> World:
        return self.frame.world

    @cached_property
    def insight(self) -> Insight:
        """The latest insight, or an empty one while that is still about another world."""
        return self.latest_insight if self.latest_insight.world is self.world else Insight()

    @cached_property
    def sides(self) -> list[Side]:
        scene = self.scene
        phases, quiet = scene.inside.phases if scene.inside else None, scene.blurred or bool(scene.test)
        exact = self.view_state.view == "Q*" and self.world.model is not None
        return [
            Side(frame, latest, phases, scene.test[index] if scene.test else None, quiet, exact)
            for index, (frame, latest) in enumerate(zip(scene.frame.sides, scene.latest.sides, strict=False))
        ]

    @cached_property
    def motions(self) -> list[Motion | None]:
        """For each side."""
        return self.view_state.animator.motions(self.sides)

    def index_of(self, side: Side) -> int:
        """0 for the only run or the left one, and 1 for the right."""
        return int(side is not self.sides[0])

    def insight_of(self, side: Side) -> Insight:
        return (self.insight.rival or Insight()) if self.index_of(side) else self.insight

    @property
    def selected(self) -> int | None:
        state = self.view_state.state
        return state if state is not None and state < self.world.shape[0] else None

    @cached_property
    def cell(self) -> Cell:
        """The value to ask about: the selected one, or else the one just updated."""
        side = self.sides[0]
        state = side.focus if self.selected is None else self.selected
        count, action = len(self.world.actions_in(state)), self.view_state.action
        if self.selected is not None and action is not None:
            return state, min(action, count - 1)
        if (written := by_state(side.written).get(state)) is not None:
            return state, written
        return state, int(np.argmax(self.frame.q[state, :count]))

    @property
    def interest(self) -> Interest:
        tab = self.view_state.tab
        return Interest(self.cell if tab == "History" else None, tab == "Error")

    def following(self, state: int) -> int | None:
        """What a view should keep in sight. At speed it stays still."""
        return self.selected if self.selected is not None else None if self.scene.blurred else state
