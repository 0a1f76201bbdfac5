"""A question put to the room: what may be shown of it, and its drawing."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from qtui.agents.explain.lines import Line
from qtui.agents.notation import counted
from qtui.agents.quiz.question import ROUNDING, Answer, Grade, Question, WorkedAnswer
from qtui.agents.quiz.sheets import aligned
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.terminal.canvas_rows import headlines

Counts = tuple[tuple[Grade, int], ...]
RowOfRuns = list[TextRun]

_BAR = 20  # cells, if everyone gave the same answer
_MOST_GROUPS = 6
_SLIVER = 3  # rows of a pane that are not worth leaving in sight


class PollSlide(NamedTuple):
    """A question as the viewers' process has it. It has no solution and no counts until the reveal."""

    number: int  # tells one question from the next
    question: Question
    solution: WorkedAnswer | None = None
    counts: Counts = ()

    @property
    def asked(self) -> str:
        return f"What is {self.question.asks[-1]}?"


def counts_of(answer: Answer, typed: Iterable[float]) -> Counts:
    """The right answers first, and then each mistake, the commonest first."""
    counts = Counter(map(answer.grade, typed))
    return tuple(sorted(counts.items(), key=lambda each: (not each[0].right, -each[1], each[0])))


def draw_poll(canvas: Canvas, poll: PollSlide, status: str) -> None:
    """A box over the foot of the panes, as tall as it needs. It leaves the last two lines blank."""
    inside, room = canvas.part(2, 0, canvas.width - 4), canvas.height - 5
    given, counts = _lines(inside, poll.question.given), _bars(poll.counts)
    if solution := poll.solution:
        said = [[(f"{poll.asked} ", "bold"), (str(solution.answers[-1]), "updated")]]
        worked, aside = _lines(inside, solution.worked), _wrapped(inside, solution.point)
    else:
        said, worked, aside = [[(poll.asked, "bold")]], [], _wrapped(inside, ROUNDING)
    # With too little room, the aside goes first, and then whatever the room no longer needs.
    ways = [[given, said + worked + aside, counts], [given, said + worked, counts]]
    ways.append([said + worked, counts] if solution else [given + said + counts])
    for parts in ways:
        if len(rows := [row for part in parts if part for row in ([], *part)][1:]) <= room:
            break
    top = canvas.height - min(len(rows), room) - 4
    top = min([top, *(y for y in headlines(canvas) if y and top - _SLIVER <= y)])
    height = canvas.height - top - 2
    canvas.part(0, top).fill(" ")
    box = canvas.part(0, top, height=height)
    inside = box.box(f"Predict: {poll.question.title}", focused=True).part(1, 0, canvas.width - 4)
    box.caption((status, "accent"))
    for y, row in enumerate(rows):
        inside.write_runs(0, y, row)
    canvas.targets.clear()


def answered_text(counts: Counts) -> str:
    return counted(sum(count for _, count in counts), "answer")


def _wrapped(canvas: Canvas, text: str) -> list[RowOfRuns]:
    return [[(row, "muted")] for row in canvas.wrap(text) if row]


def _lines(canvas: Canvas, lines: Sequence[Line]) -> list[RowOfRuns]:
    return [
        [(" " * len(label) if index else label, "accent"), (row, "")]
        for label, line in aligned(lines)
        for index, row in enumerate(canvas.part(len(label), 0).wrap(line.text))
    ]


def _bars(counts: Counts) -> list[RowOfRuns]:
    total = sum(count for _, count in counts)
    if len(counts) > _MOST_GROUPS:
        rest = sum(count for _, count in counts[_MOST_GROUPS - 1 :])
        counts = *counts[: _MOST_GROUPS - 1], (Grade("other mistakes"), rest)
    return [
        [
            (f"{count:>4} ", "bold"),
            (("█" * max(round(_BAR * count / total), 1)).ljust(_BAR + 1), "good" if grade.right else "bad"),
            (grade.label, ""),
        ]
        for grade, count in counts
    ]
