"""The default speed, with a clock that the test moves."""

import pytest

from qtui.agents import start
from qtui.agents.setups import with_rival
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.scene import TIME_LAPSE, Activity
from qtui.tui.debugger.time_lapse import TimeLapse

from support.clocks import Clock, run_for


def running(world=None, **settings):
    clock = Clock()
    debugger = Debugger(with_rival(start(world, **settings)), clock=clock)
    debugger.run_or_pause()
    return debugger, clock


@pytest.mark.parametrize(
    ("arguments", "episodes"),
    [
        ({"world": "corridor"}, 30),
        ({"world": "cliffwalking"}, 500),
        ({"world": "frozenlake"}, 50_000),
        ({"preset": "cliff-duel"}, 1000),
    ],
)
def test_a_default_run_is_followed_at_first_and_ends_with_its_test_in_about_a_minute(arguments, episodes):
    debugger, clock = running(**arguments)
    run_for(debugger, clock, 5)
    assert 20 <= debugger.timeline.step <= 30
    run_for(debugger, clock, 100)
    assert 35 < clock.now < 75
    assert (debugger.activity, debugger.timeline.episodes) == (Activity.PAUSED, episodes)
    assert "Test: " in debugger.notice.text


@pytest.mark.parametrize("length", [1, 13, 200])
@pytest.mark.parametrize("episodes", [500, 20_000, 400_000])
def test_runs_of_any_length_take_about_a_minute(length, episodes):
    step = seconds = 0.0
    while step < length * episodes:
        step += TimeLapse(0, episodes).speed(int(step), int(step // length)) / 50
        seconds += 1 / 50
    assert 50 < seconds < 60


def test_a_rewound_run_is_slow_again_and_so_is_one_that_goes_on_past_its_end():
    debugger, clock = running("cliffwalking")
    run_for(debugger, clock, 40)
    assert debugger.scene().speed > 100
    debugger.go_to(10)
    assert debugger.scene().speed == 5
    debugger.timeline.go_to_end_of(500)
    debugger.run_or_pause()
    assert debugger.scene().speed == 5
    run_for(debugger, clock, 25)
    assert debugger.activity is Activity.RUNNING
    assert debugger.scene().speed > 30


def test_plus_and_minus_hold_a_speed_which_does_not_stop_at_the_end():
    debugger, clock = running("corridor")
    for _ in range(3):
        debugger.change_speed(1)
    run_for(debugger, clock, 10)
    assert (debugger.scene().speed, debugger.scene().time_lapse) == (100, False)
    assert debugger.timeline.episodes > 30
    debugger.set_speed(TIME_LAPSE)
    assert debugger.scene().time_lapse
