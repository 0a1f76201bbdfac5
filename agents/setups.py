"""From what a user asks for to a world and settings: its defaults, then a lesson's page, then the options."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from qtui.agents.algorithms import PLANNERS
from qtui.agents.defaults import defaults_for
from qtui.agents.lessons.lesson import Lesson, OpenPage, Page, PageCaption
from qtui.agents.lessons.reading import LATEST_STOP, names_a_lesson, on_page, read_lesson
from qtui.agents.presets import COURSE_PAGES, PRESETS
from qtui.agents.progress import Progress, carry_on
from qtui.agents.run.duel import Duel
from qtui.agents.run.history import BUDGET
from qtui.agents.run.run import Run
from qtui.agents.saving.policy_files import with_policy_read
from qtui.agents.settings import LARGEST, Settings, parse
from qtui.agents.timeline.editable import EditableTimeline
from qtui.envs.catalog import open_world, world_of_text
from qtui.envs.errors import InputError, unknown
from qtui.envs.text_files import in_file
from qtui.envs.world import Floats, World

MOST_SWEEPS = 1_000_000  # that `train` waits for a planner to converge


@dataclass(frozen=True)
class Setup:
    """A world and settings from which a run can start."""

    world: World
    settings: Settings
    episodes: int  # for `train`
    page: OpenPage | None = None

    def start(self, q: Floats | None = None, budget: int = BUDGET) -> Run:
        run = Run.start(self.world, self.settings, q, budget)
        run.page = self.page
        return run


def episodes_for(world: World, page: PageCaption | None, algorithm: str) -> int:
    """How many a run needs, by the page that it began on or else by its world and algorithm."""
    if algorithm in PLANNERS:
        return MOST_SWEEPS
    return (page and page.episodes) or defaults_for(world, [algorithm])[1]


def set_up(
    world: Any = None,
    preset: str | None = None,
    options: Mapping[str, Any] | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    trusted: bool = True,
) -> Setup:
    """Open a world, and work out its settings.

    `world` is whatever `open_world` takes, or a lesson's file for its first page. Without one it is the
    preset's, or the corridor.
    """
    preset, options = (preset or "").strip().lower().replace("_", "-"), options or {}
    if preset and preset not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    place = COURSE_PAGES.get(preset)
    if trusted and names_a_lesson(world):
        if place:
            raise InputError("A lesson has settings of its own. Leave out the lesson, or the preset.")
        world, place = None, OpenPage(open_lesson(world), 1)
    opened = open_world(world, options, trusted=trusted) if world is not None else None
    if place and (opened is None or (isinstance(world, str) and opened.name == place.page.world)):
        opened = _world_of(place, options, trusted)
    opened = opened or open_world("corridor", options)
    return _settled(opened, place, with_policy_read(changes or {}, opened, trusted=trusted))


def set_up_page(place: OpenPage, seed: int = 0) -> Setup:
    """A page's own seed comes before `seed`."""
    return _settled(_world_of(place, {}), place, {"seed": place.page.settings.get("seed", seed)})


def open_lesson(path: str | os.PathLike[str]) -> Lesson:
    """A lesson whose every page is known to start, so that none fails in front of a class."""
    lesson, worlds = read_lesson(path), dict[str, World]()
    for number, page in enumerate(lesson.pages, 1):
        with in_file(path), on_page(number):
            place, key = OpenPage(lesson, number), repr((page.world, page.options))
            worlds = {key: worlds.get(key) or _world_of(place, {})}
            with_rival(_settled(worlds[key], place, {}).start())
    return lesson


def with_rival(run: Run) -> EditableTimeline:
    """A new run, side by side if its page says so."""
    return Duel.split(run, **run.page.page.rival) if run.page and run.page.page.rival else run


def as_its_page_opens(run: Run, progress: Progress = carry_on) -> EditableTimeline:
    """A new run with its page's rival, at its page's stop. So far it holds no work that could be lost."""
    timeline = with_rival(run)
    if run.page and ((page := run.page.page).step or page.episode):
        for _ in timeline.slices(page.step or LATEST_STOP, page.episode or LARGEST, None, progress):
            pass
        timeline.saved_revision = timeline.revision
    return timeline


def _world_of(place: OpenPage, options: Mapping[str, Any], trusted: bool = True) -> World:
    page = place.page
    if page.world_text is not None:
        return world_of_text(page.world_text, page.world, {**page.options, **options})
    # Whoever opens a lesson's file may not have written it, so its worlds have a guest's limits.
    return open_world(page.world, {**page.options, **options}, trusted=trusted and bool(place.lesson.name))


def _settled(world: World, place: OpenPage | None, changes: Mapping[str, Any]) -> Setup:
    page = place.page if place else Page("")
    own = page.settings.get("algorithm")
    if page.algorithm_defaults:
        algorithm = parse("algorithm", changes["algorithm"]) if "algorithm" in changes else own
    else:
        algorithm = own if own in PLANNERS else None  # a planner has no use for the world's optimism
    settings, episodes = defaults_for(world, [algorithm] if algorithm else [])
    if page.episodes:
        settings, episodes = settings.changed(decay_episodes=page.episodes), page.episodes
    settings = settings.changed(**page.settings).changed(**changes)
    return Setup(world, settings, MOST_SWEEPS if settings.algorithm in PLANNERS else episodes, place)
