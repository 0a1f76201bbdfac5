"""The dialog that asks for the next update."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from qtui.agents.explain.lines import Line
from qtui.agents.quiz.question import ROUNDING, Problem, parse_answer
from qtui.agents.quiz.sheets import aligned
from qtui.envs.errors import InputError
from qtui.tui.screens.dialogs.dialog import Dialog
from qtui.tui.screens.dialogs.field import Field, caught_up

_MARGINS = 5  # columns of borders, padding and a scrollbar


class Quiz(Dialog[bool]):
    """It asks for a problem's numbers in turn, and then works it out. It answers True to take the step."""

    DEFAULT_CSS = """
    Quiz { align: center bottom; background: $background 0%; }
    Quiz > Vertical { width: 100%; }
    Quiz VerticalScroll { height: auto; max-height: 100vh; }
    Quiz #asked { width: auto; text-style: bold; }
    Quiz Input.-textual-compact { width: 24; }
    Quiz #asking { margin-top: 1; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "accept", priority=True)]
    KEYS = "enter: check, or give up · esc: close"

    def __init__(self, problem: Problem) -> None:
        super().__init__(f"Predict: {problem.question.title}")
        self.problem = problem
        _, self._question, self._solution = problem
        self._marked: list[Content] = []
        self._field, self._working, self._asked = Field(), Static(), Static(id="asked")

    def contents(self) -> ComposeResult:
        with VerticalScroll():
            yield self._working
            with HorizontalGroup(id="asking"):
                yield self._asked
                yield self._field
            yield Static(self.text(ROUNDING), classes="about")

    def on_mount(self) -> None:
        self.set_focus(self._field)
        self._show()

    @property
    def _done(self) -> bool:
        return len(self._marked) == len(self._question.asks)

    async def action_accept(self) -> None:
        if self._done:
            return self.answer(True)
        await caught_up(self._field)
        typed, index = self._field.value.strip(), len(self._marked)
        answer = self._solution.answers[index]
        try:
            grade = answer.grade(parse_answer(typed)) if typed else None
        except InputError as error:
            return self.complain(str(error))
        verdict = self.text(answer.verdict(grade))
        if grade:
            verdict = verdict.stylize("$success" if grade.right else "$error")
        asked = self.text(f"What is {self._question.asks[index]}? {typed}".rstrip()).stylize("bold")
        self._marked.append(Content.assemble(asked, "  ", verdict))
        self._field.value = ""
        self.complain("")
        return self._show()

    def _show(self) -> None:
        parts = [self._lines(self._question.given), Content("\n").join(self._marked)]
        if self._done:
            point = self.text(self._solution.point).stylize("$text-muted")
            parts.append(Content("\n").join(filter(None, [self._lines(self._solution.worked), point])))
            for asking in self.query("#asking, .about"):
                asking.display = False
            self.query_one("Vertical").border_subtitle = self.text("enter: take the step · esc: close")
            self.set_focus(self.query_one(VerticalScroll))
        else:
            self._asked.update(self.text(f"What is {self._question.asks[len(self._marked)]}? "))
        self._working.update(Content("\n\n").join(filter(None, parts)))

    def _lines(self, lines: Sequence[Line]) -> Content:
        """Long ones hang from their labels."""
        width = self.app.size.width - _MARGINS
        return Content("\n").join(
            Content.assemble(" " * len(label) if row else self.text(label).stylize("$primary"), part)
            for label, line in aligned(lines)
            for row, part in enumerate(self.text(line.text).wrap(max(width - len(label), 1)))
        )
