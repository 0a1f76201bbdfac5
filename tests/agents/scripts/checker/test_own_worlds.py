"""Scripts with a corridor of their own, written in ways that are easy to misread."""

import textwrap

import pytest

from support.script_runs import checked, kinds

CORRIDOR = """
import random
from collections import defaultdict
import numpy as np
random.seed(1)
np.random.seed(1)

def moved(s, a):
    return min(5, max(0, s + (-1, 1, 0, 2)[a]))

class Corridor:
    def reset(self):
        self.s = 0
        return 0
    def step(self, a):
        self.s = moved(self.s, a)
        return self.s, -1.0 - a / 8, self.s == 5

def choose(row):
    return random.randrange(4) if random.random() < 0.3 else int(np.argmax(row))

env = Corridor()
"""


def report_of(folder, text):
    return checked(folder, CORRIDOR + textwrap.dedent(text)).report


def test_keeping_to_a_rows_only_entry_is_not_random(tmp_path):
    script = """
        class Lanes:
            def reset(self, lane):
                self.s = 10 * lane
                return self.s
            def step(self, a):
                self.s += 1
                return self.s, -1.0, self.s % 10 == 5
        env, Q = Lanes(), defaultdict(lambda: defaultdict(float))
        for episode in range(200):
            lane = episode // 50
            s, done = env.reset(lane), False
            while not done:
                a = max(Q[s], key=Q[s].get, default=lane)
                s2, r, done = env.step(a)
                Q[s][a] += 0.5 * (r + 0.9 * max(Q[s2].values(), default=0) - Q[s][a])
                s = s2
    """
    assert report_of(tmp_path, script).verdict == "clean"


@pytest.mark.parametrize(
    ("start", "due"), [("", ["bootstraps-terminal"]), ("Q[5] = 0", []), ("Q[5] = 10", [])]
)
def test_an_end_that_no_flag_tells_of(tmp_path, start, due):
    script = f"""
        Q = np.random.uniform(-0.1, 0.1, (6, 4))
        {start}
        for episode in range(40):
            s = 0
            while s != 5:
                a = choose(Q[s])
                s2 = moved(s, a)
                reward = 3 if s2 == 5 else -1
                Q[s, a] += 0.5 * (reward + 0.9 * Q[s2].max() - Q[s, a])
                s = s2
    """
    report = report_of(tmp_path, script)
    assert (kinds(report), report.learning[:3]) == (due, ("q-learning", 0.5, 0.9))


def test_n_step_updates_that_end_last_first(tmp_path):
    script = """
        Q = np.zeros((6, 4))
        for episode in range(80):
            s, done, waiting = env.reset(), False, []
            a = choose(Q[s])
            while not done:
                s2, r, done = env.step(a)
                a2 = choose(Q[s2])
                waiting.append((s, a, r))
                due = range(len(waiting))[::-1] if done else [0] * (len(waiting) == 3)
                for i in due:
                    G = sum(0.9**k * paid for k, (_, _, paid) in enumerate(waiting[i:]))
                    G += 0.9**3 * Q[s2, a2]
                    x, y, _ = waiting[i]
                    Q[x, y] += 0.25 * (G - Q[x, y])
                s, a, waiting = s2, a2, waiting[-2:]
    """
    report = report_of(tmp_path, script)
    assert (report.verdict, report.learning[:3]) == ("clean", ("n-step-sarsa", 0.25, 0.9))


def test_a_state_that_is_passed_as_row_and_column_is_not_the_action(tmp_path):
    script = """
        def take_action(walls, row, column, prizes, action):
            row, column = (row + action % 2) % 3, (column + action // 2) % 3
            return row, column, prizes[row][column]
        Q, prizes = np.zeros((3, 3, 4)), [[-1, -1, -2], [-1, -3, -1], [-1, -1, 5]]
        for episode in range(60):
            row = column = 0
            for _ in range(10):
                a = choose(Q[row, column])
                down, right, reward = take_action(None, row, column, prizes, a)
                Q[row, column, a] += 0.5 * (reward + 0.8 * max(Q[down, right]) - Q[row, column, a])
                row, column = down, right
    """
    report = report_of(tmp_path, script)
    assert (report.verdict, report.learning[:3]) == ("clean", ("q-learning", 0.5, 0.8))


def test_a_second_table_that_is_read_by_a_helper(tmp_path):
    script = """
        def best(row):
            return max(enumerate(row), key=lambda entry: entry[1])
        Q1, Q2 = np.zeros((6, 4)), np.zeros((6, 4))
        for episode in range(100):
            s, done = env.reset(), False
            while not done:
                a = choose(Q1[s] + Q2[s])
                s2, r, done = env.step(a)
                if random.random() < 0.5:
                    _, top = best(Q2[s2])
                    Q1[s, a] += 0.5 * (r + 0.9 * top - Q1[s, a])
                else:
                    _, top = best(Q1[s2])
                    Q2[s, a] += 0.5 * (r + 0.9 * top - Q2[s, a])
                s = s2
    """
    assert kinds(report_of(tmp_path, script)) == ["wrong-bootstrap"]


def test_later_runs_of_double_q_pair_the_tables_that_are_read(tmp_path):
    script = """
        def train():
            Q1, Q_sum, Q2 = (defaultdict(lambda: np.zeros(4)) for _ in range(3))
            for episode in range(60):
                s, done = env.reset(), False
                while not done:
                    Q1[s], Q_sum[s], Q2[s]
                    a = choose(Q_sum[s])
                    s2, r, done = env.step(a)
                    if random.random() < 0.5:
                        Q1[s][a] += 0.5 * (r + 0.9 * Q2[s2][Q1[s2].argmax()] - Q1[s][a])
                    else:
                        Q2[s][a] += 0.5 * (r + 0.9 * Q1[s2][Q2[s2].argmax()] - Q2[s][a])
                    Q_sum[s][a] = Q1[s][a] + Q2[s][a]
                    s = s2
        for _ in range(8):
            train()
    """
    report = report_of(tmp_path, script)
    assert [(run.verdict, *run.learning[:3]) for run in report.runs] == [("clean", "double-q", 0.5, 0.9)] * 8


def test_value_iteration_over_a_model_that_the_script_builds_and_edits(tmp_path):
    script = """
        P = {s: {} for s in range(6)}
        for s in range(6):
            for a in range(4):
                P[s][a] = [(1.0, moved(s, a), -1.0, False)] if s < 5 else [(1.0, 5, 0.0, True)]
        P[4][1] = [(*P[4][1][0][:2], 7.0, True)]
        V = np.zeros(6)
        for sweep in range(20):
            for s in range(6):
                q = np.zeros(4)
                for a in range(4):
                    chance, s2, r, _ = P[s][a][0]
                    q[a] = chance * (r + 0.9 * V[s2])
                V[s] = np.max(q)
    """
    report = report_of(tmp_path, script)
    assert (report.verdict, report.learning.rule, report.learning.gamma) == ("clean", "value-iteration", 0.9)


def test_one_line_that_steps_an_old_and_a_new_environment(tmp_path):
    script = """
        class Old(Corridor):
            def step(self, a):
                return (*super().step(a), {})
        class New(Corridor):
            def step(self, a):
                return (*super().step(a), False, {})
        for env in (Old(), New()):
            Q = np.zeros((6, 4))
            for episode in range(200):
                s = env.reset()
                while s != 5:
                    a = choose(Q[s])
                    outcome = env.step(a)
                    Q[s, a] += 0.5 * (outcome[1] + 0.9 * Q[outcome[0]].max() - Q[s, a])
                    s = outcome[0]
    """
    assert [run.verdict for run in report_of(tmp_path, script).runs] == ["clean", "clean"]


def test_no_range_is_claimed_from_the_last_of_many_rewards(tmp_path):
    script = """
        V = np.zeros(6)
        for sweep in range(9):
            for s in range(5):
                total = 0
                for s2, reward in ((5, 4.0), (s + 1, -1.0)):
                    total += 0.5 * (reward + 0.9 * V[s2])
                V[s] = total
    """
    assert report_of(tmp_path, script).last.value_range.startswith("stayed finite, from 1.5 to")
