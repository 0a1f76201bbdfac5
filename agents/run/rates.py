"""The values that the schedules of α and exploration have reached."""

from functools import lru_cache

from qtui.agents.loop.schedules import value_in
from qtui.agents.run.learner import schedules_of
from qtui.agents.settings import Settings


@lru_cache(maxsize=8)
def rates_in(settings: Settings, episode: int) -> tuple[float, float]:
    """α and the level of exploration during an episode."""
    alpha, level = schedules_of(settings)
    return value_in(alpha, episode), value_in(level, episode)
