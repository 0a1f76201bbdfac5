from typing import get_args

import gymnasium
import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.algorithms import PLANNERS, RULES
from qtui.agents.notation import number
from qtui.agents.settings import Algorithm, Settings, declared, parse_count
from qtui.envs.errors import InputError

from support.runs import new_run


def test_every_algorithm_has_a_rule():
    assert {*RULES, *PLANNERS} == set(get_args(Algorithm))


def test_typed_text_becomes_each_settings_own_type():
    settings = Settings().changed(
        algorithm=" Expected_Sarsa", gamma=1, alpha=".5", seed="1e3", n_steps=np.int8(2)
    )
    assert settings == Settings(algorithm="expected-sarsa", gamma=1.0, alpha=0.5, seed=1000, n_steps=2)
    assert (type(settings.gamma), type(settings.seed)) == (float, int)


@pytest.mark.parametrize("name", [name for name, setting in declared().items() if not setting.choices])
def test_a_bad_number_gets_the_valid_range(name):
    for bad in ("nan", "inf", "-1e10", "1e16", "", "0,5", None, True):
        with pytest.raises(InputError, match=f"{name.replace('_', '-')} must be a .*number from"):
            Settings().changed(**{name: bad})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"alhpa": 1}, "Did you mean 'alpha'"),
        ({"algorithm": "qlearning"}, "Did you mean 'q-learning'"),
        ({"seed": 1.5}, "whole number"),
        ({"algorithm": "expected-sarsa", "exploration": "noise"}, "no formula"),
        ({"alpha_decay": "linear", "alpha_floor": 0.5}, r"not be above alpha \(0.1\)"),
        ({"exploration_decay": "linear", "exploration_floor": 2}, "not be above epsilon"),
        ({"preset": "tresure"}, "Did you mean 'treasure'"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(InputError, match=message):
        start(**changes)


@pytest.mark.parametrize(
    ("changes", "alpha", "level"),
    [
        ({}, 0.005, 0.1),
        ({"alpha": 0.001}, 0.001, 0.1),
        ({"epsilon": 0.05}, 0.005, 0.05),
        ({"alpha": 0.003, "alpha_decay": "inverse"}, 0.001, 0.1),
        ({"alpha_decay": "constant", "exploration_decay": "inverse"}, 0.2, 1 / 3),
        ({"exploration": "boltzmann"}, 0.005, 0.1),
        ({"exploration": "boltzmann", "temperature": 0.01}, 0.005, 0.01),
    ],
)
def test_a_given_value_is_constant_where_the_default_decays(changes, alpha, level):
    run = new_run("frozenlake", decay_episodes=2, **changes)
    run.go_to_episode(3)
    assert (run.update.experience.alpha, run.update.experience.level) == pytest.approx((alpha, level))


def test_a_floor_for_one_way_of_exploring_does_not_block_another():
    warm = Settings().changed(
        exploration="boltzmann", temperature=9, exploration_decay="linear", exploration_floor=2
    )
    assert warm.changed(exploration="epsilon-greedy").exploration_floor == 0


def test_options_come_after_the_preset_and_that_after_the_world():
    run = start("FrozenLake-v1", preset="Lake_Dummy", gamma=0.5)
    assert (run.settings.gamma, run.settings.alpha, run.settings.max_steps) == (0.5, 1, 100)
    assert (run.world.model.stochastic, run.preset) == (False, "lake-dummy")
    assert start(preset="lake-dummy", options={"is_slippery": True}).world.model.stochastic
    assert start(gymnasium.make("FrozenLake-v1", map_name="8x8"), preset="lake-dummy").q.shape == (64, 4)


def test_train_stops_at_whichever_count_comes_first():
    assert train().episodes == 30
    assert train(steps=1000).step == 1000
    assert train(steps=1000, episodes=2).episodes == 2
    assert repr(train(steps=1, q=np.ones((6, 2)))) == "<Run of Q-learning in Corridor: 1 step, 0 episodes>"


@pytest.mark.parametrize("text", ["2500", " 2,500", "2_500", "2 500", "2.5k", "2.5 K", "2.5e3", 2500.0])
def test_counts_as_people_type_them(text):
    assert parse_count("steps", text) == 2500


@pytest.mark.parametrize("text", ["", "k", "-1", "2.5", "2,5", "2,5k", "1 2", "nan", "1e16"])
def test_bad_and_ambiguous_counts(text):
    with pytest.raises(InputError, match="steps must be a whole number"):
        parse_count("steps", text)


def test_numbers_keep_enough_digits():
    values = [-0.0, 100.0, -6.76949, 0.00123456, 1e-12, 123456789.0]
    assert list(map(number, values)) == ["0", "100", "-6.769", "0.001235", "1e-12", "1.235e+08"]
