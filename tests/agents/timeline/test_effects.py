"""A frame says what its step did, whatever kind of step that was."""

import numpy as np

from qtui.agents import start
from qtui.agents.greedy import best_actions, preferred_actions
from qtui.agents.timeline.effects import Effects


def test_before_any_step_there_is_only_the_agent():
    assert start("cliffwalking").frame().effects.whole == Effects(agent=36)


def test_a_sampled_step_is_revealed_phase_by_phase():
    run = start("corridor")
    run.move(1)
    effects = run.frame().effects
    assert effects.after(("observe",)) == Effects(agent=0)
    assert effects.after(("observe", "choose")) == Effects(agent=0, written=((0, 1),))
    acted = effects.after(("observe", "choose", "act"))
    assert (acted.agent, acted.move.next_state, acted.read) == (1, 1, ())
    assert (effects.whole.written, effects.whole.read) == (((0, 1),), ((1, 0),))  # the first of the best


def test_an_ending_reads_nothing_and_keeps_the_agent_at_the_goal():
    run = start("corridor")
    for _ in range(5):
        run.move(1)
    frame = run.frame()
    assert (frame.agent, frame.cursor.state, frame.effects.whole.read) == (5, 0, ())


def test_best_actions_pass_over_nan_and_what_is_not_allowed():
    q = np.array([[np.nan, 1, 1], [0, 0, 9], [np.nan, np.nan, np.nan]])
    allowed = np.array([[1, 1, 1], [1, 1, 0], [1, 1, 1]], bool)
    assert best_actions(q, allowed).astype(int).tolist() == [[0, 1, 1], [1, 1, 0], [1, 1, 1]]
    assert preferred_actions(q, allowed).astype(int).tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 0]]
