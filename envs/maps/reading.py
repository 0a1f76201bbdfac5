"""Map files: a plain grid, or TOML with the grid under `map`."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from qtui.envs.errors import InputError, unknown
from qtui.envs.maps.grid import OWN_LETTERS, RULE_NAMES, CellRules, GridMap
from qtui.envs.maps.legend import Legend, parse_legend
from qtui.envs.maps.letters import Misread, read_rows
from qtui.envs.options import brief, read_options
from qtui.envs.text_files import (
    at_key,
    prefixed,
    toml_table,
    with_line_feeds,
    with_lower_case_keys,
)

SUFFIXES = (".txt", ".csv", ".tsv", ".toml")
MAX_BYTES = 2_000_000
_MAP_KEY = re.compile(r"""^[ \t]*+["']?map["']?[ \t]*=""", re.MULTILINE | re.IGNORECASE)


def parse_map(text: str, options: Mapping[str, Any] = {}, *, toml: bool = False) -> GridMap:
    """`options` are rules and a `legend`. Text with a `map =` line is TOML, whatever `toml` says."""
    for name in options.keys() - {"legend", *RULE_NAMES}:
        raise unknown("option", name[:80], (*RULE_NAMES, "legend"))
    rules = dict(options)
    legend = parse_legend(rules.pop("legend", {}))
    if len(text) > MAX_BYTES:
        raise InputError(f"A map file can have at most {MAX_BYTES // 10**6} MB, and 256×256 cells.")
    text = with_line_feeds(text)
    if toml or _MAP_KEY.search(text):
        grid = _from_toml(text, legend)
    else:
        grid = GridMap(rows=_rows(text, text, (), legend))
    grid.check_start()
    return grid.with_rules(rules)


def _from_toml(text: str, legend: Legend) -> GridMap:
    table = toml_table(text, ("map", "cells", "legend", "transitions", *RULE_NAMES))
    cells = _own_cells(table.pop("cells", {}))
    with at_key("legend", text):
        legend = {**parse_legend(table.pop("legend", {})), **legend}
    lines = table.pop("map", None)
    if isinstance(lines, list) and all(isinstance(line, str) for line in lines):
        lines = "\n".join(lines)
    if not isinstance(lines, str):
        raise InputError(
            'A .toml map needs its grid as text under map, such as map = """SFFG""". '
            "An MDP needs its rows under transitions."
        )
    grid = GridMap(rows=_rows(lines, text, cells, legend), cells=cells)
    for name, value in table.items():
        with at_key(name, text):
            grid = grid.with_rules({name: value})
    return grid


def _own_cells(tables: Any) -> dict[str, CellRules]:
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError("Give each letter of your own a table such as [cells.X], with reward and ends.")
    cells = {}
    for letter, table in tables.items():
        if letter.upper() not in OWN_LETTERS or letter.upper() in cells:
            free = " ".join(own for own in OWN_LETTERS if own not in cells)
            raise InputError(f"{brief(letter)} is taken or cannot name a cell. Choose from: {free}")
        with prefixed(f"[cells.{letter}]: "):
            if misplaced := table.keys() & {"map", *RULE_NAMES}:
                raise InputError(f"{min(misplaced)} belongs above the first [cells] table: move it up.")
            cells[letter.upper()] = read_options(CellRules, with_lower_case_keys(table), "key")
    return cells


def _rows(lines: str, file_text: str, own_letters: Iterable[str], legend: Legend) -> tuple[str, ...]:
    try:
        return read_rows(lines, own_letters, legend)
    except Misread as fault:
        key = _MAP_KEY.search(file_text)
        start = file_text.find(lines, key.end() if key else 0)
        # A TOML list, or a string with escapes, is not in the file letter for letter.
        before = file_text[: max(start, 0)] + lines[: fault.offset]
        line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
        place = f"line {line}" if start >= 0 else f"row {line} of map"
        raise InputError(f"{place}, column {column}: {fault}") from None
