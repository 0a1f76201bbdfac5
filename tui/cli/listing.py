"""`qtui list`: what there is to choose from."""

from collections.abc import Iterator, Mapping

import click

from qtui.agents.algorithms import RULES
from qtui.agents.experiments.book import BOOK
from qtui.agents.notation import counted
from qtui.agents.presets import PRESETS
from qtui.agents.settings import LEVEL_OF, flag_of
from qtui.envs.catalog import BUILT_IN
from qtui.tui.cli.printing import Line, paragraph, print_lines

Entries = Mapping[str, tuple[str, str]]  # by name: what it is, and its details

_EXPLORATIONS = {
    "epsilon-greedy": "A random action with probability ε, and else a best one.",
    "boltzmann": "Each action in proportion to exp(Q / τ).",
    "noise": "The best action after normal noise is added to each value.",
}
_NAME_WIDTH = max(map(len, BUILT_IN))


@click.command()
def command() -> None:
    """Show the worlds, presets, algorithms and ways of exploring."""
    worlds = {
        name: (f"{entry.summary}.", _listed("--set ", entry.options.__struct_fields__))
        for name, entry in BUILT_IN.items()
    }
    presets = {
        name: (preset.text, f"{preset.world}, {counted(preset.episodes, 'episode')}")
        for name, preset in PRESETS.items()
    }
    figures = {name: (f"{figure.title}.", "") for name, figure in BOOK.items()}
    algorithms = {
        name: (rule.summary, _listed("", tuple(map(flag_of, rule.settings)))) for name, rule in RULES.items()
    }
    explorations = {name: (_EXPLORATIONS[name], flag_of(level)) for name, level in LEVEL_OF.items()}
    print_lines(
        [
            *_section("Worlds", "qtui WORLD [--set NAME=VALUE]", worlds),
            *paragraph("A Gymnasium id or a map file (.txt or .toml) is a world too.", lead=("  ", "")),
            [],
            *_section("Presets", "qtui --preset NAME", presets),
            [],
            *_section("The book's figures", "qtui compare --preset NAME", figures),
            [],
            *_section("Algorithms", "--algorithm NAME", algorithms),
            [],
            *_section("Explorations", "--exploration NAME", explorations),
        ]
    )


def _listed(lead: str, names: tuple[str, ...]) -> str:
    return lead + ", ".join(names) if names else ""


def _section(title: str, usage: str, entries: Entries) -> Iterator[Line]:
    yield [(f"{title:<{_NAME_WIDTH + 4}}", "bold"), (usage, "faint")]
    for name, (text, details) in entries.items():
        yield from paragraph(text, lead=(f"  {name:<{_NAME_WIDTH}}  ", "accent"))
        if details:
            yield from paragraph(details, "faint", (" " * (_NAME_WIDTH + 4), ""))
