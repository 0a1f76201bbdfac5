"""Keeping the list of candidates, and saying which of them is the Q-table."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from types import FrameType
from typing import Any

import numpy as np

from qtui.agents.scripts.probe.numbering import Axes
from qtui.agents.scripts.probe.tables.candidate import Candidate, Film, Place
from qtui.agents.scripts.probe.tables.conduct import Conduct, Moves
from qtui.agents.scripts.probe.tables.readers import UNFIT
from qtui.agents.scripts.probe.tables.search import reachable
from qtui.envs.errors import InputError

MOST_CANDIDATES = 12


class Finder:
    def __init__(self, expression: str | None) -> None:
        try:
            compile(expression or "q", "<q>", "eval")
        except SyntaxError:
            raise InputError(
                f"--q {expression!r} is not a Python expression. Try one like agent.q."
            ) from None
        self.expression = expression
        self.candidates: list[Candidate] = []
        self.leader: Candidate | None = None
        self.rivals: list[str] = []  # names of tables that learn side by side
        self.given: Any = None
        self._conduct: dict[Candidate, Conduct] = {}
        self._dismissed: set[tuple[str, str]] = set()

    def give(self, q: Any) -> None:
        """The script itself says which table it is."""
        self.given = q

    def look_at_given(self) -> Any:
        return self.given() if callable(self.given) else self.given

    def revisit(self, frames: list[FrameType]) -> None:
        """A function that is called again has a new frame, with new local variables."""
        for candidate in self.candidates:
            if (place := candidate.place) is not None and place.frame not in frames:
                code = place.frame.f_code
                place.frame = next((frame for frame in frames if frame.f_code is code), place.frame)

    def newcomers(self, frames: list[FrameType], axes: Axes) -> list[Candidate]:
        if self.given is not None and self.expression is None:
            return [] if any(c.place is None for c in self.candidates) else [self._from_given(axes)]
        known = {id(candidate.table) for candidate in self.candidates}
        taken = self._dismissed | {_key(c.name, c.place.frame) for c in self.candidates if c.place}
        found = []
        for name, frame, value in self._sightings(frames):
            if id(value) not in known and _key(name, frame) not in taken:
                with suppress(*UNFIT):
                    place = Place(name, frame)
                    found.append(Candidate(name, place.look, axes, place))
        if self.expression is not None:
            return [] if any(c.place and c.place.frame in frames for c in self.candidates) else found[:1]
        found.sort(key=lambda candidate: (not candidate.named_q, not candidate.format.size))
        return found[: MOST_CANDIDATES - 1]

    def admit(self, newcomers: list[Candidate]) -> None:
        if newcomers[0].place is None:
            self.forget()
        for candidate in newcomers:
            candidate.take()
            self.candidates.append(candidate)
            self._conduct[candidate] = Conduct()
        oldest = [candidate for candidate in self.candidates if candidate is not self.leader]
        for candidate in oldest[: max(0, len(self.candidates) - MOST_CANDIDATES)]:
            self._drop(candidate)

    def forget(self) -> None:
        self.candidates.clear()
        self._conduct.clear()
        self.leader = None

    def develop(self, moves: Moves) -> Iterator[tuple[slice, Candidate | None, Film | None]]:
        """The batch in stretches, each with the table that the script was then using."""
        films = {candidate: candidate.develop() for candidate in self.candidates}
        named = self.expression is not None or self.given is not None
        if len(films) == 1 and self.leader in films and (named or self._conduct[self.leader].changed > 200):
            yield slice(0, len(moves.state)), self.leader, films[self.leader]
            return
        moved = {candidate: self._conduct[candidate].watch(film, moves) for candidate, film in films.items()}
        field = self.candidates if named else self._field()
        if self.leader not in field or not self._conduct[self.leader].learner:
            self.leader = max(field, key=self._promise, default=None)
        start = 0
        learners = [c for c in field if self._conduct[c].learner and moved[c].any()]
        if learners and learners != [self.leader]:
            edges = [0, *(np.flatnonzero(np.diff(moves.episode)) + 1).tolist(), len(moves.state)]
            for begin, end in pairwise(edges):
                movers = {c: films[c].after[end - 1] for c in learners if moved[c][begin:end].any()}
                if movers and (leader := self._pick(movers)) is not self.leader:
                    if self.leader and self._conduct[self.leader].changed and begin > start:
                        yield slice(start, begin), self.leader, films[self.leader]
                        start = begin
                    self.leader = leader
        yield slice(start, len(moves.state)), self.leader, films[self.leader] if self.leader else None

    def _drop(self, candidate: Candidate) -> None:
        self.candidates.remove(candidate)
        del self._conduct[candidate]

    def _field(self) -> list[Candidate]:
        for candidate, conduct in list(self._conduct.items()):
            if candidate.unfit or (conduct.counter and conduct.changed >= 50):
                self._drop(candidate)
                if candidate.place:
                    self._dismissed.add(_key(candidate.name, candidate.place.frame))
        field = [c for c in self.candidates if not self._conduct[c].counter and (c.format.size or c.named_q)]
        return [c for c in field if c.named_q or not self._conduct[c].aside] or field

    def _promise(self, candidate: Candidate) -> tuple[bool, ...]:
        conduct = self._conduct[candidate]
        return conduct.learner, conduct.changed > 0, candidate.named_q, candidate is self.leader

    def _pick(self, movers: dict[Candidate, Any]) -> Candidate:
        """Of the tables that learnt in one episode. Several names for the same numbers are no rivals."""
        field = [candidate for candidate in movers if candidate.named_q] or list(movers)
        if len({movers[candidate].tobytes() for candidate in field}) > 1:
            self.rivals = sorted({*self.rivals, *(candidate.name for candidate in field)})
        return self.leader if self.leader in field else field[0]

    def _sightings(self, frames: list[FrameType]) -> Iterator[tuple[str, FrameType, Any]]:
        if self.expression is None:
            return reachable(frames)
        return ((self.expression, frame, Place(self.expression, frame).look()) for frame in reversed(frames))

    def _from_given(self, axes: Axes) -> Candidate:
        try:
            return Candidate("q", self.look_at_given, axes)
        except UNFIT as error:
            raise InputError(
                f"The q given to Watch or observe is not a table of {len(axes.states)} states by "
                f"{len(axes.actions)} actions ({error}). Pass the table, or a function that returns it."
            ) from None


def _key(name: str, frame: FrameType) -> tuple[str, str]:
    return name, frame.f_code.co_qualname
