import math

import numpy as np
import pytest
from scipy import stats

from qtui.agents.loop.draws import CHOICES, OUTCOMES, below, draw, normal, stream, uniform
from qtui.agents.loop.exploration import EXPLORATIONS
from qtui.agents.loop.records import Reason
from qtui.agents.loop.rows import flips
from qtui.agents.loop.schedules import schedule, value_in

from support.runs import each_step, interpreted, new_run

NAN = math.nan
SOFT = 1 / (1 + math.exp(-1))


@pytest.fixture(autouse=True)
def _bits_wrap_around():
    with np.errstate(over="ignore"):
        yield


def many_bits(count, seed=0, purpose=CHOICES):
    key = stream(seed, purpose)
    return [draw(key, index) for index in range(count)]


def assert_drawn_from(actions, probabilities):
    counts, expected = np.bincount(actions, minlength=len(probabilities)), np.array(probabilities)
    assert (
        abs(counts / len(actions) - expected) <= 4 * np.sqrt(expected * (1 - expected) / len(actions))
    ).all()


@pytest.mark.parametrize(
    ("name", "row", "level", "expected"),
    [
        ("epsilon-greedy", [0, 1, 1, 0], 0.2, [0.05, 0.45, 0.45, 0.05]),
        ("epsilon-greedy", [-3, -3, -3, -3], 0, [0.25] * 4),
        ("epsilon-greedy", [-3, -4, -2], 0, [0, 0, 1]),
        ("epsilon-greedy", [5, 0, 0], 1, [1 / 3] * 3),
        ("epsilon-greedy", [-1, -2, NAN, NAN], 0.5, [0.75, 0.25]),
        ("boltzmann", [1000, 999], 1, [SOFT, 1 - SOFT]),
        ("boltzmann", [-1000, -1001], 1, [SOFT, 1 - SOFT]),
        ("boltzmann", [0, 2 * math.log(2), 2 * math.log(5), NAN], 2, [1 / 8, 2 / 8, 5 / 8]),
        ("boltzmann", [1, 0, 1], 0, [0.5, 0, 0.5]),
        ("boltzmann", [0, 1e300], 1e-300, [0, 1]),
    ],
)
def test_probabilities_and_frequencies(name, row, level, expected):
    choose, chance = EXPLORATIONS[name].choose, EXPLORATIONS[name].chance
    row = np.array(row, dtype=float)
    assert [chance(row, action, level) for action in range(len(expected))] == pytest.approx(expected)
    choices = [choose(row, level, bits) for bits in many_bits(2500)]
    assert_drawn_from([choice.action for choice in choices], expected)
    assert np.allclose([c.probability for c in choices], [expected[c.action] for c in choices])


@pytest.mark.parametrize(
    ("row", "scale", "expected"),
    [
        ([0, 1], 2, [stats.norm.cdf(-1 / math.sqrt(8)), stats.norm.cdf(1 / math.sqrt(8))]),
        ([1, 0, 1, 1], 0, [1 / 3, 0, 1 / 3, 1 / 3]),
        ([1e9, 1e9, NAN], 1e-12, [0.5, 0.5, 0]),
    ],
)
def test_noise_is_normal_and_breaks_ties_fairly(row, scale, expected):
    choose = EXPLORATIONS["noise"].choose
    assert_drawn_from(
        [choose(np.array(row, float), scale, bits).action for bits in many_bits(2500)], expected
    )


def test_epsilon_is_the_probability_of_exploring():
    choose = EXPLORATIONS["epsilon-greedy"].choose
    reasons = [choose(np.array([0.0, 1.0]), 0.3, bits).reason for bits in many_bits(3000)]
    assert_drawn_from([int(reason == Reason.EXPLORED) for reason in reasons], [0.7, 0.3])


def test_the_generator_is_splitmix64():
    # The reference implementation's first outputs from state 0.
    assert [int(draw(np.uint64(0), index)) for index in range(2)] == [0xE220A8397B1DCDAF, 0x6E789E6AA1B965F4]


def test_draws_have_their_distributions():
    bits = many_bits(20_000)
    normals = [normal(one) for one in bits]
    assert stats.kstest([uniform(one) for one in bits], "uniform").pvalue > 0.001
    assert stats.kstest(normals, "norm").pvalue > 0.001
    assert_drawn_from([int(abs(value) > 2.5) for value in normals], [1 - 0.01242, 0.01242])
    assert_drawn_from([below(one, 3) + 3 * (uniform(one) < 0.5) for one in bits], [1 / 6] * 6)


def test_seeds_and_purposes_have_separate_streams():
    streams = [many_bits(500), many_bits(500, seed=1), many_bits(500, purpose=OUTCOMES)]
    assert len({bits for one in streams for bits in one}) == 1500


@pytest.mark.parametrize(
    ("decay", "floor", "expected"),
    [
        ("constant", 0.2, {1: 0.8, 1000: 0.8}),
        ("inverse", 0, {1: 0.8, 2: 0.4, 80: 0.01}),
        ("inverse", 0.3, {2: 0.4, 3: 0.3}),
        ("linear", 0.2, {1: 0.8, 6: 0.5, 11: 0.2, 99: 0.2}),
        ("linear", 0, {6: 0.4, 11: 0, 10**15: 0}),
        ("exponential", 0.2, {1: 0.8, 6: 0.4, 11: 0.2, 10**15: 0.2}),
        ("exponential", 0, {6: 0.08, 11: 0.008, 10**15: 0}),
    ],
)
def test_schedules(decay, floor, expected):
    plan = schedule(decay, 0.8, floor, 10)
    assert {episode: value_in(plan, episode) for episode in expected} == pytest.approx(expected)


def test_schedules_move_once_an_episode():
    run = new_run(alpha=0.6, alpha_decay="inverse", epsilon=0.3, exploration_decay="inverse", max_steps=3)
    steps = [frame.update.experience for _, frame in each_step(run, 9)]
    assert [step.alpha for step in steps] == pytest.approx([0.6] * 3 + [0.3] * 3 + [0.2] * 3)
    assert [step.level for step in steps] == pytest.approx([0.3] * 3 + [0.15] * 3 + [0.1] * 3)


@pytest.mark.parametrize("row", [[0, 0, 0], [0, 1, 1], [2, 1, 0], [1, 0, NAN]])
def test_a_flip_is_a_change_in_the_set_of_best_actions(row):
    row = np.array(row, dtype=float)
    for action in (0, 1):
        for new in (-1, 0, 0.5, 1, 2, 3):
            after = np.where(np.arange(3) == action, new, row)
            assert flips(row, action, new) == ((row == np.nanmax(row)) != (after == np.nanmax(after))).any()


def test_ucb_tries_each_action_and_then_takes_the_highest_bound():
    run = new_run("four-by-three", exploration="ucb", confidence=0.7)
    tries = np.zeros(run.world.shape)
    with interpreted():
        for before, frame in each_step(run, 300):
            state, action = frame.update.experience.state, frame.update.experience.choice.action
            if tries[state].all():
                bonus = 0.7 * np.sqrt(np.log(tries[state].sum() + 1) / tries[state])
                assert (before[state] + bonus)[action] == pytest.approx((before[state] + bonus).max())
                assert f"{bonus[action]:+.2g}" in frame.explanation.lines[1].note
            else:
                assert tries[state, action] == 0
            tries[state, action] += 1
