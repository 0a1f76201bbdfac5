"""Questions and their grading, against updates worked out by hand."""

import pickle

import numpy as np
import pytest

from qtui.agents import start
from qtui.agents.quiz.asking import next_problem
from qtui.agents.quiz.question import NEARLY, UNEXPLAINED, parse_answer
from qtui.envs.errors import InputError


def on_the_cliff(algorithm, next_row=(-4, -2, -6, -8), **settings):
    """The first step goes up from the start, whose value is 2, for a reward of -1."""
    q = np.zeros((48, 4))
    q[36], q[24] = (2, 0, 0, 0), next_row
    settings = {"alpha": 0.5, "gamma": 0.9, "epsilon": 0} | settings
    return next_problem(start("cliffwalking", q=q, algorithm=algorithm, **settings))


def labels(answer, *typed):
    return [answer.grade(number).label for number in typed]


@pytest.mark.parametrize("text", ["-0.25", " -0,25 ", "−.25", "-1/4", "1 / -4", "-0,5/2", "-2.5E-1"])
def test_a_number_as_people_type_it(text):
    assert parse_answer(text) == -0.25


@pytest.mark.parametrize(
    "text", ["", "-", "1/0", "nan", "inf", "1e999", "1 2", "1,2,3", "2+2", "1" * 41, "٣"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="one number"):
        parse_answer(text)


def test_q_learning_and_its_usual_mistakes():
    target, new = on_the_cliff("q-learning").solution.answers
    assert labels(target, -2.8, -3, -4.8) == ["right", "you left out γ", "that is the TD error"]
    assert labels(new, -0.4, 0.5, 0.95, -2.8) == [
        "right",
        "you used max(0, Q(s',·))",
        "you used argmax Q(s',·)",
        "that is the target",
    ]
    assert "index" in new.grade(0.95).reason
    assert new.grade(17) == UNEXPLAINED


def test_each_rule_knows_the_others_target():
    seen = set()
    for seed in range(40):
        problem = on_the_cliff("expected-sarsa", epsilon=0.1, seed=seed)
        if "a = ↑" in problem.question.given[1].text:
            seen.add(tuple(labels(problem.solution.answers[1], -0.535, -0.4)))
    assert seen == {("right", "that is Q-learning's target")}


def test_double_q_learning_is_told_from_one_table():
    run = start("cliffwalking", algorithm="double-q", alpha=0.5, gamma=0.5)
    run.advance(steps=3000)
    named = set()
    for _ in range(60):
        before, (_, question, solution) = run.frame(), next_problem(run)
        run.advance(steps=1)
        own, other = "AB" if "new A" in question.asks[1] else "BA"
        step = run.update.experience
        for name in "AB":
            grade = solution.answers[0].grade(
                step.reward + 0.5 * before.tables[f"table {name}"][step.next_state].max()
            )
            named.add((own, name, grade.label))
        assert (own, other, f"you used max {own}(s',·)") not in named
    assert {("A", "A", "that is Q-learning's target"), ("B", "A", "you used max A(s',·)")} <= named


def test_a_time_limit_still_bootstraps():
    problem = on_the_cliff("sarsa", max_steps=1)
    assert labels(problem.solution.answers[0], -2.8, -1) == ["right", "you took the time limit for an end"]


def test_an_end_has_no_next_value():
    q = np.array([[0, 1], [0, 1], [0, 0]])
    run = start("corridor", options={"length": 3}, q=q, alpha=0.5, gamma=0.9, epsilon=0)
    run.advance(steps=1)  # which leaves the start's value at 0.95
    _, new = next_problem(run).solution.answers
    assert labels(new, 1, 1 + 0.5 * 0.9 * 0.95) == ["right", "you bootstrapped past the end"]


def test_an_answer_is_right_to_the_digits_shown():
    target, _ = on_the_cliff("q-learning", (-1.23449, -2, -6, -8)).solution.answers  # shown as -1.234
    assert labels(target, -2.1106, -2.111) == ["right", "right"]
    assert [target.grade(typed) for typed in (-2.11, -2.1, -2.113)] == [NEARLY, NEARLY, UNEXPLAINED]


def test_value_iteration_on_the_slippery_lake():
    run = start("frozenlake", algorithm="value-iteration", gamma=0.9)
    run.advance(steps=21)  # the next is state 14, in sweep 2: (0.9 × 1/3 + 1 + 0) / 3
    _, new = next_problem(run).solution.answers
    assert labels(new, 0.4333, 4 / 9, 1.3) == ["right", "you left out γ", "you left out the probabilities"]


@pytest.mark.parametrize(
    ("world", "algorithm"),
    [
        *(("cliffwalking", name) for name in ("q-learning", "sarsa", "expected-sarsa", "double-q")),
        ("maximization-bias", "double-q"),
        ("maximization-bias", "q-learning"),
        ("random-walk", "td-0"),
        ("frozenlake", "value-iteration"),
    ],
)
def test_the_numbers_shown_lead_to_what_the_run_does(world, algorithm):
    run = start(world, algorithm=algorithm, max_steps=20)
    run.advance(steps=150)
    for _ in range(30):
        step, problem = run.step, next_problem(run)
        assert (run.step, run.furthest) == (step, step)
        assert pickle.loads(pickle.dumps(problem)) == problem
        run.advance(steps=1)
        frame = run.frame()
        done = frame.sweeps.backup if frame.sweeps else frame.update.backup
        assert float(str(problem.solution.answers[1])) == pytest.approx(done.new, abs=2e-3, rel=2e-3)


def test_a_rule_of_many_steps_is_refused():
    with pytest.raises(InputError, match="A quiz needs Q-learning"):
        next_problem(start("corridor", algorithm="monte-carlo"))
