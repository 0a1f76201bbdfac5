"""Reading a lesson's file. It is data: it names no code, and no file outside its own folder."""

import os
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from qtui.agents.lessons.lesson import Lesson, Page
from qtui.agents.settings import POLICIES, Algorithm, declared, parse, parse_count
from qtui.envs.catalog import BUILT_IN, built_in_name
from qtui.envs.chapters import Chapter
from qtui.envs.errors import InputError, unknown
from qtui.envs.maps.reading import SUFFIXES
from qtui.envs.options import brief
from qtui.envs.paths import typed_path
from qtui.envs.text_files import in_file, parse_toml, prefixed, read_text, with_line_feeds

MOST_BYTES = 200_000
MOST_PAGES = 100
MOST_FILES = 10  # of worlds
LONGEST_TEXT = 280  # characters, which fit on the smallest screen
LONGEST_TITLE = 50
LATEST_STOP = 5_000_000  # steps

VIEWS = "values", "map", "visits", "traces", "Q*", "error", "arrows"
TABS = "Update", "Curve", "Episodes", "Breakpoints", "History", "Error"

_STOPS = "step", "episode", "sweep"
_KEYS = "text", "world", "options", "settings", "rival", *_STOPS, "last_episode", "view", "tab"
_COURSE_KEYS = "name", "chapter", "figure"
_ALIASES = {
    "pages": "page",
    "lambda": "trace_decay",
    "epsilon_decay": "exploration_decay",
    "epsilon_floor": "exploration_floor",
}
_PAGE = re.compile(r"""^[ \t]*+(\[\[?[ \t]*+["']?pages?["']?[ \t]*+\]|pages?[ \t]*+=)""", re.I | re.M)


def names_a_lesson(source: object) -> bool:
    """Whether this is a file with pages. One that cannot be read is left for its reader to refuse."""
    if isinstance(source, str | os.PathLike) and not (isinstance(source, str) and built_in_name(source)):
        with suppress(InputError, OSError, ValueError):
            return typed_path(source).is_file() and bool(_PAGE.search(with_line_feeds(read_text(source))))
    return False


def read_lesson(path: str | os.PathLike[str]) -> Lesson:
    """With the text of each world's file that it names."""
    text, path = read_text(path), typed_path(path)
    with in_file(path):
        lesson = parse_lesson(text, "".join(filter(str.isprintable, path.stem))[:LONGEST_TITLE])
        texts: dict[str, str] = {}
        for number, page in enumerate(lesson.pages, 1):
            if page.world not in BUILT_IN and page.world not in texts:
                with on_page(number):
                    if len(texts) == MOST_FILES:
                        raise InputError(f"A lesson can name at most {MOST_FILES} files.")
                    texts[page.world] = _world_text(page.world, path.parent.resolve())
    pages = (replace(page, world_text=texts.get(page.world)) for page in lesson.pages)
    return replace(lesson, pages=tuple(pages))


def _world_text(name: str, folder: Path) -> str:
    path = Path(os.path.realpath(folder / name))
    if not path.is_relative_to(folder):
        raise InputError(f"{brief(name)} is outside the lesson's folder. Copy it there.")
    if not os.path.isfile(path):  # noqa: PTH113 (Path's own raises for a name that is too long)
        raise InputError(f"There is no file {brief(name)} in the lesson's folder.")
    return read_text(path)


def on_page(number: int) -> AbstractContextManager[None]:
    return prefixed(f"page {number}: ")


def parse_lesson(text: str, title: str, *, built_in: bool = False) -> Lesson:
    """Keys above the first page hold for every page that does not give its own."""
    if len(text.encode()) > MOST_BYTES:
        raise InputError(f"A lesson can have at most {MOST_BYTES // 1000} kB.")
    shared = _table("lesson", _parsed(with_line_feeds(text)))
    tables, title = shared.pop("page", None), _words("title", shared.pop("title", title), LONGEST_TITLE)
    if not (isinstance(tables, list) and tables):
        raise InputError("Begin each page with [[page]], in double brackets.")
    if len(tables) > MOST_PAGES:
        raise InputError(f"A lesson can have at most {MOST_PAGES} pages.")
    known = (*_KEYS, "algorithm_defaults", *(_COURSE_KEYS if built_in else ()))
    with prefixed("above the first page: "):
        shared = _sorted_keys(shared, known)
        _page({"text": "-"} | shared)
    pages = []
    for number, table in enumerate(tables, 1):
        with on_page(number):
            pages.append(_page(_merged(shared, _sorted_keys(_table("page", table), known))))
    return Lesson(title, tuple(pages))


def _parsed(text: str) -> dict[str, Any]:
    try:
        return parse_toml(text)
    except InputError as error:
        line = re.search(r"at line (\d+)", str(error))
        number = len(_PAGE.findall("\n".join(text.split("\n")[: int(line[1])]) if line else text))
        raise InputError(f"page {number}: {error}" if number else str(error)) from None


def _table(name: str, value: Any) -> dict[str, Any]:
    """With its keys spelt as Python's are, however the command line spells them."""
    if not isinstance(value, dict):
        raise InputError(f"{name} must be a table of keys, such as {{ key = 1 }}, not {brief(value)}.")
    table: dict[str, Any] = {}
    for typed, item in value.items():
        key: str = typed.lower().replace("-", "_")
        if (key := _ALIASES.get(key, key)) in table:
            raise InputError(f"{key[:80]} is given twice.")
        table[key] = item
    return table


def _sorted_keys(table: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """With every setting checked and under `settings`, whether or not it was written there."""
    for key in table.keys() - {*known, *declared(), "in_place"}:
        raise unknown("key", key[:80], (*known, *declared()))
    loose = {key: value for key, value in table.items() if key not in known}
    grouped = _table("settings", table.get("settings", {}))
    for key in loose.keys() & grouped.keys():
        raise InputError(f"{key} is given twice.")
    return {key: table[key] for key in known if key in table} | {"settings": _settings(grouped | loose)}


def _settings(table: Mapping[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for key, value in table.items():
        if key in _KEYS:
            raise InputError(f"{key} is no setting. Move it up, to just under [[page]].")
        text = str(value).strip().lower()[:80]
        if key == "algorithm" and text.replace("_", "-") not in get_args(Algorithm):
            if ".py" in text:
                raise InputError("A lesson runs no code, so its algorithm must be a built-in one.")
            raise unknown("algorithm", text, get_args(Algorithm))
        if key == "policy" and text not in POLICIES:
            raise InputError(f"A lesson's policy must be {' or '.join(POLICIES)}.")
        if key == "in_place":
            settings["backups"] = "in-place" if _truth(key, value) else "synchronous"
        else:
            settings[key] = parse(key[:80], text)
    return settings


def _merged(shared: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Options belong to the world that they were given for, and a page's own stop replaces any other."""
    table = {key: value for key, value in shared.items() if not (key in _STOPS and own.keys() & _STOPS)}
    same_world = "world" not in own or own["world"] == shared.get("world")
    options = _table("options", shared.get("options", {})) if same_world else {}
    options |= _table("options", own.get("options", {}))
    return {**table, **own, "options": options, "settings": shared["settings"] | own["settings"]}


def _page(table: Mapping[str, Any]) -> Page:
    if "text" not in table:
        raise InputError('It has no text. Add a few sentences, as text = "…".')
    if len(table.keys() & _STOPS) > 1:
        raise InputError("Give only one of step, episode and sweep.")
    counts = {key: _count(key, table.get(key, 0)) for key in (*_STOPS, "last_episode")}
    return Page(
        text=_words("text", table["text"], LONGEST_TEXT),
        world=_world(_words("world", table.get("world", Page.world), 200)),
        options=_table("options", table.get("options", {})),
        settings=table["settings"],
        rival=_settings(_table("rival", table.get("rival", {}))),
        algorithm_defaults=_truth("algorithm_defaults", table.get("algorithm_defaults", True)),
        episodes=counts["last_episode"],
        step=counts["step"],
        episode=counts["episode"] or counts["sweep"],
        view=_choice("view", table.get("view", ""), VIEWS),
        tab=_choice("tab", table.get("tab", ""), TABS),
        name=table.get("name", ""),
        chapter=Chapter(table.get("chapter", Page.chapter)),
        figure=tuple(table.get("figure", ())),
    )


def _world(name: str) -> str:
    if built_in := built_in_name(name):
        return built_in
    if name.lower().endswith(SUFFIXES):
        return name
    raise InputError(
        f"{unknown('world', name, BUILT_IN)} "
        "A lesson runs no code, so its world is a built-in one, or a map or MDP file in its folder."
    )


def _words(key: str, value: Any, longest: int) -> str:
    """On one line, since the screen does the wrapping."""
    if not isinstance(value, str) or not (text := " ".join(value.split())):
        raise InputError(f"{key} must be some text in quotes, not {brief(value)}.")
    if len(text) > longest:
        raise InputError(f"{key} can have at most {longest} characters, and has {len(text):,}.")
    if control := re.search(r"[\x00-\x1f\x7f-\x9f]", text):
        raise InputError(f"{key} holds the control character {control[0]!r}. Write a backslash as \\\\.")
    return text


def _count(key: str, value: Any) -> int:
    with suppress(InputError):
        if (count := parse_count(key, value)) <= LATEST_STOP:
            return count
    raise InputError(f"{key} must be a whole number from 0 to {LATEST_STOP:,}, not {brief(value)}.")


def _truth(key: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{key} must be true or false, not {brief(value)}.")
    return value


def _choice(key: str, value: Any, choices: tuple[str, ...]) -> str:
    for choice in ("", *choices):
        if choice.lower() == str(value).strip().lower():
            return choice
    raise unknown(key, str(value)[:80], choices)
