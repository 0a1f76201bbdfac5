"""`observe`, `Watch` and `--q`: a table that the script or its user points out."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from types import CodeType, FrameType, ModuleType
from typing import Any

from . import events, sites, tables
from .channel import send, share
from .labels import is_array, label_of, number_of, plain

FUNCTION = "the given function"  # as a table's name


class GivenTable:
    """A table that is worked out by a function. It has no writes to follow, so its values are compared."""

    def __init__(self) -> None:
        self.active = False
        self.name = FUNCTION
        self.function: Callable[[], Any] | None = None
        self.expression: CodeType | None = None
        self.number = 0
        self._values: Any = None
        self._sites: dict[int, int] = {}

    def compare(self, site: int = 0) -> None:
        if self.function:
            table = self.function()
        else:
            frame = sys._getframe(2)
            try:
                table = eval(self.expression or "", {**frame.f_globals, **frame.f_locals})
            except Exception:
                return
        if (known := tables.PLACES.get(id(table))) and not known.path:
            self.number = _chosen(known)
        elif is_array(table) and table.dtype.kind in "fiu":
            self._compare_array(tables.floats_of(table), site)
        elif table is not None and self.function and (root := tables.follow(table, self.name)):
            self.number = _chosen(root)

    def _compare_array(self, values: Any, site: int) -> None:
        before, self._values = self._values, values
        if before is None or before.shape != values.shape:
            self.number = tables.KeyPlace(None, (), False).number
            facts = {"shape": tuple(values.shape), "given": True}
            share(events.TABLE, self.number, self.name, facts, values.tobytes())
            return
        changed = (before != values).ravel().nonzero()[0]
        if site not in self._sites:
            self._sites[site] = sites.given_site(site)
        cells = changed.astype("int64").tobytes(), values.ravel()[changed].tobytes()
        send(events.WRITES, self._sites[site], self.number, cells, (), b"")


GIVEN = GivenTable()
_announced: set[int] = set()
_observing: dict[tuple[str, int], int] = {}


def _chosen(root: tables.KeyPlace) -> int:
    if root.number not in _announced:
        _announced.add(root.number)
        share(events.CHOSEN, root.number)
    return root.number


def give(q: Any) -> None:
    if callable(q):
        GIVEN.function, GIVEN.active = q, True
    elif root := tables.PLACES.get(id(q)) or tables.follow(q, "the given table"):
        GIVEN.number = _chosen(root.root)


def observe(q: Any, state: Any, action: Any, reward: Any, next_state: Any, *ends: Any) -> None:
    frame: FrameType = sys._getframe(2)
    where = frame.f_code.co_filename, frame.f_lineno
    if where not in _observing:
        _observing[where] = sites.call_site(*where, "observe", [])
    give(q)
    if callable(q):
        GIVEN.active = False
        GIVEN.compare(_observing[where])
    state, next_state = (
        plain(each) if plain(each) is not None else label_of(each) for each in (state, next_state)
    )
    step = state, label_of(action), number_of(reward), next_state, *map(bool, ends)
    send(events.OBSERVED, _observing[where], GIVEN.number, *step)


def serve_where_missing() -> None:
    """Let `from qtui.agents.scripts import observe, Watch` work in a Python that has no qtui."""
    if importlib.util.find_spec("qtui"):
        return

    def observed(
        q: Any,
        state: Any,
        action: Any,
        reward: Any,
        next_state: Any,
        terminated: Any = False,
        truncated: Any = False,
    ) -> None:
        observe(q, state, action, reward, next_state, terminated, truncated)

    def watched(env: Any, q: Any = None) -> Any:
        if q is not None:
            give(q)
        return env

    for name in ("qtui", "qtui.agents", "qtui.agents.scripts"):
        module = sys.modules[name] = ModuleType(name)
        module.__path__ = []
    vars(module).update(observe=observed, Watch=watched)
