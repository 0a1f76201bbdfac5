"""Something in the script that may be its Q-table, copied at every step."""

import re
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from qtui.agents.scripts.probe.numbering import Axes
from qtui.agents.scripts.probe.tables.readers import BLANK, UNFIT, Shot, decode, format_of
from qtui.envs.world import Bools, Floats


class Film(NamedTuple):
    """A candidate through a batch of steps; the fields are those of `Steps`."""

    before: Floats
    after: Floats
    following: Floats
    rebound: Bools


class Place:
    """An expression, and the frame in which it names a table."""

    def __init__(self, expression: str, frame: FrameType) -> None:
        self.code = compile(expression, "<q>", "eval")
        self.frame = frame
        self._global = (
            expression if expression in frame.f_globals and frame.f_locals is frame.f_globals else None
        )

    def look(self) -> Any:
        if self._global:
            return self.frame.f_globals.get(self._global)
        try:
            return eval(self.code, self.frame.f_globals, self.frame.f_locals)
        except Exception:  # not bound just now
            return None


class Candidate:
    def __init__(self, name: str, look: Callable[[], Any], axes: Axes, place: Place | None = None) -> None:
        """Raises one of UNFIT unless `look` gives a table."""
        self.name, self.look, self.axes, self.place = name, look, axes, place
        self.named_q = bool(re.search(r"(?<![a-zA-Z])q(?!u)|Q(?!u)", name.rpartition(".")[2]))
        self.table = look()
        self.format = format_of(self.table, axes)
        self.format.copy(self.table)
        self.unfit = False
        self.shots: list[Shot] = []  # one before each step
        self._ends: dict[int, Shot] = {}  # by step: the table as the step left it, if seen before the next
        self._rebound: list[int] = []

    def take(self) -> None:
        table = self.look()
        if table is not self.table:
            self._rebind(table)
        self.shots.append(self._shoot())

    def settle(self) -> None:
        """Note how the last step left the table, before the script can wipe it."""
        if self.shots and (shot := self._shoot())[1] != self.shots[-1][1]:
            self._ends.setdefault(len(self.shots) - 1, shot)

    def develop(self) -> Film:
        """The steps so far. The last shot stays, as the first of the next batch."""
        shots, shape = self.shots, self.axes.shape
        tables = decode(shots, shape)
        after = following = tables[1:]
        if ends := {
            at: shot for at, shot in self._ends.items() if at < len(after) and shot[1] != shots[at + 1][1]
        }:
            after = following.copy()
            after[list(ends)] = decode(list(ends.values()), shape)
        rebound = np.zeros(len(after), dtype=np.bool_)
        rebound[[at for at in self._rebound if at < len(after)]] = True
        self.shots, self._ends, self._rebound = shots[-1:], {}, []
        return Film(tables[:-1], after, following, rebound)

    def _shoot(self) -> Shot:
        form = self.format
        try:
            copy = form.copy(self.table)
            if len(copy) == form.size:
                return form, copy
        except UNFIT:
            pass
        try:
            form = self.format = format_of(self.table, self.axes)
            copy = form.copy(self.table)
        except UNFIT:
            copy = b"?"
        self.unfit = len(copy) != form.size
        return BLANK if self.unfit else (form, copy)

    def _rebind(self, table: Any) -> None:
        alike = type(table) is type(self.table) is np.ndarray and (
            (table.shape, table.dtype) == (self.table.shape, self.table.dtype)
        )
        try:
            form = self.format if alike else format_of(table, self.axes)
        except UNFIT:
            self.unfit = not self.format.size  # it was only ever an empty dict
            return
        self.settle()
        if self.shots:
            self._rebound.append(len(self.shots) - 1)
        self.table, self.format = table, form
