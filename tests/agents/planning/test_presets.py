"""What each planner's preset says."""

import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.exact.arrows import wrong_arrows
from qtui.agents.exact.solver import solve


def route(run):
    """The cells along the arrows from the start, if nothing slips."""
    frame, model = run.frame(), run.world.model
    state, cells = int(model.start.argmax()), []
    while state not in cells:
        cells.append(state)
        action = np.nanargmax(frame.ranks[state])
        outcome = model.probability[state, action].argmax()
        state = state if model.ends[state, action, outcome] else int(model.next_state[state, action, outcome])
    return cells


def test_the_books_arrows_are_optimal_long_before_its_values():
    def wrong(sweeps):
        run = train(preset="figure-4.1", sweeps=sweeps)
        return wrong_arrows(run.world, run.frame().ranks, solve(run.world, 1.0)).any()

    assert not wrong(3)
    assert 200 < train(preset="figure-4.1").episodes < 1000


def test_value_spreads_from_the_exits():
    beside_the_goal = [train(preset="cs188-values", sweeps=sweeps).v[2] for sweeps in (1, 2, 3, None)]
    assert beside_the_goal == pytest.approx([0, 0.72, 0.78, 0.85], abs=0.005)


def test_fewer_arrows_flip_each_time():
    run, flips = start(preset="cs188-policies"), []
    while not run.settled_at:
        run.advance(episodes=1)
        flips += [run.frame().sweeps.flips] if run.frame().sweeps.improving else []
    assert len(flips) == 3
    assert flips[0] > flips[1] > flips[2] == 0


def test_value_iteration_needs_far_fewer_sweeps():
    values, policies = train(preset="cs188-duel"), train(preset="cs188-duel", algorithm="policy-iteration")
    assert values.v == pytest.approx(policies.v)
    assert 3 * values.episodes < policies.episodes


def test_the_bridge_is_crossed_only_without_slips():
    assert route(train(preset="cs188-crossing")) == [8, 7]
    dry = train(preset="cs188-crossing", options={"slip": 0})
    assert (route(dry)[-1], dry.v[8]) == (13, pytest.approx(5.9049))


def test_a_short_sighted_planner_takes_the_near_exit():
    run = train(preset="cs188-near-or-far")
    assert route(run) == [15, 10, 5, 0, 1, 2, 3, 4, 9, 14]
    run.change(gamma=0.3)
    run.advance(until_settled=True)
    assert route(run)[-1] == 12
