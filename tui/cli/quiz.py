"""`qtui quiz`: predicting updates, at the prompt or on paper."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import click

from qtui.agents.explain.lines import Line
from qtui.agents.notation import counted
from qtui.agents.quiz.choosing import MOST_QUESTIONS, choose_problems
from qtui.agents.quiz.question import ROUNDING, Answer, Problem, parse_answer
from qtui.agents.quiz.sheets import aligned, key_of, sheet_of
from qtui.agents.saving.files import replacing
from qtui.agents.saving.kinds import QUIZ
from qtui.envs.errors import InputError
from qtui.tui.cli.options import setting_options, setup_from
from qtui.tui.cli.outputs import Outputs, output_path
from qtui.tui.cli.printing import page, paragraph, print_lines

_USUAL = 5  # questions


@click.command()
@click.argument("world", required=False)
@click.option(
    "--questions", type=click.IntRange(1, MOST_QUESTIONS), metavar="N", help=f"The default is {_USUAL}."
)
@click.option("--sheet", metavar="FILE.md", help="Write the questions as Markdown, and ask nothing.")
@click.option("--key", metavar="FILE.md", help="Write them with their worked answers.")
@setting_options
def command(
    world: str | None, questions: int | None, sheet: str | None, key: str | None, **choices: Any
) -> None:
    """Predict the updates of a run in WORLD, and learn which mistake gives a wrong answer.

    The seed fixes the questions, so each student can have their own.
    """
    sheet_path = output_path("--sheet", sheet, QUIZ)
    key_path = output_path("--key", key, QUIZ, {sheet_path: "the sheet"})
    with redirect_stdout(sys.stderr):  # whatever a user's own environment prints
        setup = setup_from(world, **choices)
        problems = choose_problems(setup, questions or _USUAL)
    if len(problems) < (questions or 1):
        raise InputError(
            f"This run begins with {counted(len(problems), 'update')} worth asking about. "
            "Ask for fewer, or choose another world or other settings."
        )

    def write(text_of: Callable[[Sequence[Problem], int], str], path: Path) -> None:
        with replacing(path) as file:
            file.write(text_of(problems, setup.settings.seed).encode())

    if sheet_path or key_path:
        writers = {sheet_path: partial(write, sheet_of), key_path: partial(write, key_of)}
        Outputs(writers).write(aloud=lambda: True)
    else:
        _ask(problems)


def _ask(problems: Sequence[Problem]) -> None:
    print_lines(
        paragraph(f"Work from the numbers shown. {ROUNDING} Enter alone gives up, and q ends.", "muted")
    )
    marks = []
    try:
        for index, (_, question, solution) in enumerate(problems, 1):
            print_lines([[], [(f"{index} of {len(problems)}  ", "accent"), (question.title, "bold")]])
            _print_working(question.given)
            marks.append(all([*map(_ask_for, question.asks, solution.answers)]))
            print_lines([[]])
            _print_working(solution.worked)
            print_lines(paragraph(solution.point, "muted", ("  ", "")))
    except EOFError:
        print_lines([[]])
    print_lines([[], [(f"You got {sum(marks)} of {len(marks)} right.", "bold")]])


def _print_working(lines: Sequence[Line]) -> None:
    for label, line in aligned(lines):
        print_lines(paragraph(line.text, lead=(f"  {label}", "accent")))


def _ask_for(name: str, answer: Answer) -> bool:
    print_lines([[]])
    while typed := input(page(0).spell(f"  What is {name}? ")).strip():
        if typed.lower() == "q":
            raise EOFError
        try:
            grade = answer.grade(parse_answer(typed))
        except InputError as error:
            print_lines(paragraph(str(error), "bad", ("  ", "")))
            continue
        print_lines(paragraph(answer.verdict(grade), "good" if grade.right else "bad", ("  ", "")))
        return grade.right
    print_lines(paragraph(answer.verdict(None), "", ("  ", "")))
    return False
