"""Judging updates towards a return of several rewards: Monte Carlo, and n-step methods."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qtui.agents.loop.backup import moved_towards, td_target
from qtui.agents.loop.records import NONE, Records
from qtui.agents.scripts.checker.evidence import Evidence, VisitCounter, occurrence
from qtui.agents.scripts.checker.findings import Arithmetic, Finding, Intent, Learning
from qtui.agents.scripts.checker.samples import Samples, at
from qtui.agents.scripts.checker.updates.fitting import USUAL_GAMMAS, rounding_of
from qtui.agents.scripts.checker.updates.schedules import STRICT, AlphaSchedule, factor_range, shortest
from qtui.agents.scripts.following.sites import values_in
from qtui.agents.scripts.following.steps import SET, Steps
from qtui.envs.world import Bools, Floats, Ints

TRIED = 300  # updates on which every γ is tried
GAMMAS = (*USUAL_GAMMAS[:-1], 0.999, 0.995, 0.975, *np.arange(99, 0, -1) / 100)


class Matching(NamedTuple):
    """A guess at which step each update was for."""

    name: str
    start: Ints  # by update: that step's position
    stop: Ints  # the position of the last step whose reward counts
    bootstrap: Floats  # from there on
    sure: Bools

    def part(self, which: Ints) -> "Matching":
        return Matching(
            self.name, self.start[which], self.stop[which], self.bootstrap[which], self.sure[which]
        )


class ReturnJudge:
    """Finds the steps, γ and α that give each update of earlier steps' cells."""

    def __init__(self, evidence: Evidence, intent: Intent) -> None:
        self._evidence, self._intent = evidence, intent
        self._found: tuple[str, float] | None = None  # the matching's name, and γ
        self._updates = VisitCounter()

    def add(self, steps: Steps, s: Samples) -> bool:
        """Whether the updates are of this kind."""
        writes, width = steps.changes[steps.changes["why"] != SET], s.row.shape[1]
        s = replace(
            s, reward=np.nan_to_num(steps.paid)
        )  # the reward in the update's lines is an earlier step's
        position = np.searchsorted(steps.step, writes["step"])
        keys = s.nth_episode * (s.cell.max() + 1) + s.cell
        cells = writes["state"] * width + writes["action"]
        written = np.where(cells <= s.cell.max(), s.nth_episode[position] * (s.cell.max() + 1) + cells, NONE)
        # Some scripts work out every average anew after each episode.
        kept = np.isin(written, keys) | (writes["old"] != writes["new"])
        counts = np.zeros(len(writes), np.int64)
        counts[kept] = self._updates.count(cells[kept])
        kept &= ~np.isin(s.nth_episode[position], s.nth_episode[~steps.known])
        if (strange := kept & ~np.isin(written, keys)).any() and (
            steps.episode[position[strange]] == 1
        ).all():
            kept &= steps.episode[position] > 1  # the first episode began before its steps were recognised
        writes, position, written, counts = writes[kept], position[kept], written[kept], counts[kept]
        if not len(writes):
            return False
        gammas = [self._found[1]] if self._found else self._gammas(steps)
        matchings = [*_whole_returns(s, keys, written, position), *_n_steps(s, writes, position)]
        matchings.sort(key=lambda matching: bool(self._found) and matching.name != (self._found or ("",))[0])
        for matching in matchings:
            updates = replace(
                s[matching.start], old=np.nan_to_num(writes["old"]), new=writes["new"], visits=counts
            )
            updates.step, updates.sure = np.arange(len(writes)), matching.sure
            for gamma in gammas:
                if self._fits(s, updates, matching, gamma):
                    self._evidence.count("judged", s.step)
                    self._evidence.count("changes", writes["step"][updates.changed])
                    if matching.name == "last visit":
                        self._last_visit(s, updates, matching, gamma, writes["step"], keys)
                    return True
        return False

    def _gammas(self, steps: Steps) -> list[float]:
        used = {value for numbers in steps.numbers[steps.numbers != b""][:3] for value in values_in(numbers)}
        stated = [] if self._intent.gamma is None else [self._intent.gamma]
        return list(dict.fromkeys([*stated, *GAMMAS[:8], *(x for x in sorted(used) if 0 < x <= 1), *GAMMAS]))

    def _fits(self, s: Samples, updates: Samples, matching: Matching, gamma: float) -> bool:
        moved = np.flatnonzero(updates.changed & matching.sure)
        if not self._found and len(moved) > TRIED:  # a wrong guess is soon seen
            few = matching.part(moved[:TRIED])
            if _alphas(s, updates[moved[:TRIED]], few, gamma) is None:
                return False
        if (fit := _alphas(s, updates, matching, gamma)) is None or not (len(moved) >= 3 or self._found):
            return False
        schedule, low, high = fit
        first = moved[0] if len(moved) else 0
        narrow = high[first] - low[first] < 0.01 * high[first]
        pinned = all(_alphas(s, updates, matching, gamma + by) is None for by in (-0.004, 0.004))
        if (
            schedule == "constant"
            and high[first] > 0.999
            and (updates.visits > 1).any()
            and np.isclose(updates.new, updates.old)[updates.visits > 1].all()
        ):
            schedule, low, high = "visits", 1 / updates.visits, 1 / updates.visits  # every return is the same
        whole = "visit" in matching.name
        rule = (
            ("mc-prediction" if whole else "n-step-td")
            if s.row.shape[1] == 1
            else ("monte-carlo" if whole else "n-step-sarsa")
        )
        alpha = shortest(low[first], high[first]) if narrow else None
        self._evidence.learn(Learning(rule, alpha, float(gamma) if pinned else None, schedule != "constant"))
        averages = schedule != "constant" and np.allclose(
            ((low + high) / 2 * updates.visits)[moved], 1, rtol=1e-3
        )
        kind = matching.name.partition(",")[0]
        self._evidence.notes["returns"] = (
            f"It learns from the return of each {kind}" if whole else f"It learns from returns of {kind}"
        ) + (", and averages them: α is 1/N." if averages else ".")
        self._found = (matching.name, gamma) if pinned else self._found
        return True

    def _last_visit(
        self, s: Samples, updates: Samples, matching: Matching, gamma: float, steps: Ints, keys: Ints
    ) -> None:
        firsts = np.unique(keys, return_index=True)
        first = firsts[1][np.searchsorted(firsts[0], keys[matching.start])]
        made, due = (_targets(s, matching._replace(start=start), gamma) for start in (matching.start, first))
        i = int(np.argmax(~np.isclose(made, due) & updates.changed))
        alpha = float((updates.new[i] - updates.old[i]) / (made[i] - updates.old[i]))

        def arithmetic(visit: str, target: float) -> Arithmetic:
            old = float(updates.old[i])
            numbers = f"{old:.5g} + {alpha:.5g} × ({target:.5g} - {old:.5g})"
            formula = f"Q(s,a) + α × (G from the {visit} visit - Q(s,a))"
            return Arithmetic(
                int(updates.state[i]),
                int(updates.action[i]),
                formula,
                numbers,
                moved_towards(old, target, alpha),
            )

        message = "Each pair learns from the return after its last visit, not its first. That is biased."
        sides = arithmetic("first", float(due[i])), arithmetic("last", float(made[i]))
        self._evidence.add(Finding("last-visit", int(steps[i]), message, *sides))


def _alphas(
    s: Samples, updates: Samples, matching: Matching, gamma: float
) -> tuple[str, Floats, Floats] | None:
    targets = _targets(s, matching, gamma)
    size = np.abs(updates.old) + np.abs(updates.new) + np.abs(targets)
    tolerance = size * rounding_of(updates) + 1e-12
    low, high = factor_range(updates.new - updates.old, targets - updates.old, tolerance, matching.sure)
    if (low > high).any():
        return None
    for name in STRICT if np.count_nonzero(updates.changed) >= 10 else STRICT[:1]:
        if narrowed := AlphaSchedule(name, updates).narrow(low, high):
            return name, *narrowed
    return None


def _targets(s: Samples, matching: Matching, gamma: float) -> Floats:
    if "visit" in matching.name or (not matching.bootstrap.any() and s.last[matching.stop].all()):
        first, after = int(matching.start.min()), int(matching.stop.max()) + 1
        returns, total = [], 0.0
        for reward, last in zip(
            s.reward[first:after][::-1].tolist(), s.last[first:after][::-1].tolist(), strict=True
        ):
            returns.append(total := td_target(reward, gamma, 0.0 if last else total))
        return np.array(returns[::-1])[matching.start - first]
    targets = matching.bootstrap
    for back in range(int((matching.stop - matching.start).max()) + 1):
        position = matching.stop - back
        targets = np.where(position >= matching.start, td_target(s.reward[position], gamma, targets), targets)
    return targets


def _whole_returns(s: Samples, keys: Ints, written: Ints, position: Ints) -> Iterator[Matching]:
    """`keys` and `written` name an episode and a cell, for each step and each update."""
    if not s.last[position].all() or not np.isin(written, keys).all():
        return
    order = np.argsort(keys, kind="stable")
    first, after = (np.searchsorted(keys[order], written, side) for side in ("left", "right"))
    nth, nothing, sure = occurrence(written), np.zeros(len(written)), np.ones(len(written), np.bool_)
    ways = {"first visit": first, "last visit": after - 1} if not nth.any() else {}
    if (np.bincount(first)[first] == after - first).all():
        ways = (
            {"visit": first + nth, "visit, backwards": after - 1 - nth}
            if nth.any()
            else {"first visit": first}
        )
    for name, index in ways.items():
        yield Matching(name, order[index], position, nothing, sure)


def _n_steps(s: Samples, writes: Records, position: Ints) -> Iterator[Matching]:
    """An episode's updates are for its steps in turn, each once n rewards are in.

    Those that are left at its end may come last first.
    """
    episode = s.nth_episode[position]
    start = np.searchsorted(s.nth_episode, episode) + occurrence(episode)
    if (start > position).any():
        return
    cells = writes["state"] * s.row.shape[1] + writes["action"]
    if (s.cell[start] != cells).any():
        start = np.where(s.last[position], position - occurrence(position), start)
    if (s.cell[start] != cells).any():
        return
    n = int((position - start).max()) + 1
    if n == 1 or (~s.last[position] & (position - start + 1 != n)).any():
        return
    sure = ~s.last[position] | (s.terminated & s.ends_known)[position]
    taken = at(s.next_row, s.next_action)
    for name, values in (("", taken), (", by the best next action", s.best_next)):
        yield Matching(
            f"{n} steps{name}", start, position, np.where(s.terminated, 0.0, values)[position], sure
        )
