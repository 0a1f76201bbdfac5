"""A script's step in words. A formula is shown only where it gives the number that the script wrote."""

import linecache
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qtui.agents.explain.explanation import (
    CHOOSE,
    TARGET,
    UPDATE,
    Explanation,
    act_line,
    observe_line,
    what_happened,
)
from qtui.agents.explain.lines import ROOM, Line, Mark, Span, fitted, line
from qtui.agents.loop.backup import moved_towards, td_target
from qtui.agents.loop.records import NO_CHOICE, NONE, Backup, Choice, Experience, Reason, Records, Update
from qtui.agents.notation import counted, number, operand, symbol
from qtui.agents.scripts.checker.findings import RULES, Learning
from qtui.agents.scripts.timeline.segment import outcomes_of
from qtui.envs.world import Floats, World

_TOLERANCE = 1e-5  # allows for float32
_MOST_MARKS = 1024


class Witnessed(NamedTuple):
    world: World
    number: int
    steps: Records  # just this one
    changes: Records  # its own
    q: Floats  # after it
    file: str
    line: int


class _Fit(NamedTuple):
    term: str
    action: int
    bootstrap: float
    target: float
    alpha: float


def told(seen: Witnessed, learning: Learning) -> tuple[Update, Explanation]:
    world, changes = seen.world, seen.changes
    step = dict(zip(seen.steps.dtype.names or (), seen.steps[0].item(), strict=True))
    state, action, terminated = step["state"], step["action"], step["terminated"]
    before = seen.q.copy()
    before[changes["state"], changes["action"]] = changes["old"]
    others = changes[(changes["state"] != state) | (changes["action"] != action)]
    ties = int(np.count_nonzero(before[state] == before[state].max()))
    experience = Experience(
        seen.number,
        step["episode"],
        step["episode_step"],
        step["episode_return"],
        state,
        Choice(action, Reason.UNKNOWN, math.nan, ties),
        int(outcomes_of(seen.steps, world)[0]),
        step["reward"],
        step["next_state"],
        terminated,
        step["last"] and not terminated,
        NO_CHOICE,
        math.nan,
        math.nan,
        0,
    )
    fit = next(_fits(experience, before[step["next_state"]], step["old"], step["new"], learning), None)
    backup = Backup(
        state, action, *(fit[1:4] if fit else (NONE, math.nan, math.nan)), step["old"], step["new"]
    )
    event, moved = what_happened(world, state, action, experience.outcome)
    act = act_line(world, experience._replace(truncated=False), event, moved)
    row_max = "not the best" if step["explored"] else f"one of {ties} best" if ties > 1 else "the best"
    lines = (
        observe_line(world, experience),
        line(CHOOSE, f"a = {symbol(world, state, action)}", note=row_max),
        act._replace(note="; ".join(filter(None, [act.note, "time limit" * experience.truncated]))),
        _target_line(experience, backup, fit, learning),
        _update_line(world, backup, fit),
        *([_others_line(world, others)] if len(others) else []),
        line("script", f"{Path(seen.file).name}:{seen.line}", note=_source(seen.file, seen.line)),
    )
    few = len(others) <= min(_MOST_MARKS, seen.q.size // 2)  # a network moves every value
    marks = tuple(Mark(cell[0], cell[1], 1.0) for cell in others[["state", "action"]].tolist()) if few else ()
    return Update(experience, backup), Explanation(lines, event, moved, marks)


def _source(file: str, number: int) -> str:
    return linecache.getline(file, number).strip()


def _fits(step: Experience, onward: Floats, old: float, new: float, learning: Learning) -> Iterator[_Fit]:
    alpha, gamma = learning.alpha, learning.gamma
    if gamma is None and (step.terminated or onward.max() == 0):
        gamma = 1.0  # any will do, against zero
    if alpha is None or gamma is None:
        return
    sources = [("max Q(s',·)", int(onward.argmax()), float(onward.max()))]
    if step.terminated:
        sources = [("", NONE, 0.0)]
    elif learning.rule == "sarsa":
        sources = [("Q(s',a')", action, value) for action, value in enumerate(onward.tolist())]
    elif learning.rule == "expected-sarsa" and alpha * gamma and not learning.alpha_decays:
        mean = (old + (new - old) / alpha - step.reward) / gamma
        sources = [("Σπ·Q(s',·)", NONE, float(np.clip(mean, onward.min(), onward.max())))]
    for term, action, bootstrap in sources:
        target, rate = td_target(step.reward, gamma, bootstrap), alpha
        if learning.alpha_decays and target != old != new and len(sources) == 1:
            rate = min(max((new - old) / (target - old), 0.0), 1.0)
        if abs(moved_towards(old, target, rate) - new) <= _TOLERANCE * max(abs(old), abs(new)):
            yield _Fit(term, action, bootstrap, target, rate)


def _target_line(step: Experience, backup: Backup, fit: _Fit | None, learning: Learning) -> Line:
    if fit and step.terminated:
        return line(TARGET, f"r = {number(fit.target)}", note="terminal, so no bootstrap")
    if fit:
        numbers = f" = {number(step.reward)} + {'γ' if learning.gamma is None else number(learning.gamma)} × "
        source = Span(number(fit.bootstrap), "source")
        return line(TARGET, "r + γ·", Span(fit.term, "term"), numbers, source, f" = {number(fit.target)}")
    if backup.new == backup.old:
        return line(TARGET, "unknown", note="the value did not move")
    if learning.alpha is None or learning.gamma is None:
        missing = "α" if learning.alpha is None else "γ"
        return line(TARGET, "unknown", note=f"the updates have not shown {missing}")
    return line(TARGET, "unknown", note=f"not that of {RULES[learning.rule or 'q-learning']} at this α and γ")


def _update_line(world: World, backup: Backup, fit: _Fit | None) -> Line:
    cell, old = f"Q(s,{symbol(world, backup.state, backup.action)})", backup.old
    new = Span(number(backup.new), "updated")
    if fit:
        sum_ = f"{number(old)} + {number(fit.alpha)} × ({number(fit.target)} - {operand(old)})"
        return line(UPDATE, f"{cell} = {sum_} = ", new)
    if backup.new == old:
        return line(UPDATE, f"{cell} stays ", new)
    return line(UPDATE, f"{cell} was {number(old)}, and is ", new)


def _others_line(world: World, others: Records) -> Line:
    text = counted(len(others), "other value")
    largest = others[np.argsort(-np.abs(others["new"] - others["old"]), kind="stable")[:8]]
    values = (
        f"Q({state},{symbol(world, state, action)}) = {number(new)}"
        for state, action, new in largest[["state", "action", "new"]].tolist()
    )
    return line("also", text, note=fitted(values, ", ", ROOM - len(text) - 2))
