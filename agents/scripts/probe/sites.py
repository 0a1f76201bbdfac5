"""Numbers for the statements that the probe follows. qtui is told of each one once."""

from __future__ import annotations

import itertools
from typing import Any

from . import events
from .channel import share

_numbers = itertools.count(1)
_calls: dict[int, dict[str, Any]] = {}


def store_site(facts: dict[str, Any]) -> int:
    site = next(_numbers)
    share(events.STORE_SITE, site, facts)
    return site


def call_site(file: str, line: int, function: str, targets: list[str], with_state: bool = False) -> int:
    site = next(_numbers)
    _calls[site] = {
        "file": file,
        "line": line,
        "function": function,
        "targets": targets,
        "with_state": with_state,
    }
    share(events.CALL_SITE, site, _calls[site])
    return site


def given_site(call: int) -> int:
    """Changes that are found by comparing are placed at the call where they were found."""
    facts = _calls.get(call, {"file": "", "line": 0})
    return store_site({"file": facts["file"], "line": facts["line"], "learns": True})
