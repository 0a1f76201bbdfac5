"""Listing what a script can reach that might be a table. Nothing of the script's is called."""

import sys
from collections import deque
from collections.abc import Iterator
from itertools import islice
from types import FrameType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from qtui.agents.scripts.probe.frames import is_users

DEEPEST = 3  # attributes and items below a variable
MOST_ITEMS = 8  # of one list or dict
MOST_OBJECTS = 2000


def reachable(frames: list[FrameType]) -> Iterator[tuple[str, FrameType, Any]]:
    """Each array, DataFrame, list and dict once, under its shortest name in the outermost frame."""
    queue = deque(
        (name, frame, value, 0)
        for frame in reversed(frames)
        for name, value in [*frame.f_globals.items(), *frame.f_locals.items()]
        if name.isidentifier() and not name.startswith("__")
    )
    seen: set[int] = set()
    while queue and len(seen) < MOST_OBJECTS:
        name, frame, value, depth = queue.popleft()
        if id(value) in seen or isinstance(value, int | float | str):
            continue
        seen.add(id(value))
        if isinstance(value, np.ndarray | list | dict) or type(value).__name__ == "DataFrame":
            yield name, frame, value
        if depth < DEEPEST:
            queue.extend((name + path, frame, part, depth + 1) for path, part in _parts(value))


def _parts(value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, dict):
        items = islice(dict.items(value), 4 * MOST_ITEMS)
        return [
            (f"[{key!r}]", part)
            for key, part in items
            if type(key) is str or (len(value) <= MOST_ITEMS and type(key) in (int, float))
        ]
    if isinstance(value, list | tuple):
        return [(f"[{at}]", part) for at, part in enumerate(value)] if len(value) <= MOST_ITEMS else []
    if isinstance(value, FunctionType):
        return _enclosed(value) if is_users(value.__code__.co_filename) else []
    if not (isinstance(value, SimpleNamespace) or _made_by_user(value)):
        return []
    slots = [name for name in getattr(type(value), "__slots__", ()) if hasattr(value, name)]
    attributes = {name: getattr(value, name) for name in slots} | dict(getattr(value, "__dict__", {}))
    return [
        (f".{name}", part) for name, part in attributes.items() if name.isidentifier() and name[:2] != "__"
    ]


def _enclosed(function: FunctionType) -> list[tuple[str, Any]]:
    cells = enumerate(function.__closure__ or ())
    try:
        return [(f".__closure__[{at}].cell_contents", cell.cell_contents) for at, cell in cells]
    except ValueError:  # not filled yet
        return []


def _made_by_user(value: Any) -> bool:
    if not isinstance(value, ModuleType):
        value = sys.modules.get((value if isinstance(value, type) else type(value)).__module__)
    file = vars(value).get("__file__") if value is not None else None
    return file is not None and is_users(file)
