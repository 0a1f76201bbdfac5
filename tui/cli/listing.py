"""`qtui list`: what there is to choose from."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from qtui.agents.algorithms import PLANNERS, RULES
from qtui.agents.experiments.book import BOOK
from qtui.agents.lessons.lesson import Page
from qtui.agents.notation import counted
from qtui.agents.presets import COURSE, PRESETS
from qtui.agents.settings import LEVEL_OF, flag_of
from qtui.envs.catalog import BUILT_IN
from qtui.envs.chapters import Chapter
from qtui.envs.maps.grid import RULE_NAMES
from qtui.tui.cli.printing import PrintedLine, paragraph, print_lines


class Listed(NamedTuple):
    """One name in the list."""

    name: str
    text: str
    details: str = ""
    chapter: int = 0


_EXPLORATIONS = {
    "epsilon-greedy": "A random action with probability ε, and else a best one.",
    "boltzmann": "Each action in proportion to exp(Q / τ).",
    "noise": "The best action after normal noise is added to each value.",
    "ucb": "The best action after c·√(ln t / N) is added to each value; an untried one first.",
}
_NAME_WIDTH = max(map(len, [*BUILT_IN, *PRESETS, *RULES]))


@click.command()
def command() -> None:
    """Show the worlds, algorithms and presets, by the book's chapters."""
    print_lines(_lines())


def _lines() -> Iterator[PrintedLine]:
    kinds = _kinds()
    for chapter in Chapter:
        sections = {
            kind: [each for each in listed if each.chapter == chapter] for kind, listed in kinds.items()
        }
        if any(sections.values()):
            yield [(chapter.heading, "bold")]
            for (title, usage), listed in sections.items():
                yield from _section(title, usage, listed)
            yield []
    yield [("For every chapter", "bold")]
    course = [
        Listed(each.pages[0].name, f"{each.title}, in {counted(len(each.pages), 'page')}.") for each in COURSE
    ]
    yield from _section("The course", "qtui --preset NAME, and then . and , turn the pages", course)
    explorations = [Listed(name, _EXPLORATIONS[name], flag_of(level)) for name, level in LEVEL_OF.items()]
    yield from _section("Explorations", "--exploration NAME", explorations)
    own = [
        Listed("FILE", "A map (.txt, .csv or .toml) or an MDP (.toml)."),
        Listed("ID", "A Gymnasium environment."),
        Listed("map rules", "These change any world that is a map.", f"--set {', '.join(RULE_NAMES)}"),
    ]
    yield from _section("Your own worlds", "qtui FILE | ID", own)


def _kinds() -> dict[tuple[str, str], list[Listed]]:
    """What there is, by its title and its usage."""
    return {
        ("Worlds", "qtui NAME [--set OPTION=VALUE]"): [
            Listed(name, f"{entry.summary}.", _options(entry.options.__struct_fields__), entry.chapter)
            for name, entry in BUILT_IN.items()
        ],
        ("Algorithms", "--algorithm NAME"): [
            Listed(name, rule.summary, ", ".join(map(flag_of, rule.settings)), rule.chapter)
            for name, rule in (RULES | PLANNERS).items()
        ],
        ("Presets", "qtui --preset NAME"): [
            Listed(name, preset.text, _preset_details(preset), preset.chapter)
            for name, preset in PRESETS.items()
        ],
        ("The book's figures", "qtui compare --preset NAME"): [
            Listed(name, f"{figure.title}.", "", int(re.findall(r"\d+", name)[0]))
            for name, figure in BOOK.items()
        ],
    }


def _preset_details(preset: Page) -> str:
    plans = preset.settings.get("algorithm") in PLANNERS
    return f"{preset.world}, {'until it converges' if plans else counted(preset.episodes, 'episode')}"


def _options(names: tuple[str, ...]) -> str:
    if set(RULE_NAMES) <= set(names):
        names = (*(name for name in names if name not in RULE_NAMES), "map rules")
    return f"--set {', '.join(names)}" if names else ""


def _section(title: str, usage: str, listed: Sequence[Listed]) -> Iterator[PrintedLine]:
    if listed:
        yield [(f" {title:<{_NAME_WIDTH + 3}}", "muted"), (usage, "faint")]
    for name, text, details, _ in listed:
        yield from paragraph(text, lead=(f"  {name:<{_NAME_WIDTH}}  ", "accent"))
        if details:
            yield from paragraph(details, "faint", (" " * (_NAME_WIDTH + 4), ""))
