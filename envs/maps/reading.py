"""Map files: a plain grid, or TOML with the grid under `map`."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from qtui.envs.errors import InputError, unknown
from qtui.envs.maps.grid import OWN_LETTERS, RULE_NAMES, Cell, GridMap
from qtui.envs.maps.legend import Legend, parse_legend
from qtui.envs.maps.letters import Misread, read_rows
from qtui.envs.options import brief, read_options
from qtui.envs.paths import typed_path

SUFFIXES = (".txt", ".csv", ".tsv", ".toml")
MAX_BYTES = 2_000_000
_MAP_KEY = re.compile(r"""^[ \t]*+["']?map["']?[ \t]*=""", re.MULTILINE | re.IGNORECASE)


def read_map(path: str | PathLike[str], options: Mapping[str, Any] = {}) -> GridMap:
    file = Path(path)
    try:
        with typed_path(file).open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {str(file)!r}: {getattr(error, 'strerror', error)}.") from None
    with _prefixed(f"{str(file)!r}: "):
        _check_size(len(data))
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"line {line} is not UTF-8 text. Save the map as UTF-8.") from None
        return parse_map(text, options, toml=file.suffix.lower() == ".toml")


def parse_map(text: str, options: Mapping[str, Any] = {}, *, toml: bool = False) -> GridMap:
    """`options` are rules and a `legend`. Text with a `map =` line is TOML, whatever `toml` says."""
    for name in options.keys() - {"legend", *RULE_NAMES}:
        raise unknown("option", name[:80], (*RULE_NAMES, "legend"))
    rules = dict(options)
    legend = parse_legend(rules.pop("legend", {}))
    _check_size(len(text))
    text = re.sub(r"\r+\n?", lambda end: "\n" if end[0][-1] == "\n" else "\n" * len(end[0]), text)
    text = text.removeprefix("\ufeff")
    if toml or _MAP_KEY.search(text):
        grid = _from_toml(text, legend)
    else:
        grid = GridMap(rows=_rows(text, text, (), legend))
    grid.check_start()
    return grid.with_rules(rules)


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"A map file can have at most {MAX_BYTES // 10**6} MB, and 256×256 cells.")


def _from_toml(text: str, legend: Legend) -> GridMap:
    try:
        table = _with_lower_case_keys(tomllib.loads(text))
    except RecursionError:
        raise InputError("This is not a map: its lists are nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"This is not valid TOML: {str(error)[:200]}.") from None
    for name in table:
        if name not in (known := ("map", "cells", "legend", *RULE_NAMES)):
            raise InputError(f"{_line_of(name, text)}{unknown('key', name[:80], known)}")
    cells = _own_cells(table.pop("cells", {}))
    with _prefixed(_line_of("legend", text)):
        legend = {**parse_legend(table.pop("legend", {})), **legend}
    lines = table.pop("map", None)
    if isinstance(lines, list) and all(isinstance(line, str) for line in lines):
        lines = "\n".join(lines)
    if not isinstance(lines, str):
        raise InputError('A .toml map needs its grid as text under map, such as map = """SFFG""".')
    grid = GridMap(rows=_rows(lines, text, cells, legend), cells=cells)
    for name, value in table.items():
        with _prefixed(_line_of(name, text)):
            grid = grid.with_rules({name: value})
    return grid


def _own_cells(tables: Any) -> dict[str, Cell]:
    if not isinstance(tables, dict) or not all(isinstance(table, dict) for table in tables.values()):
        raise InputError("Give each letter of your own a table such as [cells.X], with reward and ends.")
    cells = {}
    for letter, table in tables.items():
        if letter.upper() not in OWN_LETTERS or letter.upper() in cells:
            free = " ".join(own for own in OWN_LETTERS if own not in cells)
            raise InputError(f"{brief(letter)} is taken or cannot name a cell. Choose from: {free}")
        with _prefixed(f"[cells.{letter}]: "):
            if misplaced := table.keys() & {"map", *RULE_NAMES}:
                raise InputError(f"{min(misplaced)} belongs above the first [cells] table: move it up.")
            cells[letter.upper()] = read_options(Cell, _with_lower_case_keys(table), "key")
    return cells


def _with_lower_case_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    lowered = {name.lower(): value for name, value in table.items()}
    if len(lowered) < len(table):
        raise InputError("two keys differ only in letter case")
    return lowered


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


def _line_of(key: str, text: str) -> str:
    found = re.search(rf"^[ \t\[]*+{re.escape(key[:80])}\b", text, re.MULTILINE | re.IGNORECASE)
    line = found and text.count("\n", 0, found.start()) + 1
    return f"line {line}: " if line else ""


@contextmanager
def _prefixed(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
