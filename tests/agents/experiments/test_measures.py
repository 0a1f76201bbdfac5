"""The error and the cumulative reward, against single runs and a separate implementation."""

import numpy as np
import pytest

from qtui.agents import start
from qtui.agents.experiments.experiment import Experiment
from qtui.agents.experiments.plan import FINE
from qtui.agents.experiments.results import MEASURED
from qtui.agents.experiments.rows import rows_of
from qtui.agents.experiments.study import compare, set_up_study
from qtui.envs.errors import InputError


def column(results, name):
    header, *rows = rows_of(results)
    return [row[header.index(name)] for row in rows]


def figure(preset, runs=None, **changes):
    study = set_up_study(preset=preset, runs=runs, changes=changes)
    (chart,) = study.charts(Experiment(study.plans).finish(), FINE)
    return {line.label: line for line in chart.lines}


def test_example_6_2_has_the_errors_of_a_separate_implementation():
    lines = figure("example-6.2", runs=4000)
    after_25_and_100 = {
        "TD(0), α 0.05": (0.110, 0.036),
        "TD(0), α 0.1": (0.057, 0.055),
        "MC prediction, α 0.01": (0.183, 0.097),
        "MC prediction, α 0.04": (0.134, 0.107),
    }
    for label, expected in after_25_and_100.items():
        assert lines[label].y[[24, 99]] == pytest.approx(expected, abs=0.003)


def test_the_error_of_a_q_table_is_that_of_its_best_actions():
    settings = {"algorithm": "q-learning", "alpha": 0.5, "gamma": 1, "seed": 3}
    run, expected = start("random-walk", **settings), []
    for _ in range(10):
        run.advance(episodes=1)
        expected.append(np.sqrt(np.mean((run.q[1:6].max(axis=1) - 1) ** 2)))  # the best policy always wins
    results = compare("random-walk", runs=1, episodes=10, measure="error", decay_episodes=5000, **settings)
    assert column(results, "mean_error") == pytest.approx(expected)


def test_a_planners_error_is_by_sweep():
    results = compare("corridor", algorithm="value-iteration", runs=2, episodes=5)
    best = np.array([0.6561, 0.729, 0.81, 0.9, 1])  # each sweep makes one more right, from the end
    expected = [np.sqrt((best[:-sweeps] ** 2).sum() / 5) for sweeps in range(1, 6)]
    assert column(results, "mean_error") == pytest.approx(expected)


def test_the_cumulative_reward_is_that_of_the_same_run_in_the_debugger():
    settings = {"algorithm": "dyna-q", "options": {"change_at": 700}, "seed": 2}
    results = compare("blocking-maze", runs=1, **settings)
    rewards = results.summaries[0].curves[1].mean[:, MEASURED]
    run = start("blocking-maze", **settings)
    for step in (699, 700, 701, 2100):
        run.go_to(step)
        assert rewards[step - 1] == run.frame().recent["episode_return"].sum()
    assert column(results, "cumulative_reward")[-1] == rewards[-1] > 0


def rate(line, first, last):
    return np.ptp(np.interp([first, last], line.x, line.y)) / (last - first)


def test_figure_8_4_stalls_at_the_change_and_dyna_q_plus_recovers_sooner():
    plus, plain = figure("figure-8.4", runs=30).values()
    for line in (plus, plain):
        assert rate(line, 1020, 1100) < rate(line, 900, 1000) / 3
    assert rate(plus, 1500, 2500) > rate(plain, 1500, 2500)


def test_figure_8_5_has_only_dyna_q_plus_take_the_shortcut():
    plus, plain = figure("figure-8.5", runs=30).values()
    assert rate(plain, 5000, 6000) < 1 / 16 < rate(plus, 5000, 6000) < 1 / 10  # the two routes' lengths


@pytest.mark.parametrize(
    ("world", "asked", "message"),
    [
        ("corridor", {"measure": "eror"}, "error"),
        ("corridor", {"measure": "error", "steps": 5}, "episodes rather than steps"),
        ("corridor", {"episodes": 5, "steps": 5}, "not both"),
        ("mountaincar", {"algorithm": "sarsa,value-iteration"}, "needs a transition table"),
        ("corridor", {"measure": "return", "algorithm": "value-iteration"}, "earns no rewards"),
        ("taxi", {"measure": "error", "options": {"fickle_passenger": True}}, "no exact values"),
    ],
)
def test_what_cannot_be_measured_is_refused(world, asked, message):
    with pytest.raises(InputError, match=message):
        compare(world, **asked)
