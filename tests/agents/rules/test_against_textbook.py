import numpy as np
import pytest

from qtui.agents.algorithms import RULES
from qtui.agents.run.learner import Learner

from support.runs import all_shown, each_step, interpreted, new_run, trained
from support.textbook import TEXTBOOK


def is_compiled(run):
    return Learner(run.checkpoint()).kind_of_loop[1]


SITUATIONS = {
    "slips and time limits": ("four-by-three", {"max_steps": 12, "epsilon": 0.5, "gamma": 0.9}),
    "falls and decays": (
        "cliffwalking",
        {"max_steps": 40, "alpha_decay": "inverse", "exploration": "boltzmann", "initial_q": -3},
    ),
    "noisy rewards and missing actions": ("maximization-bias", {"epsilon": 0.5}),
    "UCB and 1/N": ("four-by-three", {"max_steps": 12, "alpha_decay": "visits", "exploration": "ucb"}),
}


def hints_from(run, frame):
    if frame.settings.algorithm == "prioritized-sweeping":
        return run.checkpoint().table.writes[["state", "action"]].tolist()
    if frame.settings.algorithm in ("dyna-q", "dyna-q-plus"):
        return [(mark.state, mark.action) for mark in frame.explanation.marks[1:]]
    if frame.settings.algorithm == "double-q":
        table = next(line for line in frame.explanation.lines if line.label == "update").text[0]
        return "AB".index(table), frame.update.backup.bootstrap_action
    return None


@pytest.mark.parametrize("situation", SITUATIONS)
@pytest.mark.parametrize("algorithm", RULES)
def test_the_same_experience_gives_the_same_table(algorithm, situation):
    world, changes = SITUATIONS[situation]
    if algorithm == "expected-sarsa" and changes.get("exploration") == "ucb":
        changes = changes | {"exploration": "epsilon-greedy"}
    run = new_run(world, algorithm=algorithm, planning_steps=3, **changes)
    textbook = TEXTBOOK[algorithm](run.q, run.settings)
    with interpreted():
        for _, frame in each_step(run, 200):
            textbook.tell(frame.update.experience, hints_from(run, frame))
            assert np.allclose(frame.q, textbook.q, rtol=1e-9, atol=1e-9, equal_nan=True), frame.step
    assert run.episodes >= 5


@pytest.mark.parametrize("world", ["cliffwalking", "four-by-three", "maximization-bias"])
@pytest.mark.parametrize(
    ("special", "plain"),
    [
        ({"algorithm": "n-step-sarsa", "n_steps": 1}, "sarsa"),
        ({"algorithm": "sarsa-lambda", "trace_decay": 0}, "sarsa"),
        ({"algorithm": "q-lambda", "trace_decay": 0}, "q-learning"),
        ({"algorithm": "dyna-q", "planning_steps": 0}, "q-learning"),
        ({"algorithm": "dyna-q-plus", "planning_steps": 0}, "q-learning"),
        ({"algorithm": "td-lambda", "trace_decay": 0}, "td-0"),
    ],
)
def test_identities_hold_to_the_bit(special, plain, world):
    one, other = new_run(world, max_steps=60, **special), new_run(world, max_steps=60, algorithm=plain)
    with interpreted():
        one.advance(steps=500)
        other.advance(steps=500)
    assert one.q.tobytes() == other.q.tobytes()


def test_expected_sarsa_without_exploring_is_q_learning():
    one, other = (
        new_run("cliffwalking", algorithm=name, epsilon=0) for name in ("expected-sarsa", "q-learning")
    )
    with interpreted():
        for (_, frame), (_, same) in zip(each_step(one, 30), each_step(other, 30), strict=True):
            assert np.allclose(frame.q, same.q)


@pytest.mark.parametrize(
    ("world", "algorithm", "exploration"),
    [
        *(("four-by-three", algorithm, "epsilon-greedy") for algorithm in RULES),
        ("four-by-three", "expected-sarsa", "boltzmann"),
        ("frozenlake", "q-learning", "noise"),
        ("maximization-bias", "q-learning", "ucb"),
        ("maximization-bias", "double-q", "epsilon-greedy"),
    ],
)
def test_compiled_and_interpreted_agree_to_the_bit(world, algorithm, exploration):
    changes = {"algorithm": algorithm, "exploration": exploration, "max_steps": 15, "decay_episodes": 100}
    (fast,) = trained(1, world, episodes=150, **changes)
    assert is_compiled(fast)
    with interpreted():
        (slow,) = trained(1, world, episodes=150, **changes)
        assert not is_compiled(slow)
    assert all_shown(fast) == all_shown(slow)


@pytest.mark.parametrize("exploration", ["epsilon-greedy", "boltzmann", "noise", "ucb"])
@pytest.mark.parametrize(
    "algorithm", [name for name in RULES if name != "expected-sarsa" and not RULES[name].choose]
)
def test_a_table_that_overflows_goes_on_with_actions_that_exist(algorithm, exploration):
    signs = np.random.default_rng(0).choice([-1, 1], (48, 4))
    run = new_run("cliffwalking", q=1.7e308 * signs, algorithm=algorithm, epsilon=1, gamma=1, max_steps=20)
    with interpreted():
        run.advance(steps=200)
        assert not np.isfinite(run.q).all()
        run.change(exploration=exploration, epsilon=0.1)
        actions = {frame.update.experience.choice.action for _, frame in each_step(run, 60)}
    assert actions <= {0, 1, 2, 3}
