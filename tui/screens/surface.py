"""A widget that shows a canvas, and repaints only the rows that changed."""

from collections.abc import Callable, Sequence
from typing import cast

from rich.segment import Segment
from textual import events
from textual.filter import LineFilter
from textual.geometry import Region
from textual.strip import Strip
from textual.timer import Timer
from textual.widget import Widget

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.palette import palette_for
from qtui.tui.terminal.canvas_rows import CanvasRows, headlines
from qtui.tui.terminal.internals import forget_rendering, repaint_now
from qtui.tui.terminal.terminal_app import TerminalApp


class Surface(Widget):
    """A widget that shows a canvas.

    A click runs the Textual action that the canvas names there, on the screen.
    """

    DEFAULT_CSS = "Surface { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[Canvas], None]) -> None:
        super().__init__()
        self.auto_links = False
        self._draw = draw
        self._terminal = cast(TerminalApp, self.app)
        self._palette = palette_for(True, self._terminal.abilities.depth)
        self._strips: dict[int, Strip] = {}
        self._rows = CanvasRows(self._terminal.abilities.depth)
        self._dimmed = False
        self._next_frame: Timer | None = None
        self.canvas = Canvas(0, 0)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda theme: self.redraw())
        if not self._palette.rich_colours:
            self.app.screen_change_signal.subscribe(self, self._dim_unless_on_top)

    def _dim_unless_on_top(self, top: object) -> None:
        """With few colours there are no shades between, so a dialog cannot tint what is behind it."""
        self._dimmed = top is not self.screen
        self._strips.clear()
        self.refresh()

    def redraw(self) -> None:
        self._terminal.when_link_is_free(self._paint)

    def redraw_in(self, seconds: float | None) -> None:
        """Ask for another frame, in place of any that was asked for before. None asks for none."""
        if self._next_frame:
            self._next_frame.stop()
        self._next_frame = None if seconds is None else self.set_timer(seconds, self.redraw)

    @property
    def slow_link(self) -> bool:
        return self._terminal.frames_are_dear

    def _paint(self) -> None:
        if not self.is_attached:
            return
        before, palette = self.canvas, self._palette
        self._draw_afresh()
        if self._sent_directly():
            self._strips.clear()
            forget_rendering(self)
            return
        after = self.canvas
        alike = (before.width, before.height, palette) == (after.width, after.height, self._palette)
        same = {y for y in range(after.height) if alike and _row(before, y) == _row(after, y)}
        self._strips = {y: strip for y, strip in self._strips.items() if y in same}
        if changed := [Region(0, y, after.width, 1) for y in range(after.height) if y not in same]:
            self.refresh(*changed)
            repaint_now(self)

    def _sent_directly(self) -> bool:
        """Whole rows with nothing over them skip Textual's compositor, which costs more than drawing them."""
        screen_diff, screen, region = self._terminal.screen_diff, self.screen, self.region
        if not (screen_diff and screen is self.app.screen and screen.size == screen_diff.size):
            return False
        covered = any(each is not self and each.region.overlaps(region) for each in screen.displayed_children)
        whole = region.size == (screen.size.width, self.canvas.height) and screen.size.region.contains_region(
            region
        )
        if covered or not whole:
            return False
        screen_diff.put(self._rows.of(self.canvas, self.app.current_theme.dark), region.y)
        return True

    def _draw_afresh(self) -> None:
        ascii_only, depth = self._terminal.abilities
        self._palette = palette_for(self.app.current_theme.dark, depth)
        self.canvas = Canvas(*self.size, ascii_only=ascii_only, shaded=self._palette.rich_colours)
        self._draw(self.canvas)
        self._terminal.urgent_rows = headlines(self.canvas)

    def render_line(self, y: int) -> Strip:
        if (self.canvas.width, self.canvas.height) != self.size:
            self._draw_afresh()
            self._strips.clear()
        if y not in self._strips:
            style = self._palette.style
            segments = [
                Segment(text, style("faint" if self._dimmed else ink)) for text, ink in self.canvas.runs(y)
            ]
            self._strips[y] = Strip(segments, self.canvas.width)
        return self._strips[y]

    def get_line_filters(self) -> Sequence[LineFilter]:
        return ()  # the palette has already allowed for the terminal

    async def on_click(self, event: events.Click) -> None:
        for action in self.canvas.actions_at(event.x, event.y):
            await self.screen.run_action(action)


def _row(canvas: Canvas, y: int) -> tuple[list[str], list[str]]:
    return canvas.characters[y], canvas.inks[y]
