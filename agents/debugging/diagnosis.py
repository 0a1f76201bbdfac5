"""The likeliest reason why a run is not learning."""

from functools import lru_cache

from qtui.agents.algorithms import predicts
from qtui.agents.exact.continuing import is_continuing
from qtui.agents.exact.goals import has_goal, shortest_path
from qtui.agents.exact.policies import assess
from qtui.agents.notation import counted, number
from qtui.agents.run.rates import rates_in
from qtui.agents.timeline.frame import Frame
from qtui.agents.used_settings import is_used

LOOPS = "The greedy policy loops: its arrows may never end an episode."

_HARDLY_EXPLORING = 0.01
_TOO_LARGE_AN_ALPHA = 0.5  # where one sample outweighs all those before it


def why_not_learning(frame: Frame) -> str:
    """The most basic thing that stands in the way; empty if nothing does."""
    if frame.sweeps:
        return ""  # a planner neither explores nor samples, and its own verdict says the rest
    world, settings = frame.world, frame.settings
    if predicts(settings):
        return ""  # it has no greedy policy to go wrong
    alpha, level = rates_in(settings, frame.episode)
    if world.model and has_goal(world):
        shortest = _shortest_path(world)
        if shortest is None:
            return "No goal can be reached from the start."
        if 0 < settings.max_steps < shortest:
            limit = counted(settings.max_steps, "step")
            return f"The time limit, {limit}, is shorter than the shortest path, {shortest:,}."
    if frame.cursor.episodes == 0:
        return ""
    if settings.exploration_decay != "constant" and level <= _HARDLY_EXPLORING and not _rewarded(frame):
        return f"No reward seen yet, and exploration has decayed to {number(level)}."
    if world.model and world.model.stochastic and is_used("alpha", settings) and alpha >= _TOO_LARGE_AN_ALPHA:
        return f"α {number(alpha)} is too large for a stochastic world: values chase the latest outcome."
    if world.model and assess(world, frame.q, 1).loops and not is_continuing(world):
        return LOOPS
    return ""


def _rewarded(frame: Frame) -> bool:
    if frame.curve.returns.any() or frame.episode_return:
        return True
    # Rewards may have cancelled out within each episode; then the table shows them.
    return frame.settings.initial_q == 0 and bool(frame.q[frame.world.legal & (frame.visits > 0)].any())


_shortest_path = lru_cache(maxsize=2)(shortest_path)
