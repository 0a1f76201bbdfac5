"""Updates worked out on paper, with α 0.5 and γ 0.9 unless they say otherwise."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from qtui.agents.algorithms import RULES
from qtui.agents.run.run import Run
from qtui.agents.settings import Settings

from support.tiny_worlds import GOAL, tiny_world


def begin(world, q, **changes):
    return Run.start(world, Settings(alpha=0.5, gamma=0.9).changed(**changes), np.array(q, dtype=float))


def steer(run, *actions):
    """Each action is also the a' of the update before it."""
    for action, following in zip(actions, [*actions[1:], None], strict=True):
        run.move(action)
        if following is not None:
            run.follow_with(following)
    return run.q


def fork_in_the_road(reward):
    return tiny_world([(1, reward)] * 4, [(GOAL, 0)] * 4)


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [
        ("q-learning", -0.4),
        ("sarsa", -1.3),
        ("expected-sarsa", -0.535),
        ("q-lambda", -0.4),
        ("sarsa-lambda", -1.3),
    ],
)
def test_one_step(algorithm, expected):
    run = begin(fork_in_the_road(-1), [[2] * 4, [-4, -2, -6, -8], [0] * 4], algorithm=algorithm, epsilon=0.1)
    run.move(0)
    run.follow_with(0)
    assert run.q[0].tolist() == approx([expected, 2, 2, 2])


def own_value(run):
    """Double Q-learning shows the mean of two tables, of which one has learned."""
    return run.update.backup.new if run.settings.algorithm == "double-q" else run.q[0, 0]


@pytest.mark.parametrize("algorithm", RULES)
@pytest.mark.parametrize("max_steps", [1, 0], ids=["at the time limit too", "no limit"])
def test_the_end_has_no_bootstrap(algorithm, max_steps):
    run = begin(tiny_world([(GOAL, 1)]), [[1], [1]], algorithm=algorithm, max_steps=max_steps)
    run.advance(steps=1)
    assert own_value(run) == 1
    assert (run.update.experience.terminated, run.update.experience.truncated) == (True, False)


@pytest.mark.parametrize("algorithm", RULES)
def test_a_time_limit_still_bootstraps(algorithm):
    world = tiny_world([(1, 0)], [(GOAL, 0)])
    replays = int(algorithm == "prioritized-sweeping")  # which learns in no other way
    run = begin(world, [[0], [1], [0]], algorithm=algorithm, max_steps=1, planning_steps=replays)
    run.advance(steps=1)
    assert own_value(run) == approx(0.45)
    assert (run.update.experience.truncated, run.episodes, run.cursor.state) == (True, 1, 0)


# Three states in a row that pay 1, 2 and 4, whichever of two actions is taken.
CHAIN = tiny_world([(1, 1)] * 2, [(2, 2)] * 2, [(GOAL, 4)] * 2)
ZEROS = [[0, 0]] * 4


def test_double_q_lets_one_table_pick_and_the_other_value():
    world = tiny_world([(0, 0), (0, -8)])
    orders = set()
    for seed in range(12):
        run = begin(world, [[1, 2], [0, 0]], algorithm="double-q", seed=seed)
        run.move(1)  # one table's 2 becomes 2 + 0.5 × (-8 + 1.8 - 2) = -2.1
        tables = list(run.frame().tables.values())
        first = int(tables[1][0, 1] != 2)
        assert (tables[first][0, 1], run.q[0, 1]) == approx((-2.1, -0.05))
        run.move(0)
        tables = list(run.frame().tables.values())
        second = int(tables[1][0, 0] != 1)
        # The same table picks action 0, which the other values at 1; the other picks 1, valued at -2.1.
        assert tables[second][0, 0] == approx(0.95 if first == second else -0.445)
        orders.add((first, second))
    assert len(orders) == 4


def test_n_step_sarsa_waits_then_bootstraps_then_empties_its_window():
    run = begin(CHAIN, [[0, 0], [0, 0], [10, 20], [0, 0]], algorithm="n-step-sarsa", n_steps=2)
    assert not steer(run, 0)[:2].any()
    run.move(0)
    run.follow_with(0)
    assert run.q[:3, 0].tolist() == approx([0.5 * (1 + 1.8 + 8.1), 0, 10])
    assert steer(run, 0)[:3, 0].tolist() == approx([5.45, 0.5 * (2 + 3.6), 7])


def test_sarsa_lambda_shares_each_error_along_the_path():
    run = begin(CHAIN, ZEROS, algorithm="sarsa-lambda", trace_decay=0.5)
    # The errors are 1, 2 and 4; a trace fades by 0.45 a step.
    expected = [0.5 + 0.45 + 2 * 0.2025, 1 + 2 * 0.45, 2]
    assert steer(run, 0, 0, 0)[:3, 0].tolist() == approx(expected)
    assert steer(run, 1)[:3, 0].tolist() == approx(expected), "a new episode has no traces"


def test_a_second_visit_replaces_the_trace():
    run = begin(tiny_world([(0, 1)]), [[0], [0]], algorithm="sarsa-lambda", trace_decay=1)
    assert steer(run, 0, 0)[0, 0] == approx(0.5 + 0.5 * (1 + 0.45 - 0.5))


def test_q_lambda_cuts_its_traces_at_a_non_greedy_action():
    run = begin(CHAIN, [[0, 0], [0, 1], [0, 0], [0, 0]], algorithm="q-lambda", trace_decay=0.5)
    # The errors are 1.9, 2 and 4. The second action is not greedy, and the third is a tie.
    assert steer(run, 0, 0, 0)[:3, 0].tolist() == approx([0.95, 1 + 2 * 0.45, 2])


def test_monte_carlo_learns_first_visits_at_the_end():
    run = begin(tiny_world([(0, 1), (GOAL, 10)]), [[0, 0], [0, 0]], algorithm="monte-carlo")
    assert not steer(run, 0, 0).any()
    assert steer(run, 1)[0].tolist() == approx([0.5 * (1 + 0.9 + 8.1), 5])


def test_dyna_q_replays_what_it_remembers():
    run = begin(tiny_world([(GOAL, 8)]), [[0], [0]], algorithm="dyna-q", planning_steps=2)
    assert steer(run, 0)[0, 0] == 7  # 4, then 6, then 7
