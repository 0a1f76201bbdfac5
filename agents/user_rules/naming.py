"""Finds users' rules among the settings that were given, and loads them. It is quick to import."""

import re
import warnings
from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any

from qtui.agents.algorithms import RULES, USER_RULES

_FILE = re.compile(r"(.+\.py)(@[0-9a-f]{8})?", re.IGNORECASE)


def with_rules_loaded(
    settings: Mapping[str, Any],
    tell: Callable[[str], object] = warnings.warn,
    announce: Callable[[str], object] = lambda name: None,
) -> dict[str, Any]:
    """`settings`, with each file or function in `algorithm` loaded, and replaced by its name.

    Never give it what a guest typed or a file holds. `tell` gets the note of a rule that runs interpreted,
    and `announce` the name of each file before it is compiled, which takes a second or two.
    """

    def loaded(given: Any) -> Any:
        if isinstance(given, list | tuple):
            return list(map(loaded, given))
        if isinstance(given, str) and "," in given and ".py" in given.lower():
            return ",".join(map(loaded, given.split(",")))
        if isinstance(given, str) and given in USER_RULES:  # a run's own setting: its file may be anywhere
            return given
        if isinstance(given, str | PathLike) and (file := _FILE.fullmatch(str(given).strip())):
            announce(given := file[1])
        elif not callable(given):
            return given
        from qtui.agents.user_rules.loading import load_rule

        if note := RULES[name := load_rule(given)].note:
            tell(note)
        return name

    return {name: loaded(value) if name == "algorithm" else value for name, value in settings.items()}
