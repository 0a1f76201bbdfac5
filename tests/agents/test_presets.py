"""What each preset's text says, over many seeds."""

import re

import numpy as np
import pytest

from qtui.agents.debugging.trial import try_greedy
from qtui.agents.exact.policies import assess
from qtui.agents.exact.solver import solve
from qtui.agents.presets import PRESETS

from support.runs import each_step, new_run, trained

SEEDS = 30


def runs(preset, seeds=SEEDS, **changes):
    return list(trained(seeds, preset=preset, **changes))


def greedy(run):
    return assess(run.world, run.q, run.settings.max_steps)


def latest(run, field="episode_return"):
    """Of the last 128 episodes."""
    return run.frame().recent[field]


def falls(run):
    return (-latest(run) - latest(run, "steps")).sum() / 99


def route(run):
    """The greedy moves from the start of a world without slips."""
    q, state, moves = run.q, 0, []
    while run.world.acts[state]:
        moves.append(int(q[state].argmax()))
        state = run.world.model.next_state[state, moves[-1], 0]
    return moves


def until_the_start_has_a_value(preset):
    for seed in range(SEEDS):
        run = new_run(preset=preset, seed=seed)
        run.warm_up()
        run.break_on("state == 0 and new > 0")
        assert run.advance(episodes=2000)
        run.breakpoints = ()
        yield run


@pytest.mark.parametrize("name", PRESETS)
def test_each_has_two_short_sentences_and_its_own_settings(name):
    preset, run = PRESETS[name], new_run(preset=name)
    assert len(re.findall(r"\.( |$)", preset.text)) == 2
    assert len(preset.text) <= 170
    assert run.world.name == preset.world
    assert {setting: getattr(run.settings, setting) for setting in preset.settings} == preset.settings
    for decay in {"alpha_decay", "exploration_decay"} - set(preset.settings):
        assert getattr(run.settings, decay) == "constant"


def test_treasure():
    for run in runs("treasure"):
        assert run.q[4, 1] == pytest.approx(1 - 0.9**30)
        assert (run.q[:5, 1] > run.q[:5, 0]).all()
        for episode in range(1, 6):
            run.go_to_end_of(episode)
            assert (run.q[5 - episode : 5, 1] > 0).all()


def test_cliff_q_and_cliff_sarsa():
    bold, wary = runs("cliff-q"), runs("cliff-sarsa")
    assert {greedy(run).mean_steps for run in bold} == {13}
    assert np.mean([13 < greedy(run).mean_steps < 20 for run in wary]) >= 0.8  # the others still loop
    assert np.mean(list(map(falls, bold))) > 4 * np.mean(list(map(falls, wary)))
    assert min(map(falls, bold)) > 10


def test_cliff_duel():
    for bold, wary in zip(runs("cliff-duel"), runs("cliff-duel", **PRESETS["cliff-duel"].rival), strict=True):
        assert greedy(bold).mean_steps == 13 < greedy(wary).mean_steps
        assert latest(wary).mean() > latest(bold).mean()


def test_lake_random():
    successes = [run.frame().curve.returns.mean() for run in runs("lake-random")]
    assert np.mean(successes) == pytest.approx(0.0139, abs=0.002)


def test_lake_dummy():
    for run in until_the_start_has_a_value("lake-dummy"):
        run.advance(episodes=1)
        before = run.frame().visits
        run.go_to_end_of(2000)
        assert np.count_nonzero(run.frame().visits - before) == len(route(run))
        assert set(run.q.ravel()) == {0, 1}


def test_lake_epsilon():
    for run in runs("lake-epsilon"):
        model = run.world.model
        safe = ~model.ends[..., 0] | (model.reward[..., 0] == 1)
        assert np.array_equal(run.q, safe & run.world.acts[:, None])
        assert greedy(run).mean_steps > 50


@pytest.mark.parametrize("preset", ["lake-decay", "lake-noise"])
def test_the_first_route_is_kept_and_values_fall_along_it(preset):
    kept = []
    for run in until_the_start_has_a_value(preset):
        first = route(run)
        run.go_to_end_of(2000)
        kept.append(route(run) == first)
        assert run.q[0].max() == pytest.approx(0.9 ** (len(route(run)) - 1))
        assert latest(run).mean() > 0.98
    assert np.mean(kept) >= 0.9


def test_lake_discount():
    best = solve(new_run(preset="lake-discount").world, 0.9).q
    assert all(np.allclose(run.q, best, rtol=0, atol=1e-12) for run in runs("lake-discount"))


def test_lake_slippery():
    assert np.mean([greedy(run).success_rate for run in runs("lake-slippery", 20)]) < 0.2
    assert all(greedy(run).success_rate >= 0.7 for run in runs("lake-slippery", 20, alpha=0.02))


def test_cliff_expected():
    assert {greedy(run).mean_steps for run in runs("cliff-expected")} == {15}
    assert all(latest(run).mean() < -50 for run in runs("cliff-expected", algorithm="sarsa"))


@pytest.mark.parametrize(("algorithm", "share"), [("double-q", 0.1), ("q-learning", 0.4)])
def test_bias_double_q(algorithm, share):
    lefts = [run.frame().visits[0, 0] / 300 for run in runs("bias-double-q", 200, algorithm=algorithm)]
    assert np.mean(lefts) == pytest.approx(share, abs=0.06)


def mean_steps(preset, **changes):
    """Of each episode."""
    return np.mean([run.frame().curve.steps for run in runs(preset, 100, **changes)], axis=0)


def test_maze_n_step():
    for run in runs("maze-n-step", episodes=1):
        window = {mark[:2] for mark in run.frame().explanation.marks}
        assert len(run.frame().explanation.marks) == 8
        assert set(map(tuple, np.argwhere(run.q > 0).tolist())) == window
    assert all(np.count_nonzero(run.q) == 1 for run in runs("maze-n-step", episodes=1, algorithm="sarsa"))
    ratio = mean_steps("maze-n-step").sum() / mean_steps("maze-n-step", algorithm="sarsa").sum()
    assert ratio == pytest.approx(0.5, abs=0.1)


def test_maze_sarsa_lambda():
    assert all(np.count_nonzero(run.q) >= 14 for run in runs("maze-sarsa-lambda", episodes=1))
    assert mean_steps("maze-sarsa-lambda")[1] < mean_steps("maze-sarsa-lambda", algorithm="sarsa")[1] / 3
    assert np.mean([greedy(run).mean_steps == 14 for run in runs("maze-sarsa-lambda")]) < 0.25


def test_maze_q_lambda():
    assert (
        mean_steps("maze-q-lambda")[1:].sum()
        < mean_steps("maze-q-lambda", algorithm="q-learning")[1:].sum() / 3
    )
    (run,), cuts = runs("maze-q-lambda", 1), 0
    for before, frame in each_step(run, 200):
        step = frame.update.experience
        strayed = before[step.state, step.choice.action] < before[step.state].max()
        assert ("cut" in frame.explanation.lines[-1].text) == strayed
        assert not (strayed and frame.explanation.marks)
        cuts += strayed
    assert cuts


def test_blackjack_chart():
    for run in runs("blackjack-chart", 2):
        best = solve(run.world, 1.0).q
        lost = best.max(axis=1) - best[np.arange(len(best)), run.q.argmax(axis=1)]
        assert (np.count_nonzero(lost) <= 3, lost.max() < 0.01) == (True, True)
    assert np.ptp(best[run.world.state_names.index("12 v 4")]) < 0.01


def test_blackjacks_defaults_come_near_the_best():
    for run in trained(3, "blackjack"):
        assert greedy(run).mean_return > -0.046


def test_car_swing_is_the_default_and_learns_to_push_the_way_it_moves():
    assert new_run(preset="car-swing").settings == new_run("mountaincar").settings
    assert new_run(preset="pole-balance").settings == new_run("cartpole").settings
    (run,) = runs("car-swing", 1)
    result = try_greedy(run.world, run.q, run.settings)
    assert -175 < result.mean_return < -120
    assert np.mean([(move.action - 1) * move.observation[1] for move in result.path]) > 0.005


def test_blackjack_monte_carlo():
    for run in runs("blackjack-monte-carlo", 2):
        assert run.frame().curve.returns[-60:].mean() > -0.2
    (careless,) = runs("blackjack-monte-carlo", 1, epsilon=1, episodes=4000)
    assert careless.frame().curve.returns.mean() == pytest.approx(-0.4, abs=0.06)


@pytest.mark.parametrize(("planning_steps", "episode"), [(50, 3), (5, 5), (0, 24)])
def test_maze_dyna(planning_steps, episode):
    lengths = mean_steps("maze-dyna", planning_steps=planning_steps)
    assert np.argmax(lengths < 30) + 1 == pytest.approx(episode, abs=1, rel=0.1)


def walk_error(run):
    states = run.world.shape[0] - 2
    return np.sqrt(np.mean((run.v[1:-1] - np.arange(1, states + 1) / (states + 1)) ** 2))


def share_of_wins(ones, others):
    return np.mean([walk_error(one) < walk_error(other) for one, other in zip(ones, others, strict=True)])


def test_td_usually_gets_closer_than_monte_carlo():
    rival = PRESETS["walk-monte-carlo"].rival
    assert share_of_wins(runs("walk-monte-carlo", **rival), runs("walk-monte-carlo")) >= 0.8


def test_traces_leave_less_error_on_a_long_walk():
    assert share_of_wins(runs("walk-td-lambda"), runs("walk-td-lambda", algorithm="td-0")) >= 0.8


def test_prioritized_sweeping_waits_for_the_goal():
    run = new_run(preset="maze-prioritized")
    run.advance(episodes=1)
    assert np.count_nonzero(run.q) == 5
    run.go_to(run.step - 1)
    assert not run.q.any()


def test_only_dyna_q_plus_finds_the_shortcut():
    def shortest(changes):
        return [latest(run, "steps").min() for run in runs("shortcut-duel", 10, **changes)]

    assert max(shortest({})) < 16 <= min(shortest(PRESETS["shortcut-duel"].rival))


def test_dyna_q_plus_gets_round_the_new_wall_sooner():
    def first_goal(seed, **changes):
        run = new_run(preset="blocking-duel", seed=seed, **changes)
        run.warm_up()
        run.go_to(1020)  # by when an episode that had passed the old gap is over
        run.advance(episodes=1, steps=20_000)
        return run.step

    rival = PRESETS["blocking-duel"].rival
    assert np.mean([first_goal(seed) < first_goal(seed, **rival) for seed in range(SEEDS)]) >= 0.8
