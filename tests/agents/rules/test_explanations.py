import ast
import operator
import re
from itertools import pairwise

import numpy as np
import pytest

from qtui.agents.algorithms import RULES
from qtui.agents.loop.records import Reason

from support.runs import each_step, interpreted, new_run

_SIGNS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


@pytest.fixture(autouse=True)
def _no_compiling():
    with interpreted():
        yield


def work_out(node):
    match node:
        case ast.BinOp(left, sign, right):
            return _SIGNS[type(sign)](work_out(left), work_out(right))
        case _:
            return ast.literal_eval(node)


def sides(line):
    """The value of each side of an equation that has only numbers."""
    plain = [side for side in line.text.split(" = ") if re.fullmatch(r"[-+×/()\d.e ]+", side)]
    return [work_out(ast.parse(side.replace("×", "*"), mode="eval").body) for side in plain]


def near(value):
    return pytest.approx(value, rel=1e-3, abs=6e-3)  # the numbers on show are rounded


@pytest.mark.parametrize("world", ["cliffwalking", "four-by-three", "maximization-bias"])
@pytest.mark.parametrize("algorithm", RULES)
def test_the_numbers_add_up_to_the_new_value(algorithm, world):
    replays = int(algorithm == "prioritized-sweeping")  # which learns in no other way
    run = new_run(world, algorithm=algorithm, epsilon=0.3, max_steps=15, planning_steps=replays, n_steps=3)
    if algorithm == "td-lambda":
        run.change(alpha=0.05)  # traces that accumulate need a small one
    checked = 0
    for before, frame in each_step(run, 150):
        lines, backup = {line.label: line for line in frame.explanation.lines}, frame.update.backup
        if lines["update"].text == "none yet":
            assert np.array_equal(before, frame.q, equal_nan=True)
            continue
        for label in {"target", "update", "mean"} & set(lines):
            assert all(one == near(other) for one, other in pairwise(sides(lines[label]))), lines[label].text
        for average in sides(lines["average"]) if "average" in lines else ():
            assert average == near(backup.bootstrap)
        old, alpha, target = re.search(r"= (\S+) \+ (\S+) × \((\S+) ", lines["update"].text).groups()
        if replays and (backup.state < 0 or not lines["update"].text.startswith("Q(s,")):
            continue  # another value was at the head of the queue
        assert float(target) == near(sides(lines["target"])[-1])
        if not lines["update"].note:  # which says why the step is larger than α
            assert float(alpha) == near(frame.update.experience.alpha)
        cell = backup.state, backup.action
        if algorithm != "double-q":
            assert float(old) == near(before[cell])
        # The end of an episode may write one cell of an n-step window twice.
        if algorithm != "n-step-sarsa" or [mark[:2] for mark in frame.explanation.marks].count(cell) == 1:
            assert sides(lines.get("mean", lines["update"]))[0] == near(frame.q[cell])
            checked += 1
    assert checked >= 8


@pytest.mark.parametrize("world", ["cliffwalking", "frozenlake", "maximization-bias"])
@pytest.mark.parametrize("algorithm", RULES)
def test_the_arithmetic_fits_an_80_column_terminal(algorithm, world):
    for _, frame in each_step(new_run(world, algorithm=algorithm, max_steps=40, n_steps=10), 120):
        assert max(9 + len(line.text) for line in frame.explanation.lines) <= 76


def test_one_update_in_full():
    q = np.zeros((48, 4))
    q[36], q[24] = [2, -9, -9, -9], [-4, -2, -6, -8]
    run = new_run("cliffwalking", q=q, alpha=0.5, gamma=0.9, epsilon=0, algorithm="sarsa")
    run.move(0)
    run.follow_with(0)
    assert run.explain().splitlines() == [
        "observe  s = 36 (3,0)",
        "choose   a = ↑ by hand",
        "act      s' = 24 (2,0), r = -1",
        "choose'  a' = ↑ by hand",
        "target   r + γ·Q(s',a') = -1 + 0.9 × -4 = -4.6  Q-learning: -2.8",
        "update   Q(s,↑) = 2 + 0.5 × (-4.6 - 2) = -1.3",
    ]


def test_q_learning_shows_the_target_that_sarsa_would_have_had():
    q = np.random.default_rng(1).normal(size=(48, 4))
    differed = 0
    for seed in range(20):
        runs = [new_run("cliffwalking", q=q, epsilon=0.8, seed=seed, algorithm=name) for name in RULES][:2]
        for run in runs:
            run.advance(steps=1)
        ours, sarsas = (run.update.backup.target for run in runs)
        shown = runs[0].frame().explanation.lines[3].note.split(": ")[1]
        assert (ours if shown == "same" else float(shown)) == near(sarsas)
        differed += shown != "same"
    assert differed


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "dyna-q"])
def test_a_choice_says_when_luck_or_a_tie_decided(algorithm):
    seen = set()
    for before, frame in each_step(new_run("cliffwalking", algorithm=algorithm, epsilon=0.5), 300):
        step, note = frame.update.experience, frame.explanation.lines[1].note
        best = before[step.state] == before[step.state].max()
        lucky = step.choice.reason == Reason.EXPLORED and best[step.choice.action]
        assert note.startswith("by luck") == lucky
        if algorithm != "sarsa" and step.choice.reason == Reason.GREEDY:
            assert note == (f"a tie of {best.sum()}" if best.sum() > 1 else "")
        seen.add(note)
    assert {"by luck the best action", "by luck one of the best", "a tie of 2"} <= seen


def test_the_noise_on_show_explains_the_choice():
    q = np.random.default_rng(2).normal(size=(48, 4))
    for before, frame in each_step(new_run("cliffwalking", q=q, exploration="noise", max_steps=9), 60):
        step = frame.update.experience
        draws = [float(word[1:]) for word in frame.explanation.lines[1].note.split()[1:]]
        noisy = before[step.state] + draws
        assert noisy[step.choice.action] >= noisy.max() - 0.1  # two digits are shown


def test_slips_ends_and_time_limits_are_told():
    told = set()
    for _, frame in each_step(new_run("frozenlake", max_steps=6), 200):
        step, text = frame.update.experience, str(frame.explanation)
        assert ("no bootstrap" in text) == step.terminated
        assert ("time limit" in text) == step.truncated
        move = {-1: "←", 4: "↓", 1: "→", -4: "↑"}.get(step.next_state - step.state)
        if move:
            assert (f"slipped {move}" in text) == (move != "←↓→↑"[step.choice.action])
        told |= {words for words in ("slipped", "fell in", "time limit") if words in text}
    assert len(told) == 3
