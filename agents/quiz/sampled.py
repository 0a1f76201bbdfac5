"""The question about a one-step rule's update."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from qtui.agents.algorithms import RULES
from qtui.agents.explain.explanation import TARGET, UPDATE
from qtui.agents.explain.lines import Line, Span, UpdateContext, line
from qtui.agents.loop.exploration import EXPLORATIONS
from qtui.agents.loop.records import NO_RECORDS
from qtui.agents.loop.step_sizes import of_state
from qtui.agents.notation import number, operand, state_name, symbol
from qtui.agents.planning.explanation import chance
from qtui.agents.quiz import mistakes
from qtui.agents.quiz.mistakes import answer_of, as_shown, exact_move, exact_target
from qtui.agents.quiz.question import Grade, WorkedAnswer
from qtui.agents.rules import double_q
from qtui.agents.run.learner import hyperparameters_of
from qtui.agents.scripts.checker.updates import hypotheses
from qtui.agents.timeline.frame import Frame
from qtui.envs.world import Floats

ALGORITHMS = "q-learning", "sarsa", "expected-sarsa", "double-q", "td-0"

END = "At an episode's end there is no next value, so the target is the reward alone."
TIME_LIMIT = "A time limit is not an end: the next state still has a value, so the update bootstraps."
EXPLORING = "The next action is not the best one, which is where Sarsa and Q-learning part."
TIE = "The next state's best actions are tied, and whichever is taken their value is the same."

_TD_ERROR = Grade("that is the TD error", "The TD error is the target minus the old value.")
_NEW_VALUE = Grade("that is the new value", "The target is what the value moves towards.")
_TARGET = Grade("that is the target", "The value moves only a share α of the way to its target.")
_OLD_VALUE = Grade("that is the old value", "The value moves a share α of the way to its target.")


class SampledUpdate:
    """The update between two frames, in the numbers that the question shows."""

    def __init__(self, before: Frame, after: Frame) -> None:
        assert after.update
        self._world, self._settings = before.world, before.settings
        self._experience, self._backup = step, _ = after.update
        hyper = hyperparameters_of(self._world, self._settings)
        context = UpdateContext(
            self._world, self._settings, hyper, *after.update, after.q, after.visits, (), NO_RECORDS, 0
        )
        self._algorithm = self._settings.algorithm
        self._of_states, self._double = self._algorithm == "td-0", self._algorithm == "double-q"
        self._names, tables = "V" if self._of_states else "Q", [before.q, before.q]
        if self._double:
            with np.errstate(over="ignore"):
                own = double_q.learning_table(context)
            self._names = double_q.NAMES[own] + double_q.NAMES[1 - own]
            tables = [before.tables[f"table {name}"] for name in self._names]
        self._rows = [self._row(table, state) for table in tables for state in (step.state, step.next_state)]
        # An ending state's values are 0, so what tempts one to bootstrap is the next episode's first state.
        self._restart = after.cursor.state
        self._restart_row = self._row(tables[-1], self._restart)
        self._action = 0 if self._of_states else step.choice.action
        alpha = of_state(context.alphas, step.state) if self._of_states else context.alphas[self._backup[:2]]
        self._alpha, self._gamma = Fraction(chance(alpha)), as_shown(self._settings.gamma)
        self._reward, self._old = as_shown(step.reward), self._rows[0][self._action]
        self._next_action = self._choose_next(context)
        self._chances: list[Fraction] = []
        if self._algorithm == "expected-sarsa" and not step.terminated:
            exploration, row = EXPLORATIONS[self._settings.exploration], before.q[step.next_state]
            shares = (exploration.chance(row, action, step.level) for action in range(len(self._rows[1])))
            self._chances = [Fraction(chance(share)) for share in shares]
        taken = symbol(self._world, step.state, step.choice.action)
        self._cell = "V(s)" if self._of_states else f"{self._names[0]}(s,{taken})"

    def _row(self, table: Floats, state: int) -> list[Fraction]:
        count = 1 if self._of_states else len(self._world.actions_in(state))
        values = table[state, :count] if count else np.zeros(1)
        return [Fraction(0) if np.isnan(value) else as_shown(value) for value in values]

    def _choose_next(self, context: UpdateContext) -> int:
        if self._of_states or self._experience.terminated:
            return 0
        if self._double:
            return self._backup.bootstrap_action
        if self._algorithm == "sarsa":
            return self._experience.next_choice.action
        with np.errstate(over="ignore"):  # random bits wrap round
            return context.next_action_if_chosen_first()

    @property
    def asks(self) -> tuple[str, ...]:
        return "the target", f"the new {self._cell}"

    def given(self) -> Iterator[Line]:
        world, step, (row, next_row, _, other_next_row) = self._world, self._experience, self._rows
        learns = f"; table {self._names[0]} learns on this step" if self._double else ""
        yield line("settings", f"α = {chance(float(self._alpha))}, γ = {_text(self._gamma)}{learns}")
        taken = symbol(world, step.state, step.choice.action)
        move = f"s = {state_name(world, step.state)}, a = {taken}, r = {_text(self._reward)}"
        yield line("step", f"{move}, s' = {state_name(world, step.next_state)}")
        if step.terminated or step.truncated:
            yield line(
                "", "s' ends the episode" if step.terminated else "the time limit cuts the episode here"
            )
        yield self._row_line(self._names[0], "s", row)
        if self._of_states or world.actions_in(step.next_state):
            yield self._row_line(self._names[0], "s'", next_row)
            if self._double:
                yield self._row_line(self._names[1], "s'", other_next_row)
        if self._chances:
            shares = (f"{self._next_symbol(at)} {chance(float(p))}" for at, p in enumerate(self._chances))
            yield line("π(·|s')", "   ".join(shares))
        if step.terminated:
            yield line("next", f"a new episode starts in s0 = {state_name(world, self._restart)}")
            yield self._row_line(self._names[-1], "s0", self._restart_row)
        if self._of_states or step.terminated:
            return
        if not self._double:
            verb = "is" if self._algorithm == "sarsa" and not step.truncated else "would be"
            yield line("next", f"the next action {verb} a' = {self._next_symbol(self._next_action)}")
        elif next_row.count(max(next_row)) > 1:
            yield line("tie", f"of {self._names[0]}'s best, it picks {self._next_symbol(self._next_action)}")

    def _next_symbol(self, action: int) -> str:
        return symbol(self._world, self._experience.next_state, action)

    def _row_line(self, table: str, which: str, values: Sequence[Fraction]) -> Line:
        if self._of_states:
            return line(f"V({which})", _text(values[0]))
        state = {"s": self._experience.state, "s'": self._experience.next_state, "s0": self._restart}[which]
        entries = (f"{symbol(self._world, state, at)} {_text(value)}" for at, value in enumerate(values))
        return line(f"{table}({which},·)", "   ".join(entries))

    def _bootstraps(self) -> dict[str, Fraction]:
        """What each rule would bootstrap from, if the episode went on."""
        _, row, _, other_row = self._rows
        values = {"q-learning": max(row), "sarsa": row[self._next_action]}
        if self._chances:
            values["expected-sarsa"] = sum(map(Fraction.__mul__, self._chances, row), Fraction(0))
        if self._double:
            return {"double-q": other_row[self._next_action], "q-learning": max(row)}
        return {"td-0": row[0]} if self._of_states else values

    def _other_rules(self) -> Iterator[tuple[Fraction, Grade]]:
        """What another rule would bootstrap from, or this one on another kind of step."""
        step, bootstraps = self._experience, self._bootstraps()
        if step.terminated:
            onward = *bootstraps.values(), max(self._restart_row)
            yield from ((value, mistakes.PAST_THE_END) for value in onward)
            return
        if step.truncated:
            yield Fraction(0), mistakes.CUT_SHORT
        own = f"{RULES[self._algorithm].title} bootstraps from {self._term()}."
        for name, value in bootstraps.items():
            yield value, Grade(f"that is {RULES[name].title}'s target", own)
        if self._of_states:
            yield self._old, Grade("you used V(s)", own)

    def _wrong_sources(self) -> Iterator[tuple[Fraction, Grade]]:
        if self._of_states or self._experience.terminated:
            return
        rows = mistakes.rows_of(self._rows, self._action, self._next_action)
        sources = hypotheses.WRONG_DOUBLES if self._double else hypotheses.WRONG_SOURCES
        # The catalogue calls the table that learns A.
        letters = str.maketrans(double_q.NAMES, self._names) if self._double else {}
        for value, grade in mistakes.wrong_bootstraps(rows, sources):
            yield value, grade._replace(label=grade.label.translate(letters))

    def _term(self) -> str:
        if bootstrap := RULES[self._algorithm].bootstrap:
            return bootstrap.term
        return f"{self._names[1]}(s',{self._next_symbol(self._next_action)})" if self._double else "V(s')"

    def solution(self) -> WorkedAnswer:
        alpha, gamma, old, reward = self._alpha, self._gamma, self._old, self._reward
        onward = Fraction(0) if self._experience.terminated else self._bootstraps()[self._algorithm]
        target = exact_target(reward, gamma, onward)
        new = exact_move(old, target, alpha)
        formulas = list(mistakes.wrong_formulas(self._names[0]))
        likely = [(exact_target(reward, gamma, value), grade) for value, grade in self._other_rules()]
        likely.append((reward + onward, mistakes.NO_DISCOUNT))
        targets = [(exact_target(reward, gamma, value), grade) for value, grade in self._wrong_sources()]
        unlikely = [
            (mistakes.target_of(formula, reward, gamma, onward), grade)
            for formula, grade in formulas
            if mistakes.errs_in_target(formula)
        ]
        right_targets = [target, exact_target(reward, gamma, as_shown(float(onward)))]
        right_targets += [as_shown(float(each)) for each in right_targets]

        def moved(wrong: list[tuple[Fraction, Grade]]) -> list[tuple[Fraction, Grade]]:
            return [(exact_move(old, value, alpha), grade) for value, grade in wrong]

        first = answer_of(
            [*right_targets, self._backup.target],
            [*likely, (target - old, _TD_ERROR), (new, _NEW_VALUE), *targets, *unlikely],
        )
        second = answer_of(
            [*(exact_move(old, each, alpha) for each in right_targets), self._backup.new],
            [
                *moved(likely),
                (target, _TARGET),
                (old, _OLD_VALUE),
                *((formula.new(old, reward, onward, alpha, gamma), grade) for formula, grade in formulas[:1]),
                *moved(targets),
                *((formula.new(old, reward, onward, alpha, gamma), grade) for formula, grade in formulas),
            ],
        )
        return WorkedAnswer((first, second), tuple(self._worked(onward, target, new)), self._point())

    def _worked(self, onward: Fraction, target: Fraction, new: Fraction) -> Iterator[Line]:
        if self._chances:
            pairs = zip(self._chances, self._rows[1], strict=True)
            terms = " + ".join(f"{chance(float(p))}×{operand(float(value))}" for p, value in pairs)
            yield line("average", f"{terms} = {_text(onward)}")
        if self._experience.terminated:
            yield line(TARGET, f"r = {_text(target)}")
        else:
            numbers = f" = {_text(self._reward)} + {_text(self._gamma)} × "
            source = Span(operand(float(onward)), "source")
            yield line(TARGET, "r + γ·", Span(self._term(), "term"), numbers, source, f" = {_text(target)}")
        change = f"{chance(float(self._alpha))} × ({_text(target)} - {operand(float(self._old))})"
        yield line(UPDATE, f"{self._cell} = {_text(self._old)} + {change} = ", Span(_text(new), "updated"))

    def _point(self) -> str:
        step, row = self._experience, self._rows[1]
        if step.terminated:
            return END
        if step.truncated:
            return TIME_LIMIT
        if row[self._next_action] < max(row):
            return EXPLORING
        return TIE if row.count(max(row)) > 1 and any(row) and not self._double else ""


def _text(value: Fraction) -> str:
    return number(float(value))
