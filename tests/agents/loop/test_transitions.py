"""The loop's steps, against Gymnasium's own."""

from collections import Counter

import gymnasium
import numpy as np
import pytest
from scipy import stats

from qtui.agents.loop.episode_stats import BUCKETS, RECENT
from qtui.agents.run.run import Run
from qtui.agents.settings import LARGEST, Settings

from support.runs import each_step, interpreted, new_run
from support.tiny_worlds import GOAL, tiny_world


@pytest.fixture(autouse=True)
def _no_compiling():
    with interpreted():
        yield


def records_of(run, steps):
    return np.concatenate([part.copy() for part in run.slices(steps, LARGEST, (0, 0), lambda: None)])


def stepped(env, state, action):
    env.s = state
    following, reward, terminated, *_ = env.step(action)
    return int(following), float(reward), bool(terminated)


@pytest.mark.parametrize(
    ("name", "options"),
    [("CliffWalking-v1", {}), ("Taxi-v4", {}), ("FrozenLake8x8-v1", {"is_slippery": False})],
)
def test_certain_steps_are_the_same(name, options):
    env = gymnasium.make(name, **options).unwrapped
    env.reset(seed=0)
    for record in records_of(new_run(name, options=options, epsilon=1), 3000):
        ours = record[["next_state", "reward", "terminated"]].item()
        assert ours == stepped(env, int(record["state"]), int(record["action"]))
        assert not record["first"] or env.initial_state_distrib[record["state"]] > 0


@pytest.mark.parametrize(
    ("name", "options"),
    [("FrozenLake-v1", {}), ("FrozenLake-v1", {"success_rate": 0.8}), ("CliffWalkingSlippery-v1", {})],
)
def test_slips_are_as_frequent(name, options):
    env = gymnasium.make(name, **options).unwrapped
    env.reset(seed=0)
    records = records_of(new_run(name, options=options, epsilon=1, max_steps=5), 6000)
    ours = Counter(records[["state", "action", "next_state", "reward", "terminated"]].tolist())
    theirs = Counter((*pair, *stepped(env, *pair)) for pair in records[["state", "action"]].tolist())
    assert all(any(key[2:] == outcome[1:] for outcome in env.P[key[0]][key[1]]) for key in ours)
    common = [key for key in ours | theirs if ours[key] + theirs[key] >= 20]
    table = [[counts[key] for key in common] for counts in (ours, theirs)]
    assert stats.chi2_contingency(table).pvalue > 0.001


@pytest.mark.parametrize("name", ["FrozenLake-v1", "FrozenLake8x8-v1", "Taxi-v4"])
def test_the_time_limit_is_gymnasiums(name):
    limit = gymnasium.spec(name).max_episode_steps
    stuck = np.zeros(new_run(name).world.shape)
    stuck[:, 3] = 1  # up along the lake's top row; left in the taxi
    run = new_run(name, q=stuck, alpha=0, epsilon=0)
    run.advance(episodes=2)
    assert (run.step, run.update.experience.truncated) == (2 * limit, True)


def test_several_starts_are_drawn_by_their_chances():
    world = tiny_world(*[[(GOAL, 0)]] * 4, start=(0, 2, 2, 3))
    counts = np.bincount(records_of(Run.start(world, Settings()), 3000)["state"])
    assert counts[1] == 0
    assert stats.chisquare(counts[[0, 2, 3]], [750, 1500, 750]).pvalue > 0.001


def test_noisy_rewards_are_normal():
    records = records_of(new_run("maximization-bias", epsilon=1), 6000)
    assert stats.kstest(records["reward"][records["state"] == 1], stats.norm(-0.1, 1).cdf).pvalue > 0.001
    assert set(records["action"][records["state"] == 0]) == {0, 1}


def test_sarsa_takes_the_action_it_bootstrapped_from_even_across_switches():
    run, promised, kept = new_run("cliffwalking", algorithm="sarsa", epsilon=0.7, max_steps=25), None, 0
    switches = [{"algorithm": "q-learning"}, {"algorithm": "sarsa"}, {"exploration": "boltzmann"}]
    switches += [{"algorithm": "sarsa-lambda"}, {"exploration": "epsilon-greedy"}]
    for index, (_, frame) in enumerate(each_step(run, 200)):
        step = frame.update.experience
        if promised is not None:
            assert step.choice.action == promised
            kept += 1
        on_policy = frame.settings.algorithm != "q-learning" and not frame.between_episodes
        promised = frame.update.backup.bootstrap_action if on_policy else None
        run.change(**switches[index % len(switches)])
    assert kept > 100


def test_q_learning_chooses_after_its_update():
    world = tiny_world([(0, -1), (0, -1)])
    run = Run.start(world, Settings(alpha=1, gamma=0, epsilon=0), np.array([[0, -0.5], [0, 0]]))
    assert [frame.update.experience.choice.action for _, frame in each_step(run, 2)] == [0, 1]


def test_the_curve_keeps_exact_means_in_fixed_memory():
    run = new_run("maximization-bias", epsilon=1)
    records = records_of(run, 3000)
    returns = records["episode_return"][records["terminated"]]
    frame = run.frame()
    assert len(returns) == frame.curve.episodes > 2 * BUCKETS >= 2 * len(frame.curve.returns)
    starts = range(0, len(returns), frame.curve.width)
    assert np.allclose(frame.curve.returns, [returns[at : at + frame.curve.width].mean() for at in starts])
    assert frame.recent["episode_return"].tolist() == returns[::-1][:RECENT].tolist()
    assert frame.visits.sum() == 3000
