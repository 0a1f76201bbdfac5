"""Running at a speed, with a clock that the test moves."""

import pytest

from qtui.agents import start
from qtui.envs.errors import InputError
from qtui.tui.debugger import run_edits
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.scene import FULL_SPEED, Activity

from support.clocks import Clock, run_for


@pytest.mark.parametrize("speed", [1, 10, 300])
def test_it_keeps_to_its_speed_and_measures_it(speed):
    clock = Clock()
    debugger = Debugger(start("cliffwalking"), speed, clock)
    debugger.timeline.warm_up = lambda: None
    debugger.run_or_pause()
    run_for(debugger, clock, 4.999)
    assert debugger.timeline.step == pytest.approx(5 * speed, rel=0.01)
    assert debugger.scene().rate == pytest.approx(speed, rel=0.02)


def test_a_stall_is_not_made_up_in_a_rush():
    clock = Clock()
    debugger = Debugger(start("cliffwalking"), 10, clock)
    debugger.run_or_pause()
    clock.now = 60
    debugger.work()
    assert debugger.timeline.step == 1


def test_there_is_no_work_while_paused():
    debugger = Debugger(start())
    debugger.next()
    assert debugger.wait() is None


def test_speed_goes_from_one_to_full_and_stops_at_both_ends():
    debugger = Debugger(start(), 7)
    for direction, end in ((1, FULL_SPEED), (-1, 1)):
        for _ in range(20):
            debugger.change_speed(direction)
        assert debugger.speed == end


def test_a_test_ends_in_whatever_was_going_on_before():
    clock = Clock()
    debugger = Debugger(start(), 1, clock)
    debugger.run_or_pause()
    debugger.test()
    while debugger.activity is Activity.TESTING:
        assert debugger.timeline.step == 0
        clock.now += debugger.wait()
        debugger.work()
    assert debugger.activity is Activity.RUNNING
    assert debugger.notice.text.startswith("Test: ")


def test_episodes_are_gone_through_backwards():
    debugger = Debugger(start())
    run_edits.play_by_hand(debugger)
    for _ in range(12):
        run_edits.move_towards(debugger, (0, 1))
    for step in (10, 5, 0):
        debugger.previous_episode()
        assert debugger.timeline.step == step
    with pytest.raises(InputError, match="This is the start"):
        debugger.previous_episode()


def test_a_change_half_way_through_an_update_applies_to_that_update():
    debugger = Debugger(start("cliffwalking"))
    debugger.step_into()
    run_edits.choose_algorithm(debugger)
    assert debugger.scene().frame.step == 0
    debugger.next()
    assert "choose'" in debugger.scene().frame.explanation.phases
