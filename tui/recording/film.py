"""The screens of a whole run, drawn with no terminal and on a clock of their own."""

from collections.abc import Iterator
from typing import NamedTuple

from qtui.agents.run.duel import runs_in
from qtui.agents.timeline.timeline import Timeline
from qtui.tui.commands.catalog import COMMANDS
from qtui.tui.debugger.analysis import Analysis
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.scene import Activity
from qtui.tui.debugger.time_lapse import WHOLE_SECONDS
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.animation import Animator
from qtui.tui.panes.board import draw_board
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState
from qtui.tui.screens.command import hints_for

# Seconds that a screen is shown for. A GIF counts in hundredths.
_OPENING, _MOVING, _BLURRED, _CLOSING = 0.8, 0.05, 0.25, 4.0
_FOLLOWED_SHARE = 0.2  # of the film, which is not speeded up
_FASTEST_TO_ANIMATE = 12  # steps a second


class Shot(NamedTuple):
    """One screen of a film."""

    canvas: Canvas
    seconds: float


class Film:
    """The time-lapse, shortened to about `seconds`, and then its test."""

    def __init__(
        self, timeline: Timeline, view_state: ViewState, size: tuple[int, int], seconds: float
    ) -> None:
        self._view_state, self._size, self._seconds = view_state, size, seconds
        self.elapsed = self._run_time = 0.0
        self._debugger = Debugger(timeline, clock=lambda: self._run_time)
        self._analysis, self._insight = Analysis(timeline.fork), Insight()
        view_state.animator = Animator(lambda: self.elapsed)
        for run in runs_in(timeline):
            run.patient = True

    def shots(self) -> Iterator[Shot]:
        debugger, followed = self._debugger, _FOLLOWED_SHARE * min(self._seconds, WHOLE_SECONDS)
        haste = (WHOLE_SECONDS - followed) / (self._seconds - followed)
        yield self._shot(_OPENING)
        debugger.set_running()
        while debugger.activity is not Activity.PAUSED:
            if debugger.activity.moving and self._run_time > 2 * WHOLE_SECONDS:  # it has no end of its own
                debugger.pause()
            times = haste if debugger.activity.moving and self._run_time > followed else 1
            blurred = debugger.activity.moving and times * debugger.scene().speed > _FASTEST_TO_ANIMATE
            seconds = _BLURRED if blurred else _MOVING
            self._run_for(seconds * times)
            yield self._shot(seconds)
        self.elapsed += _CLOSING  # every motion has ended
        yield self._shot(_CLOSING)

    def _run_for(self, seconds: float) -> None:
        """Or until the run gives way to its test, which is not hurried."""
        end, activity = self._run_time + seconds, self._debugger.activity
        while (wait := self._debugger.wait()) is not None and self._run_time + wait < end:
            self._run_time += wait
            self._debugger.work()
            if self._debugger.activity is not activity:
                return
        self._run_time = end

    def _shot(self, seconds: float) -> Shot:
        scene = self._debugger.scene()
        *_, self._insight = self._analysis.insights(scene.frame, Interest(), self._insight, lambda _: None)
        context, canvas = (
            DrawContext(scene, self._insight, self._view_state),
            Canvas(*self._size, shaded=True),
        )
        draw_board(canvas, context, hints_for(COMMANDS.values(), context), lambda command: True)
        self.elapsed += seconds
        return Shot(canvas, seconds)
