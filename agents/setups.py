"""From what a user asks for to a world and settings: its defaults, then the preset, then the options."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from qtui.agents.algorithms import PLANNERS
from qtui.agents.defaults import defaults_for
from qtui.agents.presets import PRESETS
from qtui.agents.run.history import BUDGET
from qtui.agents.run.run import Run
from qtui.agents.saving.policy_files import with_policy_read
from qtui.agents.settings import Settings, parse
from qtui.envs.catalog import open_world
from qtui.envs.errors import unknown
from qtui.envs.world import Floats, World

MOST_SWEEPS = 1_000_000  # that `train` waits for a planner to converge


@dataclass(frozen=True)
class Setup:
    """A world and settings from which a run can start."""

    world: World
    settings: Settings
    episodes: int  # for `train`
    preset: str = ""

    def start(self, q: Floats | None = None, budget: int = BUDGET) -> Run:
        run = Run.start(self.world, self.settings, q, budget)
        run.preset = self.preset
        return run


def episodes_for(world: World, preset: str, algorithm: str) -> int:
    """How many a run needs, by the preset that it began with or else by its world and algorithm."""
    if algorithm in PLANNERS:
        return MOST_SWEEPS
    return PRESETS[preset].episodes if preset in PRESETS else defaults_for(world, [algorithm])[1]


def set_up(
    world: Any = None,
    preset: str | None = None,
    options: Mapping[str, Any] | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    trusted: bool = True,
) -> Setup:
    """Open a world, and work out its settings.

    `world` is whatever `open_world` takes; without one it is the preset's, or the corridor.
    """
    preset = (preset or "").strip().lower().replace("_", "-")
    if preset and preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    lesson, options = PRESETS.get(preset), options or {}
    opened = open_world(world, options, trusted=trusted) if world is not None else None
    if lesson and (opened is None or (isinstance(world, str) and opened.name == lesson.world)):
        opened = open_world(lesson.world, {**lesson.options, **options}, trusted=trusted)
    opened = opened or open_world("corridor", options)
    changes = with_policy_read(changes or {}, opened, trusted=trusted)
    # A preset is the same lesson whatever the algorithm, so it takes no algorithm's defaults.
    algorithms = [parse("algorithm", changes["algorithm"])] if "algorithm" in changes and not lesson else []
    if lesson and lesson.settings.get("algorithm") in PLANNERS:  # but a planner has no use for optimism
        algorithms = [lesson.settings["algorithm"]]
    settings, episodes = defaults_for(opened, algorithms)
    if lesson:
        episodes = lesson.episodes
        settings = settings.changed(**{"decay_episodes": episodes, **lesson.settings})
    settings = settings.changed(**changes)
    return Setup(opened, settings, MOST_SWEEPS if settings.algorithm in PLANNERS else episodes, preset)
