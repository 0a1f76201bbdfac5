"""MDP files learn with no options, and one that never ends is not reported as a loop."""

import numpy as np
import pytest

from qtui.agents.debugging.diagnosis import why_not_learning
from qtui.agents.debugging.trial import try_greedy
from qtui.agents.defaults import defaults_for
from qtui.agents.run.run import Run

from support.mdps import RACING, ROBOT, STUDENT, mdp


@pytest.mark.parametrize(
    ("text", "best"),
    [
        (ROBOT, ["search", "recharge"]),
        (RACING, ["fast", "slow"]),
        (STUDENT, ["quit", "study", "study", "study"]),
    ],
    ids=["robot", "racing", "student"],
)
def test_the_defaults_find_the_best_policy_and_nothing_is_amiss(text, best):
    world = mdp(text)
    settings, episodes = defaults_for(world)
    run = Run.start(world, settings)
    run.advance(episodes=episodes)
    assert [world.actions_in(state)[np.nanargmax(run.q[state])].name for state in range(len(best))] == best
    trial = try_greedy(world, run.q, settings)
    assert (trial.loops, "loop" in trial.summary, why_not_learning(run.frame())) == (False, False, "")


def test_a_task_that_never_ends_is_scored_by_the_step():
    world = mdp(ROBOT)
    waiting = np.where(world.legal, [0, 1, 0], np.nan)
    assert (
        "Over 500 steps: mean return 500, or 1 a step"
        in try_greedy(world, waiting, defaults_for(world)[0]).result
    )


def test_a_loop_is_still_one_where_the_task_should_end():
    world = mdp(STUDENT)
    scrolling = np.tile([1.0, 0.0], (5, 1))
    assert try_greedy(world, scrolling, defaults_for(world)[0]).loops
