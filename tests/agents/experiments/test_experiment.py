import math
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from qtui.agents import train
from qtui.agents.exact.policies import policy_value
from qtui.agents.experiments.experiment import Experiment
from qtui.agents.experiments.plan import COARSE
from qtui.agents.experiments.results import EARLY, FINAL, INFINITE, LENGTH, LOOPS, VALUE
from qtui.agents.experiments.study import compare, set_up_study
from qtui.envs.errors import InputError


def numbers(results):
    moments = [results.gaps]
    for summary in results.summaries.values():
        moments += [summary.scores, *summary.curves.values()]
    return [array.tobytes() for each in moments for array in each], results.worst()


def test_results_do_not_depend_on_the_number_of_jobs():
    first, *others = (
        numbers(compare("cliffwalking", alpha=[0.1, 0.5, 0.9], runs=203, episodes=120, jobs=jobs))
        for jobs in (1, 2, 5)
    )
    assert others == [first, first]


def test_every_score_agrees_with_separate_runs():
    settings = {"algorithm": "sarsa", "alpha": 0.5, "gamma": 1, "max_steps": 100}
    results = compare("cliffwalking", runs=70, episodes=100, seed=5, **settings)
    runs = [train("cliffwalking", episodes=100, seed=5 + k, **settings) for k in range(70)]
    curves = [run.frame().curve for run in runs]
    sums = np.array([np.c_[curve.returns, curve.steps] for curve in curves])
    values = np.array([policy_value(run.world, run.q, 1.0) for run in runs])
    assert 0 < np.isinf(values).sum() < 70
    final = sums[:, 80:, 0].mean(axis=1)
    for score, samples in {
        EARLY: sums[:, :20, 0].mean(axis=1),
        FINAL: final,
        LENGTH: sums[:, :, 1].mean(axis=1),
        VALUE: values[np.isfinite(values)],
        LOOPS: np.isinf(values) * 1.0,
        INFINITE: np.isinf(values) * 1.0,
    }.items():
        low, high = stats.ttest_1samp(samples, 0).confidence_interval()
        found = results.score(0, score)
        assert (found.mean - found.margin(), found.mean + found.margin()) == pytest.approx((low, high))
    summary = results.summaries[0]
    assert summary.curves[1].mean == pytest.approx(sums.mean(axis=0))
    assert (summary.worst.k, summary.best.k) == (final.argmin(), final.argmax())


def test_a_thinned_curve_averages_its_episodes_and_has_their_narrower_band():
    results = compare("cliffwalking", algorithm="q-learning", runs=50, episodes=403)
    whole, thin = (results.summaries[0].curves[stride] for stride in (1, results.plan.stride(COARSE)))
    assert len(thin.mean) == 81
    assert thin.mean[1] == pytest.approx(whole.mean[5:10].mean(axis=0))
    assert thin.mean[-1] == pytest.approx(whole.mean[400:].mean(axis=0))
    assert thin.margin()[40:, 0].mean() == pytest.approx(
        whole.margin()[200:, 0].mean() / math.sqrt(5), rel=0.15
    )


def peak_bytes(runs, episodes):
    plans = set_up_study("four-by-three", None, None, {"algorithm": "q-learning"}, runs, episodes).plans
    tracemalloc.start()
    try:
        assert Experiment(plans, 1).finish()[0].runs == runs
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_memory_does_not_grow_with_runs():
    peak_bytes(1, 1)
    assert peak_bytes(160_000, 5) < 1.5 * peak_bytes(32_000, 5)


def test_long_runs_take_little_memory():
    peak_bytes(1, 1)
    assert peak_bytes(8, 200_000) < 10e6


def test_stopping_ends_an_endless_run_and_keeps_the_finished_ones():
    # With α 0 and ε 0, this table walks up into the wall for ever; at ε 1 it stumbles on the goal.
    study = set_up_study(
        "four-by-three", None, {"slip": 0}, {"alpha": 0, "epsilon": "1,0", "max_steps": 0}, 8, 3
    )
    q = np.zeros(study.plans[0].world.shape)
    q[:, 3] = 1
    plan = replace(study.plans[0], q=q)
    experiment = Experiment([plan], 2).start()
    try:
        deadline = time.monotonic() + 120
        while not experiment.progress[0] and time.monotonic() < deadline:
            assert not experiment.wait(0.01)
        assert not experiment.wait(0.05)
    finally:
        experiment.stop()
    assert experiment.wait(60)
    summaries = experiment.results[0].summaries
    assert list(summaries) == [0]
    assert 1 <= summaries[0].runs < 8


def test_an_environment_that_fails_raises_its_error():
    import gymnasium

    class Broken(gymnasium.Env):
        observation_space = action_space = gymnasium.spaces.Discrete(2)
        steps = 0

        def reset(self, *, seed=None, options=None):
            return 0, {}

        def step(self, action):
            Broken.steps += 1
            return 1, math.nan if Broken.steps > 5000 else 1.0, True, False, {}

    with pytest.raises(InputError, match="rewards must be finite"):
        compare(Broken(), runs=100, episodes=100)
