"""Problems as Markdown: a sheet of questions, and its key."""

import re
from collections.abc import Iterable, Iterator, Sequence

from qtui.agents.explain.lines import Line
from qtui.agents.notation import number
from qtui.agents.quiz.question import ROUNDING, Problem
from qtui.agents.saving.kinds import QUIZ_AUTHOR

_LISTED_MISTAKES = 4  # for each number


def sheet_of(problems: Sequence[Problem], seed: int) -> str:
    blocks = [f"# Predict the update, seed {seed}", f"Work from the numbers shown. {ROUNDING}"]
    for index, problem in enumerate(problems, 1):
        blanks = (f"- What is {_plain(name)}? \\_\\_\\_\\_\\_\\_\\_\\_" for name in problem.question.asks)
        blocks += [*_question(index, problem), "\n".join(blanks)]
    return _document(blocks)


def key_of(problems: Sequence[Problem], seed: int) -> str:
    blocks = [f"# Predict the update, seed {seed}: answers"]
    for index, problem in enumerate(problems, 1):
        solution = problem.solution
        blocks += [*_question(index, problem), _block(solution.worked), solution.point]
        for name, answer in zip(problem.question.asks, solution.answers, strict=True):
            wrong = (
                f"  - {number(value)}: {_plain(grade.label)}."
                for value, grade in answer.mistakes[:_LISTED_MISTAKES]
            )
            blocks.append("\n".join([f"- {_plain(name[0].upper() + name[1:])} is **{answer}**.", *wrong]))
    return _document(blocks)


def aligned(lines: Sequence[Line]) -> Iterator[tuple[str, Line]]:
    """Each line, after its label padded to the width of the others."""
    width = max(8, *(len(line.label) for line in lines)) + 2
    return ((f"{line.label:<{width}}", line) for line in lines)


def _question(index: int, problem: Problem) -> list[str]:
    return [f"## {index}. {_plain(problem.question.title)}", _block(problem.question.given)]


def _block(lines: Sequence[Line]) -> str:
    """Indented, since a name could close a fence."""
    return "\n".join(f"    {label}{line.text}" for label, line in aligned(lines))


def _plain(text: str) -> str:
    """A world's names stay text, and never become markup."""
    return re.sub(r"[\\`*_\[\]<>&#|~$]", r"\\\g<0>", text)


def _document(blocks: Iterable[str]) -> str:
    return "\n\n".join([*filter(None, blocks), f"<!-- {QUIZ_AUTHOR} -->"]) + "\n"
