"""The built-in lessons. A preset is one of their pages that has a name."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from qtui.agents.lessons.lesson import Lesson, OpenPage
from qtui.agents.lessons.reading import parse_lesson


def _course() -> Iterator[Lesson]:
    for path in sorted((Path(__file__).parent / "lessons" / "course").glob("*.toml")):
        name = path.stem.partition("-")[2]  # after the number that orders it
        yield replace(parse_lesson(path.read_text(encoding="utf-8"), name, built_in=True), name=name)


COURSE = tuple(_course())
_IN_ORDER = [OpenPage(lesson, number + 1) for lesson in COURSE for number in range(len(lesson.pages))]
COURSE_PAGES = {each.name: each for each in _IN_ORDER}
PRESETS = {name: each.page for name, each in COURSE_PAGES.items() if each.page.name}


def page_after(place: OpenPage, direction: int) -> OpenPage | None:
    """The next page or, with -1, the one before. In the course, one lesson leads on to another."""
    if place.lesson.name:
        index = [*COURSE_PAGES].index(place.name) + direction
        return _IN_ORDER[index] if 0 <= index < len(_IN_ORDER) else None
    number = place.number + direction
    return place._replace(number=number) if 1 <= number <= len(place.lesson.pages) else None
