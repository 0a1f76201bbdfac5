"""A policy that the user gives as a table's file or an array, turned into the `policy` setting."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from qtui.agents.fixed_policy import table_policy
from qtui.agents.settings import POLICIES, TABLE_POLICY
from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path
from qtui.envs.world import World


def with_policy_read(changes: Mapping[str, Any], world: World, *, trusted: bool = True) -> dict[str, Any]:
    """Changes to settings, in which a policy that is a file or an array has become a setting's text."""
    return {
        name: read_policy(value, world, trusted=trusted) if name == "policy" else value
        for name, value in changes.items()
    }


def read_policy(policy: Any, world: World, *, trusted: bool = True) -> str:
    """The setting for `random`, `optimal`, a table's file or an array."""
    from qtui.agents.saving.tables import load_table

    if not isinstance(policy, str | Path):
        table = np.asarray(policy, np.float64)
        if table.shape != world.shape or not np.isfinite(table[world.legal]).all():
            raise InputError(f"A policy for {world.title} is a table of numbers of shape {world.shape}.")
        return table_policy(world, table)
    text = str(policy).strip()
    if text.lower() in POLICIES or TABLE_POLICY.fullmatch(text):
        return text
    if not trusted:
        raise InputError("The policy must be random or optimal: no file is read here.")
    if not (path := typed_path(text)).exists():
        raise InputError(f"The policy must be random, optimal or a table's file, and there is no {text}.")
    return table_policy(world, load_table(path, world), path.name)
