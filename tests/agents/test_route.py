"""The greedy route, against paths and chances worked out by hand."""

import numpy as np
import pytest

from qtui.agents import start
from qtui.agents.exact.solver import solve
from qtui.agents.route import route
from qtui.envs.maps.building import map_world
from qtui.envs.maps.grid import GridMap


def towards(world, *names):
    """A table in which each state in turn prefers the named action, and the rest the last named."""
    q, actions = np.zeros(world.shape), [action.name for action in world.actions]
    for state in range(len(q)):
        q[state, actions.index(names[min(state, len(names) - 1)])] = 1
    return q


def test_the_best_route_runs_along_the_cliff():
    world = start("cliffwalking").world
    found = route(world, solve(world, 1).q)
    assert [leg.next_state for leg in found.legs] == [*range(24, 36), 47]
    assert ({leg.share for leg in found.legs}, found.summary) == ({1}, "route 13 steps")


def test_a_loop_keeps_both_of_its_legs():
    world = start("corridor").world
    found = route(world, towards(world, "right", "right", "left"))
    assert [leg[:2] for leg in found.legs] == [(0, 1), (1, 2), (2, 1)]
    assert (found.loop, found.summary) == ({1, 2}, "route loops")


def test_the_route_stops_where_there_is_no_arrow_yet():
    world = start("corridor").world
    q = towards(world, "right")
    q[2] = 0
    found = route(world, q)
    assert ([leg[:2] for leg in found.legs], found.summary) == ([(0, 1), (1, 2)], "no route yet")
    assert route(world, 0 * q).legs == ()


def test_a_route_into_a_hole_says_so():
    world = start("frozenlake", options={"is_slippery": False}).world
    assert route(world, towards(world, "down")).summary == "route falls in after 3 steps"


def test_on_ice_each_leg_has_the_share_of_episodes_that_take_it():
    # Going right, half of the moves arrive, a quarter fall in below, and a quarter bump and try again.
    world = map_world(GridMap(rows=("SFG", "HHH"), slip=0.5))
    found = route(world, towards(world, "right"))
    shares = {leg[:2]: leg.share for leg in found.legs}
    assert shares == pytest.approx({(0, 1): 2 / 3, (0, 3): 1 / 3, (1, 2): 4 / 9, (1, 4): 2 / 9}, abs=1e-4)
    assert (found.wins, found.steps) == pytest.approx((4 / 9, 4 / 3 + 2 / 3 * 4 / 3))
    assert found.summary == "route about 2 steps"


def test_a_long_route():
    world = start("corridor", options={"length": 250}).world
    assert route(world, towards(world, "right")).summary == "route 249 steps"


def test_of_several_equally_short_ways_one_is_the_route():
    world = map_world(GridMap(rows=("SFF", "FFF", "FFG")))
    found = route(world, solve(world, 0.5).q)
    assert (len(found.legs), found.summary) == (4, "route 4 steps")


def test_the_route_leaves_by_an_exit():
    world = map_world(GridMap(rows=("SFG",), exit=True))
    assert route(world, solve(world, 0.5).q).summary == "route 3 steps"
