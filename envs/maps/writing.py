"""A map as the text of a file."""

import json

from qtui.envs.errors import InputError
from qtui.envs.maps.grid import RULE_NAMES, GridMap, MapRules
from qtui.envs.options import given_fields


def to_toml(grid: GridMap) -> str:
    # JSON and TOML spell numbers, flags, strings and lists alike.
    lines = [f"{name} = {json.dumps(getattr(grid, name))}" for name in _changed_rules(grid)]
    lines += ['map = """', *grid.rows, '"""']
    for letter, cell in grid.cells.items():
        lines += ["", f"[cells.{letter if letter.isalnum() else json.dumps(letter)}]"]
        lines += [f"{name} = {json.dumps(value)}" for name, value in given_fields(cell).items()]
    return "\n".join(lines) + "\n"


def needs_toml(grid: GridMap) -> bool:
    return bool(grid.cells or _changed_rules(grid))


def to_text(grid: GridMap) -> str:
    if needs_toml(grid):
        lost = ", ".join(_changed_rules(grid) + (["own letters"] if grid.cells else []))
        raise InputError(f"A plain grid cannot hold this map's {lost}: save it as a .toml file.")
    return "\n".join(grid.rows) + "\n"


def _changed_rules(grid: GridMap) -> list[str]:
    return [name for name in RULE_NAMES if getattr(grid, name) != getattr(MapRules(), name)]
