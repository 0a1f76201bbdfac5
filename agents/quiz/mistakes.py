"""The checker's catalogue of mistakes, applied to the numbers of a question."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np

from qtui.agents.loop.backup import moved_towards, td_target
from qtui.agents.notation import number
from qtui.agents.quiz.question import Answer, Grade, agrees
from qtui.agents.scripts.checker.findings import MENDS
from qtui.agents.scripts.checker.updates import hypotheses
from qtui.envs.world import Floats, Ints

# The loop's own arithmetic, which works on fractions too.
Exact = Callable[[Fraction, Fraction, Fraction], Fraction]
exact_target = cast(Exact, td_target)
exact_move = cast(Exact, moved_towards)

PAST_THE_END = Grade("you bootstrapped past the end", MENDS["bootstraps-terminal"])
CUT_SHORT = Grade("you took the time limit for an end", MENDS["truncation-as-terminal"])
NO_DISCOUNT = Grade("you left out γ", "The next state's value is multiplied by γ.")


class SourceColumns(NamedTuple):
    """The columns of the checker's `Samples` that a `ValueSource` reads, for one step."""

    row: Floats
    next_row: Floats
    other_row: Floats
    other_next_row: Floats
    action: Ints
    next_action: Ints
    old: Floats
    best_next: Floats
    table_best: Floats


def as_shown(value: float) -> Fraction:
    """A number as the screen has it. Sums of these are exact, as they are on paper."""
    return Fraction(number(value))


def rows_of(rows: Sequence[Sequence[Fraction]], action: int, next_action: int) -> SourceColumns:
    """From the state's row and the next state's, and then those of the other table."""
    row, next_row, other_row, other_next_row = (np.array([each], np.float64) for each in rows)
    best = next_row.max(axis=1)  # the rest of the table is not shown, so no mistake can read it
    actions = np.array([action]), np.array([next_action])
    return SourceColumns(row, next_row, other_row, other_next_row, *actions, row[:, action], best, best)


def wrong_bootstraps(rows: Any, sources: Iterable[Any]) -> Iterator[tuple[Fraction, Grade]]:
    """What each of these wrong sources would bootstrap from."""
    for source in sources:
        try:
            value = source.values(rows)[0]
        except IndexError:  # it takes an action to a state that has fewer
            continue
        yield Fraction(f"{value:.12g}"), Grade(f"you used {source.symbol}", source.fault)


def wrong_formulas(cell: str) -> Iterator[tuple[hypotheses.Formula, Grade]]:
    for formula in hypotheses.WRONG_FORMULAS:
        text = formula.text
        if errs_in_target(formula):
            text = text.removeprefix("{Q} + {α} × (").removesuffix(" - {Q})")
        text = text.format(Q=cell, α="α", r="r", γ="γ", b="next value")
        yield formula, Grade(f"you used {text}", formula.fault)


def target_of(formula: hypotheses.Formula, reward: Fraction, gamma: Fraction, onward: Fraction) -> Fraction:
    return Fraction(formula.new(0, reward, onward, 1, gamma))


def errs_in_target(formula: hypotheses.Formula) -> bool:
    """Whether it moves the value rightly, towards a target that does not depend on that value."""
    old, reward, onward, alpha, gamma = (Fraction(1, prime) for prime in (2, 3, 5, 7, 11))
    due = exact_move(old, target_of(formula, reward, gamma, onward), alpha)
    return bool(formula.new(old, reward, onward, alpha, gamma) == due)


def answer_of(right: Iterable[Fraction | float], wrong: Iterable[tuple[Fraction, Grade]]) -> Answer:
    """Without the mistakes that happen to give a right value, or that of a likelier mistake."""
    values = tuple(dict.fromkeys(map(float, right)))
    mistakes: dict[float, Grade] = {}
    for value, grade in wrong:
        typed = float(value), float(as_shown(float(value)))
        if not any(agrees(each, other) for each in typed for other in (*values, *mistakes)):
            mistakes[float(value)] = grade
    return Answer(values, tuple(mistakes.items()))
