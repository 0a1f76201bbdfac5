"""Judging eligibility traces: each step's changes must be one TD error, shared out along the traces."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qtui.agents.scripts.checker.evidence import Evidence
from qtui.agents.scripts.checker.findings import Arithmetic, Finding
from qtui.agents.scripts.checker.samples import Samples, across, at
from qtui.agents.scripts.checker.updates.fitting import rounding_of
from qtui.agents.scripts.following.steps import OTHER, Steps
from qtui.agents.timeline.timeline import Cell

FAINT = 0.011  # a script may drop traces below this


class TraceKind(NamedTuple):
    """One way in which a script may keep its eligibility traces."""

    kept: bool  # from one episode to the next: the mistake
    cut: str  # by an action that is not "best", or not the "first" best; or never
    growth: str  # "accumulating", "replacing", or "clearing" the state's other traces too


KINDS = [
    TraceKind(*kind)
    for kind in itertools.product(
        (False, True), ("", "best", "first"), ("accumulating", "replacing", "clearing")
    )
]


class TraceJudge:
    """Takes the traces out of a run's updates, which leaves one-step updates to be judged as any others."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._fading: float | None = None  # γλ
        self._kinds: dict[TraceKind, dict[Cell, float]] = {kind: {} for kind in KINDS}  # that still fit

    def without_traces(self, steps: Steps, s: Samples) -> Samples | None:
        """None if no kind of traces gives the changes."""
        others = steps.changes[steps.changes["why"] == OTHER]
        moves: list[dict[Cell, float]] = [{} for _ in range(len(s))]
        positions = np.searchsorted(steps.step, others["step"]).tolist()
        for position, (state, action, old, new) in zip(
            positions, others[["state", "action", "old", "new"]].tolist(), strict=True
        ):
            if new != old and old == old:
                moves[position][state, action] = new - old
        if (fading := self._fading or _fading(s, moves)) is None:
            return None
        slack = (
            4
            * rounding_of(s)
            * np.maximum(np.abs(others["new"]).max(initial=0), np.abs(s.new) + np.abs(s.old))
        ).tolist()
        for kind, traces in list(self._kinds.items()):
            traces = dict(traces)
            if (own := _own_traces(kind, traces, fading, s, moves, slack)) is not None:
                # The kinds after it are tried only if it fails later, and then start without traces.
                self._kinds = {kind: traces} | {
                    each: {} for each in KINDS if each > kind or (each.kept == kind.kept and each != kind)
                }
                self._fading = fading
                self._tell(kind, fading, s, moves)
                new = s.old + (s.new - s.old) / np.array(own)
                return replace(s, new=new, strays=np.zeros_like(s.strays))
        return None

    def _tell(self, kind: TraceKind, fading: float, s: Samples, moves: list[dict[Cell, float]]) -> None:
        growth = "accumulating" if kind.growth == "accumulating" else "replacing"
        cut = ", and an action that is not greedy cuts them" if kind.cut else ""
        self._evidence.notes["traces"] = f"The traces are {growth}, and fade by γλ = {fading:g}{cut}."
        visited: set[Cell] = set()
        for i in range(len(s)) if kind.kept else ():
            visited = set() if i and s.last[i - 1] else visited
            visited.add((int(s.state[i]), int(s.action[i])))
            if s.nth_episode[i] and (stale := [cell for cell in moves[i] if cell not in visited]):
                cell = max(stale, key=lambda cell: abs(moves[i][cell]))
                message = "The traces survive the episode's end: a step changes values of an earlier one."
                change = "the change of Q({},{})".format(*cell)
                expected, actual = (Arithmetic(*cell, change, "", by) for by in (0.0, moves[i][cell]))
                self._evidence.add(Finding("traces-not-reset", int(s.step[i]), message, expected, actual))
                return


def _fading(s: Samples, moves: list[dict[Cell, float]]) -> float | None:
    """The commonest ratio of the previous step's cell's change to that of a step's own."""
    cells = list(zip(s.state.tolist(), s.action.tolist(), strict=True))
    own = (s.new - s.old).tolist()
    ratios = np.array(
        [moves[i][cells[i - 1]] / own[i] for i in range(1, len(s)) if own[i] and cells[i - 1] in moves[i]]
    )
    ratios = ratios[(ratios > 0) & (ratios <= 1.0001)]
    if not len(ratios):
        return None
    rounded, counts = np.unique(ratios.round(5), return_counts=True)
    if counts.max() < 2:
        return None
    return float(f"{np.median(ratios[ratios.round(5) == rounded[counts.argmax()]]):.6g}")


def _own_traces(
    kind: TraceKind,
    traces: dict[Cell, float],
    fading: float,
    s: Samples,
    moves: list[dict[Cell, float]],
    slack: list[float],
) -> list[float] | None:
    """Each step's trace for its own cell, if this kind gives every other change. It updates `traces`."""
    # An action was chosen before the previous step's update, from the row that that step saw as next.
    chosen_from = np.where(np.roll(s.last, 1)[:, None], s.row, np.roll(s.next_row, 1, axis=0))
    chosen_from[0] = s.row[0]
    cuts = {
        "": np.zeros(len(s), np.bool_),
        "best": at(chosen_from, s.action) < across(np.maximum, chosen_from),
        "first": s.action != chosen_from.argmax(axis=1),
    }[kind.cut]
    own, width = [], s.row.shape[1]
    columns = s.state.tolist(), s.action.tolist(), (s.new - s.old).tolist(), cuts.tolist(), s.last.tolist()
    for state, action, change, cut, last, moved, margin in zip(*columns, moves, slack, strict=True):
        if cut:
            traces.clear()
        if kind.growth == "clearing":
            for other in range(width):
                traces.pop((state, other), None)
        mine = 1 + traces.pop((state, action), 0.0) * (kind.growth == "accumulating")
        unit = change / mine
        if any(abs(by) > margin and cell not in traces for cell, by in moved.items()):
            return None
        for cell, trace in list(traces.items()):
            by = moved.get(cell, 0.0)
            if abs(by - unit * trace) > margin * (1 + trace) + 1e-4 * abs(by) and (by or trace > FAINT):
                return None
            if trace > 1e-13:
                traces[cell] = trace * fading
            else:
                del traces[cell]
        traces[state, action] = mine * fading
        own.append(mine)
        if last and not kind.kept:
            traces.clear()
    return own
