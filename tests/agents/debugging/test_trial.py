import gymnasium
import numpy as np
import pytest

from qtui.agents import start
from qtui.agents.debugging.trial import try_greedy
from qtui.agents.exact.solver import solve

from support.runs import all_shown, new_run


def trial(world, q, attempt=0, **changes):
    run = new_run(world, **changes)
    return try_greedy(run.world, np.broadcast_to(np.array(q, float), run.world.shape), run.settings, attempt)


def best(world, gamma):
    return solve(new_run(world).world, gamma).q


def test_the_best_path_along_the_cliff():
    result = trial("cliffwalking", best("cliffwalking", 1))
    assert [step.state for step in result.path] == [36, *range(24, 36)]
    assert result.summary == "reached the goal in 13 steps, return -13. Best possible: 13 steps; return -13."


@pytest.mark.parametrize("max_steps", [0, 500])
def test_a_loop_is_reported_as_one(max_steps):
    result = trial("corridor", [1, 0], max_steps=max_steps)
    assert result.result == "the greedy policy loops, and never ends an episode."
    assert len(result.path) < 10


def test_a_time_limit_is_not_a_loop():
    assert trial("corridor", [0, 1], max_steps=3).result == "hit the time limit after 3 steps, return 0."


def test_the_exact_success_rate_is_what_many_attempts_show():
    q = best("frozenlake", 0.99)
    results = [trial("frozenlake", q, attempt) for attempt in range(200)]
    assert "success rate 74.0%" in results[0].summary
    assert np.mean([result.path[-1].reward for result in results]) == pytest.approx(0.74, abs=0.1)


def test_ties_are_split_evenly():
    results = [trial("corridor", [0, 0], attempt, max_steps=5) for attempt in range(100)]
    assert results[0].success_rate == pytest.approx(1 / 32)
    assert np.mean([result.path[0].action for result in results]) == pytest.approx(0.5, abs=0.17)


def test_a_live_world_is_sampled_and_the_run_is_not_disturbed():
    run, undisturbed = new_run("mountaincar"), new_run("mountaincar")
    run.advance(steps=25)
    result = try_greedy(run.world, np.tile([0.0, 1.0, 0.0], (run.world.shape[0], 1)), run.settings)
    assert (result.mean_return, result.sampled) == (-200, 100), "a car that coasts never arrives"
    run.go_to(60)
    undisturbed.go_to(60)
    assert all_shown(run) == all_shown(undisturbed)


def test_a_sampled_mean_has_its_interval():
    run = start(gymnasium.make("Blackjack-v1"))  # an environment object has no table
    result = try_greedy(run.world, np.tile([1.0, 0.0], (704, 1)), run.settings)
    # Whoever always sticks wins or loses 1, but for draws in about one hand of twenty.
    assert result.margin == pytest.approx(1.96 * (0.95 - 0.18**2) ** 0.5 / 1000**0.5, rel=0.05)
    assert f"± {result.margin:.3f} (a 95% interval)" in result.summary


def test_the_best_possible_stands_beside_a_score():
    assert (
        trial("frozenlake", [0, 0, 0, 1]).benchmark
        == "Best possible: success rate 74.4%, mean return 0.7442."
    )
    assert "mean return 7.93." in trial("taxi", [1, 0, 0, 0, 0, 0]).benchmark


def test_a_small_chance_does_not_read_as_none():
    result = trial("randomlake", [0, 0, 0, 1], options={"size": 12})
    assert "success rate 0.0%" in result.result
    assert "Best possible: success rate 0.05%" in result.summary


def test_a_test_says_how_often_the_time_limit_ends_it():
    # In five random steps, only one walk in 32 gets to the treasure.
    assert "The time limit cuts short 96.9% of them." in trial("corridor", [0, 0], max_steps=5).summary
