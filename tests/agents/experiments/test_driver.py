import numpy as np
import pytest

from qtui.agents import start
from qtui.agents.algorithms import RULES
from qtui.agents.experiments.driver import learn
from qtui.agents.experiments.study import set_up_study

EPISODES = 12


def assert_runs_match_the_debugger(world, options=None, **settings):
    plan = set_up_study(world, None, options, settings | {"seed": 40}, 5, EPISODES).plans[0]
    curves, tables = learn(plan, 0, range(2, 5), 3, np.zeros(1, bool))
    assert len(curves) == 3
    for k, curve, table in zip(range(2, 5), curves, tables, strict=True):
        run, expected = start(world, options=options, seed=40 + k, decay_episodes=EPISODES, **settings), []
        for _ in range(EPISODES):
            run.advance(episodes=1)
            expected.append([run.update.experience.episode_return, run.update.experience.episode_step])
        assert curve[:, :2].tolist() == expected  # a prediction also has its error
        assert table.tobytes() == run.q.tobytes()
    assert tables[0].tobytes() != tables[1].tobytes()


@pytest.mark.parametrize("algorithm", RULES)
def test_run_k_is_the_run_with_seed_plus_k(algorithm):
    assert_runs_match_the_debugger("four-by-three", algorithm=algorithm, max_steps=30, initial_q=0.5)


def test_runs_longer_than_a_slice_match_too():
    assert_runs_match_the_debugger("windy", algorithm="sarsa", max_steps=0)


def test_noisy_rewards_and_missing_actions_match_too():
    assert_runs_match_the_debugger("maximization-bias", algorithm="double-q", epsilon=1)


def test_random_starts_match_too(tmp_path):
    (tmp_path / "starts.txt").write_text("SFFS\nFFFF\nSFFG\n")
    assert_runs_match_the_debugger(str(tmp_path / "starts.txt"), algorithm="q-learning")


def test_a_world_without_a_model_matches_too():
    assert_runs_match_the_debugger("taxi", {"fickle_passenger": True}, algorithm="sarsa", max_steps=20)
