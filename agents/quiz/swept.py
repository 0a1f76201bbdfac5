"""The question about one backup of value iteration."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from qtui.agents.explain.explanation import UPDATE
from qtui.agents.explain.lines import Line, Span, line
from qtui.agents.notation import number, state_name, symbol
from qtui.agents.planning.backup import Successor
from qtui.agents.planning.explanation import chance, sum_spans
from qtui.agents.planning.planner import StateBackup
from qtui.agents.quiz import mistakes
from qtui.agents.quiz.mistakes import Exact, answer_of, as_shown, exact_target
from qtui.agents.quiz.question import Grade, WorkedAnswer
from qtui.envs.errors import InputError
from qtui.envs.world import World

MOST_OUTCOMES = 6  # of one action

END = "An outcome that ends the episode is worth its reward alone."
CHANCE = "First each action averages over its outcomes, and then the best one is taken."
TIE = "The best actions are tied: the state's value is theirs, and it gets an arrow for each."

_ONE_OUTCOME = Grade("you used one outcome", "An action's value is the sum over all of its outcomes.")
_UNWEIGHTED = Grade("you left out the probabilities", "Each outcome is multiplied by its probability.")
_BEST = "Value iteration takes the value of the best action."


class SweptUpdate:
    """A backup, in the numbers that the question shows."""

    def __init__(self, world: World, backup: StateBackup) -> None:
        self._world, self._backup = world, backup
        successors = self._backup.successors
        if max(map(len, successors)) > MOST_OUTCOMES:
            raise InputError(f"An action here has over {MOST_OUTCOMES} outcomes: too many to add by hand.")
        self._q = self._values()
        # Not the best action if there is another to work out, or the two answers would be the same.
        self._asked = max(
            range(len(successors)),
            key=lambda at: (self._q[at] not in (0, max(self._q)), self._q[at] != 0, len(successors[at])),
        )

    def _symbol(self, action: int) -> str:
        return symbol(self._world, self._backup.state, action)

    def _name(self, state: int) -> str:
        return state_name(self._world, state) if self._world.is_graph else str(state)

    @property
    def asks(self) -> tuple[str, ...]:
        return f"Q(s,{self._symbol(self._asked)})", "the new V(s)"

    def given(self) -> Iterator[Line]:
        backup = self._backup
        yield line("settings", f"γ = {number(backup.gamma)}")
        yield line("state", f"s = {state_name(self._world, backup.state)}, V(s) = {number(backup.old)}")
        read = {term.state: term.value for terms in backup.successors for term in terms if not term.ends}
        if read:
            values = (f"V({self._name(state)}) = {number(read[state])}" for state in sorted(read))
            yield line("values", "   ".join(values))
        for action, terms in enumerate(backup.successors):
            yield line(f"a = {self._symbol(action)}", "  ".join(map(self._outcome, terms)))

    def _outcome(self, term: Successor) -> str:
        where = "ends" if term.ends else f"to {self._name(term.state)}"
        share = f"p {chance(term.probability)}, " if term.probability < 1 else ""
        return f"{where} ({share}r {number(term.reward)})"

    def _targets(self, target: Exact = exact_target) -> list[list[Fraction]]:
        """Each outcome's r + γ·V(s'), by action."""
        gamma = as_shown(self._backup.gamma)
        return [
            [target(as_shown(term.reward), gamma, as_shown(term.value)) for term in terms]
            for terms in self._backup.successors
        ]

    def _values(self, target: Exact = exact_target) -> list[Fraction]:
        return [
            sum(
                (Fraction(chance(t.probability)) * x for t, x in zip(terms, targets, strict=True)), Fraction()
            )
            for terms, targets in zip(self._backup.successors, self._targets(target), strict=True)
        ]

    def _wrong_rows(self) -> Iterator[tuple[list[Fraction], Grade]]:
        """The actions' values as each mistake would have them."""
        yield self._values(lambda reward, gamma, onward: reward + onward), mistakes.NO_DISCOUNT
        for pick in (lambda targets: targets[0]), max:
            yield [pick(targets) for targets in self._targets()], _ONE_OUTCOME
        yield [sum(targets, Fraction()) for targets in self._targets()], _UNWEIGHTED
        discounted = Grade("you discounted the reward", "γ multiplies the next state's value alone.")
        yield self._values(lambda reward, gamma, onward: gamma * (reward + onward)), discounted
        for formula, grade in mistakes.wrong_formulas("V"):
            if mistakes.errs_in_target(formula):
                yield self._values(partial(mistakes.target_of, formula)), grade

    def solution(self) -> WorkedAnswer:
        q, backup, asked, wrong = self._q, self._backup, self._asked, list(self._wrong_rows())
        first = answer_of([q[asked], backup.q[asked]], ((row[asked], grade) for row, grade in wrong))
        second = answer_of(
            [max(q), backup.new],
            [
                (sum(q, Fraction()) / len(q), Grade("that is the random policy's value", _BEST)),
                *((max(row), grade) for row, grade in wrong[:4]),
                *((value, Grade(f"that is Q(s,{self._symbol(at)})", _BEST)) for at, value in enumerate(q)),
                (sum(q, Fraction()), Grade("you added the actions' values", _BEST)),
                *((max(row), grade) for row, grade in wrong),
                (as_shown(backup.old), Grade("that is the old value", _BEST)),
            ],
        )
        return WorkedAnswer((first, second), tuple(self._worked()), self._point())

    def _worked(self) -> Iterator[Line]:
        texts = [number(float(value)) for value in self._q]
        for action, terms in enumerate(self._backup.successors):
            result = "" if len(terms) == 1 and terms[0].ends else f" = {texts[action]}"
            yield line(f"Q(s,{self._symbol(action)})", *sum_spans(terms, self._backup.gamma, "×"), result)
        new = Span(number(float(max(self._q))), "updated")
        yield line(UPDATE, "V(s) = ", Span("max Q(s,·)", "term"), f" = max({', '.join(texts)}) = ", new)

    def _point(self) -> str:
        best = max(self._q)
        terms = self._backup.successors[self._q.index(best)]
        if any(term.ends for term in terms):
            return END
        if 1 < self._q.count(best) < len(self._q):
            return TIE
        return CHANCE if len(terms) > 1 else ""
