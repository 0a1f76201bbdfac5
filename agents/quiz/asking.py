"""Making a problem of a timeline's next update."""

import numpy as np

from qtui.agents.algorithms import RULES
from qtui.agents.quiz import sampled
from qtui.agents.quiz.question import Problem, Question
from qtui.agents.quiz.swept import SweptUpdate
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.timeline import Timeline
from qtui.envs.errors import InputError

ALGORITHMS = (*sampled.ALGORITHMS, "value-iteration")
MOST_ACTIONS = 12  # in a state
LARGEST_VALUE = 1e100


def check_askable(frame: Frame) -> None:
    if frame.gamma_origin != "set":
        raise InputError("A quiz asks about qtui's own algorithms, not about a script.")
    if frame.settings.algorithm not in ALGORITHMS:
        *titles, last = (RULES[name].title for name in ALGORITHMS)
        raise InputError(f"A quiz needs {', '.join(titles)} or {last}.")


def next_problem(timeline: Timeline) -> Problem:
    """The problem of predicting the next update. The timeline is left at its step."""
    before = timeline.frame()
    check_askable(before)
    # A fork cannot step a live world, so the timeline itself goes there and back.
    ahead = timeline.fork() if timeline.world.model else timeline
    try:
        ahead.go_to(before.step + 1)
        return problem_between(before, ahead.frame())
    finally:
        timeline.go_to(before.step)


def problem_between(before: Frame, after: Frame) -> Problem:
    """The problem of the one step that leads from a frame to the next."""
    if any((np.abs(frame.q) > LARGEST_VALUE).any() for frame in (before, after)):
        raise InputError("These values are too large to work with by hand.")
    update: SweptUpdate | sampled.SampledUpdate
    if after.sweeps and after.sweeps.backup:
        update, when, states = (
            SweptUpdate(after.world, after.sweeps.backup),
            f"sweep {after.episode:,}",
            [after.sweeps.backup.state],
        )
    else:
        assert after.update
        update, when = sampled.SampledUpdate(before, after), f"step {after.step:,}"
        states = [after.update.experience.state, after.update.experience.next_state]
    if any(len(after.world.actions_in(state)) > MOST_ACTIONS for state in states):
        raise InputError(f"A state here has over {MOST_ACTIONS} actions: too many to work with by hand.")
    question = Question(
        f"{before.algorithm} in {after.world.title}, {when}", tuple(update.given()), update.asks
    )
    return Problem(after.step, question, update.solution())
