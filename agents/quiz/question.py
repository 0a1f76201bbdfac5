"""A question about one update, its solution, and the grading of a typed answer. All of it is plain data."""

import math
import re
from fractions import Fraction
from typing import NamedTuple

from qtui.agents.explain.lines import Line
from qtui.agents.notation import number
from qtui.envs.errors import InputError

LONGEST_ANSWER = 40  # characters
ROUNDING = "Give 3 decimals, or 4 significant digits if the size is under 1."

_DECIMAL = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?"
_ANSWER = re.compile(rf"({_DECIMAL})(?: */ *({_DECIMAL}))?", re.ASCII | re.IGNORECASE)


class Question(NamedTuple):
    """All that may be shown before the answer."""

    title: str  # the algorithm, the world and the step
    given: tuple[Line, ...]
    asks: tuple[str, ...]  # the name of each number wanted; the last is the new value


class Grade(NamedTuple):
    """What an answer turned out to be. Answers that come from the same mistake have equal grades."""

    label: str  # a few words
    reason: str = ""  # a sentence

    @property
    def right(self) -> bool:
        return self == RIGHT


RIGHT = Grade("right")
NEARLY = Grade("rounded wrongly", ROUNDING)
UNEXPLAINED = Grade("no known mistake gives this")


class Answer(NamedTuple):
    """One number that is asked for, and what each known mistake would make of it, the likeliest first."""

    values: tuple[float, ...]  # from the numbers shown; then, as right, with less or more rounding on the way
    mistakes: tuple[tuple[float, Grade], ...]

    def __str__(self) -> str:
        return number(self.values[0])

    def verdict(self, grade: Grade | None) -> str:
        """What to tell someone who got this grade, or who gave no answer."""
        if grade and grade.right:
            return "✓ Right."
        why = f"✗ {grade.label[0].upper()}{grade.label[1:]}. {grade.reason}" if grade else ""
        return f"{why.rstrip()} It is {self}.".lstrip()

    def grade(self, typed: float) -> Grade:
        if any(agrees(typed, value) for value in self.values):
            return RIGHT
        for value, grade in self.mistakes:
            if agrees(typed, value):
                return grade
        right = self.values[0]
        rounded = (float(f"{right:.{digits}g}") for digits in range(2, 8))
        return NEARLY if typed in rounded or abs(typed - right) < _last_digit(right) else UNEXPLAINED


class WorkedAnswer(NamedTuple):
    """A question's answers, with the working that leads to them."""

    answers: tuple[Answer, ...]  # one for each of the question's `asks`
    worked: tuple[Line, ...]
    point: str  # what this step teaches; empty for an ordinary one


class Problem(NamedTuple):
    """A question with its solution. `step` is the one that makes the update."""

    step: int
    question: Question
    solution: WorkedAnswer


def agrees(typed: float, value: float) -> bool:
    """Whether a number is this value, to the digits with which the value would be shown."""
    return abs(typed - value) <= 0.500001 * _last_digit(value)


def _last_digit(value: float) -> float:
    if 1 <= abs(value) < 1e7:
        return 0.001
    return 10.0 ** (math.floor(math.log10(abs(value))) - 3) if value else 0.0


def parse_answer(text: str) -> float:
    """One number as people type it: -0.25, −0,25, -1/4 or -2.5e-1."""
    cleaned = text.strip().replace("−", "-").replace("–", "-")
    if len(cleaned) <= LONGEST_ANSWER and (match := _ANSWER.fullmatch(cleaned)):
        top, bottom = (Fraction(part.replace(",", ".")) for part in match.groups("1"))
        if bottom and abs(top / bottom) < 1e300:
            return float(top / bottom)
    raise InputError("Type one number, such as -0.25, -0,25 or -1/4.")
