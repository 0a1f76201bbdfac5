"""One drawing of the show, which every viewer who follows on the same kind of terminal shares."""

import logging
from time import monotonic, process_time
from typing import NamedTuple

from qtui.tui.debugger.insight import Interest
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.palette import palette_for
from qtui.tui.panes.board import draw_board
from qtui.tui.panes.bottom_lines import draw_keys, message_of
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.layout import SMALLEST
from qtui.tui.panes.view_state import ViewState
from qtui.tui.screens.compare import board as comparison
from qtui.tui.screens.editor.board import draw_editor
from qtui.tui.screens.editor.preview import editor_context, editor_view_state
from qtui.tui.serving.presenting.poll import PollSlide, answered_text, draw_poll
from qtui.tui.serving.presenting.slides import EditorSlide, SharedView
from qtui.tui.serving.viewers.commands import COMMANDS, hints_of
from qtui.tui.serving.viewers.feed import PresenterFeed
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.canvas_rows import CanvasRows, headlines
from qtui.tui.terminal.screen_diff import ScreenRow


class Display(NamedTuple):
    """All that makes one terminal's picture differ from another's."""

    size: tuple[int, int]
    abilities: Abilities
    dark: bool

    def canvas(self, height: int | None = None) -> Canvas:
        ascii_only, depth = self.abilities
        shaded = palette_for(self.dark, depth).rich_colours
        return Canvas(self.size[0], height or self.size[1], ascii_only=ascii_only, shaded=shaded)


class Picture:
    """The show as drawn for one display. With a `view` of its own, it does not follow the presenter's."""

    def __init__(self, feed: PresenterFeed, display: Display, view: SharedView | None = None) -> None:
        self._feed, self.display, self.follows = feed, display, view is None
        self.view_state = ViewState(steers=False, detached=not self.follows, **view or {})
        self._editor_view: ViewState | None = None
        self._converter = CanvasRows(display.abilities.depth)
        self.canvas = Canvas(0, 0)
        self.rows: list[ScreenRow] = []
        self.urgent_rows: set[int] = set()
        self.spare_row = 0  # where a viewer's own words hide no message of the presenter's
        self.interest = Interest()
        self.stale = True
        self.hurry_at: float | None = None  # when it may go before the others, for a key
        self.drawn_at = self.seconds = 0.0  # the latter is what a drawing costs
        self._has_failed = False

    @property
    def context(self) -> DrawContext:
        self.view_state.arrive_in(self._feed.scene.frame.world)
        if self.follows:
            vars(self.view_state).update(self._feed.slide.view)
        insight = self._feed.insight_for(None if self.follows else self.interest)
        return DrawContext(self._feed.scene, insight, self.view_state)

    def draw(self) -> float:
        """Returns the CPU time that it took."""
        began, self.drawn_at = process_time(), monotonic()
        self.canvas, self.spare_row = self.display.canvas(), self.display.size[1] - 1
        self.stale, self.hurry_at = False, None
        try:
            self._draw(self.canvas)
        except Exception:  # one size or view must not end the show for everyone
            if not self._has_failed:
                logging.exception("A viewer's screen could not be drawn")
            self.canvas, self._has_failed = self.display.canvas(), True
            self.canvas.write_paragraph(0, "This cannot be drawn. Press esc, or resize the terminal.", "bad")
        self.rows, self.urgent_rows = (
            self._converter.of(self.canvas, self.display.dark),
            headlines(self.canvas),
        )
        took = process_time() - began
        self.seconds += (took - self.seconds) / 8
        return took

    def _draw(self, canvas: Canvas) -> None:
        context, hints = self.context, hints_of(follows=self.follows)
        fits = canvas.width >= SMALLEST[0] and canvas.height >= SMALLEST[1]
        over = self._feed.slide.over if self.follows and fits else None
        if not isinstance(over, EditorSlide):
            self._editor_view = None
        if isinstance(over, EditorSlide):
            self._editor_view = self._editor_view or editor_view_state(self.view_state)
            drawing = over.drawing()
            context = editor_context(self._feed.preview, context.insight, drawing, self._editor_view)
            draw_editor(canvas, context, drawing, hints, "the presenter is drawing", "following")
        elif isinstance(over, comparison.CompareView):
            comparison.draw_board(canvas, over)
            canvas.part(0, canvas.height - 1).fill(" ")
            draw_keys(canvas.part(1, canvas.height - 1, canvas.width - 2), hints)
        else:
            status = "following" if self.follows else "not following"
            draw_board(canvas, context, hints, COMMANDS.__contains__, status)
            self.interest = Interest() if self.follows else context.interest
            self.stale = self.view_state.animator.next_frame_in is not None
            if isinstance(over, PollSlide):
                draw_poll(canvas, over, answered_text(over.counts) if over.solution else "")
            elif len(canvas.part(2, 0).wrap(message_of(context).text)) > 1:
                self.spare_row = 0
