import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.debugging.diagnosis import why_not_learning
from qtui.agents.greedy import preferred_actions
from qtui.agents.saving.run_file import open_run, save_run

from support.mdps import ROBOT, STUDENT
from support.runs import each_step, interpreted, new_run

PREDICTING = ["td-0", "td-lambda", "mc-prediction"]
SIXTHS = np.arange(1, 6) / 6


@pytest.mark.parametrize("algorithm", PREDICTING)
def test_the_defaults_learn_the_random_walk(algorithm):
    for seed in range(5):
        run = train("random-walk", algorithm=algorithm, seed=seed)
        assert run.v == pytest.approx([0, *SIXTHS, 0], abs=0.04)
        assert not preferred_actions(run.q, run.world.legal).any()
        assert why_not_learning(run.frame()) == ""


def test_the_first_episode_of_td_0_changes_only_the_state_that_it_ends_from():
    run = train(preset="walk-td", episodes=1)
    won = run.update.experience.reward
    assert run.v[1:6].tolist() == ([0.5, 0.5, 0.5, 0.5, 0.55] if won else [0.45, 0.5, 0.5, 0.5, 0.5])
    assert f"V(s) = 0.5 + 0.1 × ({won:g} - 0.5) = {0.55 if won else 0.45}" in run.explain()


@pytest.mark.parametrize("algorithm", PREDICTING)
def test_the_optimal_policy_of_the_corridor_has_its_values(algorithm):
    run = train("corridor", algorithm=algorithm, policy="optimal", alpha=0.5, episodes=100)
    assert run.step == 500
    assert run.v == pytest.approx([0.6561, 0.729, 0.81, 0.9, 1, 0])


@pytest.mark.parametrize("algorithm", PREDICTING)
@pytest.mark.parametrize(
    ("text", "gamma", "values"),
    [(STUDENT, 1, [-2.3077, -1.3077, 2.6923, 7.3846]), (ROBOT, 0.9, [17.4925, 14.7065])],
    ids=["student", "robot"],
)
def test_the_random_policy_of_an_mdp_file(algorithm, text, gamma, values, tmp_path):
    (tmp_path / "mdp.toml").write_text(text)
    run = train(tmp_path / "mdp.toml", algorithm=algorithm, gamma=gamma)
    assert sorted(run.v[run.world.acts]) == pytest.approx(sorted(values), abs=0.75)


def test_a_table_of_chances_is_followed():
    chances = np.tile([0.25, 0.75], (7, 1))
    run = train("random-walk", algorithm="td-0", policy=chances)
    assert run.frame().visits[:, 1].sum() / run.step == pytest.approx(0.75, abs=0.01)
    ruin = (1 - 3.0 ** -np.arange(1, 6)) / (1 - 3.0**-6)
    assert run.v[1:6] == pytest.approx(ruin, abs=0.02)


def test_monte_carlo_with_one_over_n_is_the_mean_of_the_returns():
    run = new_run("random-walk", algorithm="mc-prediction", alpha_decay="visits", initial_q=7)
    returns, path = {}, []
    with interpreted():
        for _, frame in each_step(run, 400):
            step = frame.update.experience
            path.append(step.state)
            while step.terminated and path:
                returns.setdefault(path.pop(), []).append(step.reward)
    assert run.v[1:6] == pytest.approx([np.mean(returns[state]) for state in range(1, 6)])


def test_a_new_policy_holds_from_its_step_through_rewinding_and_saving(tmp_path):
    run = start("random-walk", algorithm="td-lambda")
    run.advance(steps=50)
    run.change(policy="optimal", gamma=0.9)
    lefts = run.frame().visits[:, 0].sum()
    run.advance(steps=50)
    assert run.frame().visits[:, 0].sum() == lefts > 0
    save_run(run, tmp_path / "run.qtui")
    reopened = open_run(tmp_path / "run.qtui")
    reopened.go_to(10)
    reopened.go_to(100)
    assert reopened.v.tolist() == run.v.tolist()
