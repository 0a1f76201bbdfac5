"""A script's step as text: its own lines with their numbers, and the rule's target where that fits."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qtui.agents.explain.explanation import CHOOSE, UPDATE, Explanation, act_line, observe_line, what_happened
from qtui.agents.explain.lines import Line, Mark, UpdateContext, change_line, line, target_line, writes_line
from qtui.agents.loop import bootstraps
from qtui.agents.loop.backup import moved_towards, td_target
from qtui.agents.loop.records import (
    NO_CHOICE,
    NONE,
    WRITE,
    Backup,
    Choice,
    Experience,
    Reason,
    Records,
    Update,
)
from qtui.agents.notation import counted, symbol
from qtui.agents.scripts.checker.findings import Learning
from qtui.agents.scripts.following.sites import Site
from qtui.agents.scripts.timeline.segment import outcomes_of
from qtui.agents.settings import Settings
from qtui.envs.world import Floats, World

_TOLERANCE = 1e-5  # allows for float32
_MOST_MARKS = 1024


class Witnessed(NamedTuple):
    """One recorded step, with all that is needed to explain it."""

    world: World
    number: int
    steps: Records  # just this one
    changes: Records  # its own
    q: Floats  # after it
    site: Site
    numbers: bytes  # of the site's lines


class _Target(NamedTuple):
    """An update's target, with the value that it bootstrapped from."""

    term: str
    action: int
    bootstrap: float
    target: float


def explained(seen: Witnessed, learning: Learning) -> tuple[Update, Explanation]:
    world, changes = seen.world, seen.changes
    step = dict(zip(seen.steps.dtype.names or (), seen.steps[0].item(), strict=True))
    state, action, terminated = step["state"], step["action"], step["terminated"]
    before = seen.q.copy()
    before[changes["state"][::-1], changes["action"][::-1]] = changes["old"][::-1]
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
    used = experience._replace(reward=step["used"])
    target = next(_targets(used, before[step["next_state"]], step["old"], step["new"], learning), None)
    backup = Backup(
        state, action, *(target[1:] if target else (NONE, math.nan, math.nan)), step["old"], step["new"]
    )
    writes = np.zeros(len(others), WRITE)
    for name in ("state", "action", "old", "new"):
        writes[name] = others[name]
    settings = Settings(gamma=min(learning.gamma or 0.0, 1.0))
    context = UpdateContext(world, settings, None, used, backup, seen.q, None, (), writes, len(writes))  # type: ignore[arg-type]
    event, moved = what_happened(world, state, action, experience.outcome)
    act = act_line(world, experience._replace(truncated=False), event, moved)
    standing = "not the best" if step["explored"] else f"one of {ties} best" if ties > 1 else "the best"
    lines = [
        observe_line(world, experience),
        line(CHOOSE, f"a = {symbol(world, state, action)}", note=standing),
        act._replace(note="; ".join(filter(None, [act.note, "time limit" if experience.truncated else ""]))),
    ]
    if learning.rule in ("value-iteration", "policy-iteration", "policy-evaluation"):
        del lines[1:]
    if target:
        lines.append(target_line(context, target.term))
    lines += _own_lines(seen, step["shown_old"], step["shown_new"], bool(target)) or [change_line(context)]
    if len(others):
        lines.append(writes_line(context, "also", counted(len(others), "other value"), writes[:_MOST_MARKS]))
    few = len(others) <= min(_MOST_MARKS, seen.q.size // 2)  # a network moves every value
    marks = tuple(Mark(cell[0], cell[1], 1.0) for cell in others[["state", "action"]].tolist()) if few else ()
    return Update(experience, backup), Explanation(tuple(lines), event, moved, marks)


def _own_lines(seen: Witnessed, old: float, new: float, has_target: bool) -> list[Line]:
    """The store is the update. The lines that feed it come after it if the target has been told already."""
    if not (lines := seen.site.shown(seen.numbers, old, new)):
        return []
    *feeds, store = lines
    feeds = [feed for feed in feeds if feed.text.count(" = ") > 1]  # those that work something out
    update = store._replace(label=UPDATE, note=f"{seen.site.place}  {store.note}")
    return [update, *feeds[::-1]] if has_target else [*feeds, update]


def _targets(
    step: Experience, onward: Floats, old: float, new: float, learning: Learning
) -> Iterator[_Target]:
    """Those of the inferred rule that give the number that the script wrote."""
    alpha, gamma, rule = learning.alpha, learning.gamma, learning.rule or "q-learning"
    if (
        alpha is None
        or (gamma is None and not step.terminated)
        or rule not in ("q-learning", "sarsa", "expected-sarsa", "dyna-q", "td-0")
    ):
        return
    gamma = gamma or 0.0
    sources = [
        ("V(s')" if rule == "td-0" else bootstraps.BEST.term, int(onward.argmax()), float(onward.max()))
    ]
    if step.terminated:
        sources = [("", NONE, 0.0)]
    elif rule == "sarsa":
        sources = [(bootstraps.TAKEN.term, action, value) for action, value in enumerate(onward.tolist())]
    elif rule == "expected-sarsa" and alpha * gamma and not learning.alpha_decays:
        mean = (old + (new - old) / alpha - step.reward) / gamma
        sources = [(bootstraps.AVERAGE.term, NONE, float(np.clip(mean, onward.min(), onward.max())))]
    for term, action, bootstrap in sources:
        target, rate = td_target(step.reward, gamma, bootstrap), alpha
        if learning.alpha_decays and target != old != new and len(sources) == 1:
            rate = min(max((new - old) / (target - old), 0.0), 1.0)
        if abs(moved_towards(old, target, rate) - new) <= _TOLERANCE * max(abs(old), abs(new)):
            yield _Target(term, action, bootstrap, target)
