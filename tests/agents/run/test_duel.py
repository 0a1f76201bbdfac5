import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.run.duel import Duel
from qtui.envs.errors import InputError


def test_the_copy_goes_on_as_if_the_run_had_been_switched_there():
    duel = Duel.split(train("frozenlake", steps=300))
    duel.advance(steps=700)
    switched = train("frozenlake", steps=300)
    switched.change(algorithm="sarsa")
    switched.advance(steps=700)
    assert np.array_equal(duel.first.q, train("frozenlake", steps=1000).q)
    assert np.array_equal(duel.second.q, switched.q)


def test_both_rewind_together_even_past_the_split():
    duel = Duel.split(train("cliffwalking", steps=300))
    duel.advance(episodes=2)
    duel.go_to(120)
    assert (duel.first.step, duel.second.step) == (120, 120)
    assert np.array_equal(duel.first.q, duel.second.q)


def test_the_first_difference_is_the_one_that_single_steps_find():
    ours, theirs = start("cliffwalking"), start("cliffwalking", algorithm="sarsa")
    while np.array_equal(ours.q, theirs.q):
        ours.advance(steps=1)
        theirs.advance(steps=1)
    duel = Duel.split(start("cliffwalking"))
    duel.advance(steps=500)
    assert duel.first_difference(("state", "action", "new")) == ours.step
    assert duel.step == 500


def test_a_breakpoint_stops_both():
    duel = Duel.split(start("cliffwalking"))
    duel.break_on("episode == 3")
    hit = duel.advance(steps=5000)
    assert duel.first.step == duel.second.step == hit.step


def test_undo_brings_back_both_after_a_reset():
    duel = Duel.split(start("cliffwalking"), epsilon=0.5)
    duel.advance(steps=200)
    before = duel.frame()
    duel.reset()
    assert duel.second.settings.epsilon == 0.5
    duel.undo()
    assert np.array_equal(duel.first.q, before.q)
    assert np.array_equal(duel.second.q, before.rival.q)


def test_a_live_world_cannot_be_split():
    with pytest.raises(InputError, match="cannot be copied"):
        Duel.split(start("mountaincar"))
