"""The presenter's screen while the room answers a question."""

from itertools import count
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from qtui.agents.quiz.question import Problem
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.board import draw_board
from qtui.tui.panes.bottom_lines import Hint, draw_keys
from qtui.tui.screens.main import MainScreen
from qtui.tui.screens.surface import Surface
from qtui.tui.serving.presenting.poll import Counts, PollSlide, answered_text, counts_of, draw_poll
from qtui.tui.serving.presenting.protocol import AudienceReport

_numbers = count(1)


class PollScreen(Screen[bool | None]):
    """A question with the room's answers so far. It is dismissed with True to take the step.

    The solution stays here until the reveal, and is not drawn either: this screen may be on a projector.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "do('go_on', ())", priority=True),
        Binding("escape,q", "do('close', ())", priority=True),
    ]

    def __init__(self, main: MainScreen, problem: Problem, viewers: int) -> None:
        super().__init__()
        self._main, self._solution, self._viewers = main, problem.solution, viewers
        self.slide = PollSlide(next(_numbers), problem.question)
        self._counts: Counts = ()
        self._surface = Surface(self._draw)

    def compose(self) -> ComposeResult:
        yield self._surface

    def take(self, report: AudienceReport) -> None:
        self._viewers = report.viewers
        if report.poll == self.slide.number:
            self._counts = counts_of(self._solution.answers[-1], report.answers)
            if self.slide.solution:  # some were on their way
                self.slide = self.slide._replace(counts=self._counts)
        self._surface.redraw()

    def _draw(self, canvas: Canvas) -> None:
        draw_board(canvas, self._main.context, (), self._main.allows, self._main.audience)
        status = f"{answered_text(self._counts)} from {self._viewers} here"
        draw_poll(canvas, self.slide._replace(counts=self._counts), status)
        onward = "take the step" if self.slide.solution else "reveal the answer"
        hints = Hint("enter", onward, "go_on", 0), Hint("esc", "close", "close", 0)
        draw_keys(canvas.part(1, canvas.height - 1), hints)

    def action_do(self, name: str, arguments: tuple[()]) -> None:
        if name == "go_on" and not self.slide.solution:
            self.slide = self.slide._replace(solution=self._solution, counts=self._counts)
            self._surface.redraw()
        elif self.app.screen is self:  # a second key may have been on its way
            self.dismiss(name == "go_on" or None)
