"""A lesson and its pages, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from qtui.envs.chapters import Chapter


@dataclass(frozen=True)
class Page:
    """A world and settings that show one idea, with a text that says what to watch for."""

    text: str
    world: str = "corridor"  # a built-in one, or a file's name
    world_text: str | None = None  # of that file, which is read with the lesson and never again
    options: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    rival: Mapping[str, Any] = field(default_factory=dict)  # what a second run, side by side, changes
    algorithm_defaults: bool = True  # whether unstated settings depend on the algorithm
    episodes: int = 0  # after which running stops for a test; 0 leaves it to the world
    step: int = 0  # at which it opens
    episode: int = 0  # or sweep, at whose end it opens
    view: str = ""
    tab: str = ""
    name: str = ""  # for `--preset`, in a built-in lesson
    chapter: Chapter = Chapter.TEMPORAL_DIFFERENCE  # under which that name is listed
    figure: tuple[int, ...] = ()  # the earlier sweeps whose values `train` prints too


@dataclass(frozen=True)
class Lesson:
    """A titled list of pages. Only a built-in one has a name."""

    title: str
    pages: tuple[Page, ...]
    name: str = ""


class PageCaption(NamedTuple):
    """What the screen needs of a page. It is small, and names no file."""

    lesson: str  # its title
    number: int
    pages: int
    text: str
    view: str
    tab: str
    episodes: int


class OpenPage(NamedTuple):
    """A place in a lesson. Pages are numbered from 1."""

    lesson: Lesson
    number: int

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.number - 1]

    @property
    def name(self) -> str:
        """What a saved run calls it; empty unless it is built in."""
        return self.lesson.name and (self.page.name or f"{self.lesson.name}/{self.number}")

    @property
    def caption(self) -> PageCaption:
        lesson, page = self.lesson, self.page
        return PageCaption(
            lesson.title, self.number, len(lesson.pages), page.text, page.view, page.tab, page.episodes
        )
