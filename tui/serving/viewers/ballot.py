"""One viewer's answer to the presenter's question: a number, sent once."""

from textual import events

from qtui.agents.quiz.question import LONGEST_ANSWER, parse_answer
from qtui.envs.errors import InputError
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.serving.presenting.poll import PollSlide

_OF_A_NUMBER = frozenset("0123456789+-−–.,/eE ")


class Ballot:
    """The line that a viewer types on, for the question with this `number`."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._typed = self._problem = ""
        self._sent: float | None = None

    def press(self, key: events.Key) -> float | None:
        """Returns the answer, at the one key that sends it."""
        self._problem = ""
        if self._sent is not None:
            return None
        if key.key == "enter":
            try:
                self._sent = parse_answer(self._typed)
            except InputError as error:
                self._problem = str(error)
        elif key.key in ("backspace", "escape", "ctrl+u"):
            self._typed = self._typed[:-1] if key.key == "backspace" else ""
        elif key.character in _OF_A_NUMBER:
            self._typed = f"{self._typed}{key.character}"[:LONGEST_ANSWER]
        else:
            self._problem = "Only a number can be sent."
        return self._sent

    def draw(self, canvas: Canvas, poll: PollSlide) -> None:
        """On the last two lines."""
        canvas, yours = canvas.part(1, 0, canvas.width - 2), f"You answered {self._typed.strip()}."
        if poll.solution and self._sent is None:
            canvas.write(0, 0, "You sent no answer.", "muted")
        elif poll.solution and self._sent is not None:
            grade = poll.solution.answers[-1].grade(self._sent)
            verdict = f"{'✓' if grade.right else '✗'} {grade.label[0].upper()}{grade.label[1:]}."
            canvas.write_runs(0, 0, [(f"{yours} ", "bold"), (verdict, "good" if grade.right else "bad")])
            canvas.write_runs(0, 1, [(grade.reason, "")])
        elif self._sent is not None:
            canvas.write_runs(0, 0, [(yours, "bold"), (" The presenter will reveal the answer.", "muted")])
        else:
            canvas.write_runs(0, 0, [("Your answer: ", "bold"), (self._typed, ""), (" ", "chosen")])
            keys = [("enter", "key"), (" send it, once and without your name  ", "muted")]
            keys += [("q", "key"), (" quit", "muted")]
            canvas.write_runs(0, 1, [(self._problem, "bad")] if self._problem else keys)
