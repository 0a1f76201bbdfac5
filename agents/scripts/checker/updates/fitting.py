"""Finding the hypothesis, α and γ that give a script's updates exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import numpy as np

from qtui.agents.scripts.checker.findings import Intent
from qtui.agents.scripts.checker.samples import Samples, across, at
from qtui.agents.scripts.checker.updates import hypotheses as known
from qtui.agents.scripts.checker.updates.entries import chosen_entries
from qtui.agents.scripts.checker.updates.hypotheses import RIGHT, Formula, ValueSource
from qtui.agents.scripts.checker.updates.schedules import (
    ENOUGH_FOR_DECAY,
    SMALLEST,
    STRICT,
    AlphaSchedule,
    Name,
    factor_range,
)
from qtui.envs.world import Bools, Floats

USUAL_GAMMAS = (0.9, 0.99, 0.95, 1.0, 0.8, 0.98, 0.6, 0.5, 0.0)
SOLVED = 300  # steps used for guessing


@dataclass(frozen=True, eq=False)
class Fit:
    """A formula, with its source and rates, that gives the numbers that a script wrote."""

    source: ValueSource
    formula: Formula
    gamma: float
    schedule: Name
    bootstrap: Floats  # these three by step
    low: Floats  # α's range
    high: Floats

    @property
    def alpha(self) -> Floats:
        return (self.low + self.high) / 2

    def __deepcopy__(self, memo: object) -> "Fit":
        return self  # it never changes, and hypotheses are told apart by identity


class Fitter:
    """Fits the ordinary steps. Episodes' ends have mistakes of their own, and are judged against the fit."""

    def __init__(
        self, samples: Samples, intent: Intent, *, with_ends: bool = False, masks: bool = True
    ) -> None:
        self.samples, self.intent = samples, intent
        self.masked = samples.terminated & masks  # where the script is taken not to bootstrap
        self.scattered = bool((samples.last & ~samples.ends_known).mean() > 0.6)  # as in replay: no episodes
        self.ordinary = samples.sure & ~(
            samples.terminated | samples.truncated | (samples.last & (not self.scattered))
        )
        self.double = samples.other_next_row is not samples.next_row and bool(
            (samples.other_next_row != samples.next_row).any()
        )
        if self.double:  # the script may break a tie in any way
            best = samples.next_row == samples.best_next[:, None]
            values = np.where(best, samples.other_next_row, np.nan)
            self.ordinary &= across(np.fmin, values) == across(np.fmax, values)
        self.anchors = self.ordinary
        if with_ends or np.count_nonzero(self.ordinary & samples.changed) < 3:
            self.anchors = self.ordinary | (samples.sure & samples.terminated & samples.changed)
        self.moved = np.flatnonzero(self.anchors & samples.changed)
        self._schedules = {name: AlphaSchedule(name, samples) for name in get_args(Name)}
        self._trials: dict[tuple[ValueSource, Formula], list[tuple[Floats, float]]] = {}

    @cached_property
    def tolerance(self) -> Floats:
        s = self.samples
        size = np.abs(s.old) + np.abs(s.new) + np.abs(s.reward) + np.abs(s.best_next)
        return np.asarray(size * (rounding := rounding_of(s)) + (1e-37 if rounding > 1e-8 else 1e-300))

    def search(self) -> Fit | None:
        """Right rules come first, and a mistake is believed only when none of them will do."""
        right = sorted(known.RIGHT_SOURCES, key=lambda source: source.rule != self.intent.algorithm)
        wrong = [*known.WRONG_SOURCES, known.RESAMPLED]
        if not self.samples.next_incomplete.any():
            right.remove(known.BEST_OR_MISSING)
        if self.double:
            right, wrong = [known.DOUBLE], list(known.WRONG_DOUBLES)
        elif self.samples.row.shape[1] == 1:  # the values of states
            right, wrong = [known.BEST], [known.OWN_ROW[0]]
        elif self.scattered:
            right, wrong = [known.BEST, known.BEST_OR_MISSING], wrong[:-1]
        rules = [(source, RIGHT) for source in right]
        mistakes = [(source, formula) for formula in known.WRONG_FORMULAS for source in right]
        mistakes += [(source, RIGHT) for source in wrong]
        stages: list[tuple[Sequence[Name], list[tuple[ValueSource, Formula]]]] = [
            (STRICT, rules),
            (STRICT[:1], mistakes),
            (STRICT[1:], mistakes),
            (["each cell"], rules),
        ]
        for names, hypotheses in stages:
            for name in names:
                for source, formula in hypotheses:
                    for bootstrap, gamma in self._trials_of(source, formula):
                        if fit := self.attempt(source, formula, bootstrap, gamma, [name]):
                            return fit
        return None

    def solve(self, source: ValueSource, formula: Formula) -> Fit | None:
        fits = (
            self.attempt(source, formula, *trial, [name])
            for name in STRICT
            for trial in self._trials_of(source, formula)
        )
        return next(filter(None, fits), None)

    def again(self, earlier: Fit) -> Fit | None:
        source, formula = earlier.source, earlier.formula
        for bootstrap, gamma in self._bootstraps(source, formula, [earlier.gamma]):
            if fit := self.attempt(
                source, formula, bootstrap, gamma, ["constant", earlier.schedule], proven=True
            ):
                return fit
        return None

    def attempt(
        self,
        source: ValueSource,
        formula: Formula,
        bootstrap: Floats,
        gamma: float,
        names: Sequence[Name],
        proven: bool = False,
    ) -> Fit | None:
        if (allowed := self._alphas(formula, bootstrap, gamma)) is None:
            return None
        for name in names:
            if name != "steps" and (allowed[1] < SMALLEST).any():
                continue  # only time can wear α down to nothing
            enough = proven or name == "constant" or self._evidence(name) >= ENOUGH_FOR_DECAY
            if enough and (alpha := self._schedules[name].narrow(*allowed)):
                return Fit(source, formula, gamma, name, bootstrap, *alpha)
        return None

    def knows_gamma(self, fit: Fit) -> bool:
        others = (fit.gamma - 0.05, fit.gamma + 0.05)
        return not any(
            self.attempt(fit.source, fit.formula, fit.bootstrap, g, [fit.schedule]) for g in others
        )

    def gives(self, fit: Fit, *bootstraps: Any) -> Bools:
        """Which updates the fit gives with a bootstrap value in the range of those given."""
        s = self.samples
        corners = [
            fit.formula.new(s.old, s.reward, bootstrap, alpha, fit.gamma)
            for bootstrap in bootstraps
            for alpha in (fit.low, fit.high)
        ]
        slack = 2 * self.tolerance
        return np.asarray(
            (np.min(corners, axis=0) - slack <= s.new) & (s.new <= np.max(corners, axis=0) + slack)
        )

    def _alphas(self, formula: Formula, bootstrap: Floats, gamma: float) -> tuple[Floats, Floats] | None:
        """The range of α that gives each step's update, if each has one."""
        low, high = factor_range(*self._lever(formula, bootstrap, gamma), self.tolerance, self.anchors, 0)
        return None if (low > high).any() else (low, high)

    def _evidence(self, name: Name) -> int:
        return len(self.moved) - (len(np.unique(self.samples.cell[self.moved])) if name == "each cell" else 0)

    def _lever(self, formula: Formula, bootstrap: Any, gamma: float) -> tuple[Floats, Floats]:
        """The change that was made, and the change that α = 1 would make."""
        s = self.samples
        bootstrap = np.where(self.masked, 0, bootstrap)
        base = formula.new(s.old, s.reward, bootstrap, 0.0, gamma)
        return s.new - base, formula.new(s.old, s.reward, bootstrap, 1.0, gamma) - base

    def _trials_of(self, source: ValueSource, formula: Formula) -> list[tuple[Floats, float]]:
        if (source, formula) not in self._trials:
            values = self.samples.best_next if source.values is None else source.values(self.samples)
            gammas = [] if self.intent.gamma is None else [self.intent.gamma]
            if source is known.EXPECTED:
                gammas += self._guesses(formula, values, known.mean_next(self.samples))[1]
            gammas += self._guesses(formula, values)[1]
            if source is known.RESAMPLED:
                gammas += self._guesses(formula, at(self.samples.next_row, self.samples.next_action))[1]
            if source is not known.EXPECTED:
                gammas += USUAL_GAMMAS
            least, most = formula.gammas
            gammas = [gamma for gamma in dict.fromkeys(gammas or [0.9]) if least <= gamma <= most]
            trials = self._bootstraps(source, formula, gammas)
            if source is known.EXPECTED:  # with ε = 0 it is Q-learning
                trials = (
                    t for t in trials if (np.abs(t[0] - values) > 50 * self.tolerance)[self.anchors].any()
                )
            self._trials[source, formula] = [trial for trial in trials if self._alphas(formula, *trial)]
        return self._trials[source, formula]

    def _bootstraps(
        self, source: ValueSource, formula: Formula, gammas: list[float]
    ) -> Iterator[tuple[Floats, float]]:
        if source.values is not None:
            values = source.values(self.samples)
            yield from ((values, gamma) for gamma in gammas)
        elif source is known.EXPECTED:
            yield from self._expectations(formula, gammas)
        else:
            yield from ((entries, g) for g in gammas if (entries := self._entries(g)) is not None)

    def _expectations(self, formula: Formula, gammas: list[float]) -> Iterator[tuple[Floats, float]]:
        """An ε-greedy expectation lies ε of the way from the best value to the mean. α or ε may decay."""
        s = self.samples
        best, mean = s.best_next, known.mean_next(s)
        alphas, _, epsilons = self._guesses(formula, best, mean)
        most = s.row.shape[1] / max(1, s.row.shape[1] - 1)  # some share ε among the other actions only
        for gamma in gammas:
            yield from ((best + e * (mean - best), gamma) for e in epsilons if 0 <= e <= most)
            change, lever = self._lever(formula, best, gamma)
            for alpha in alphas if len(self.moved) >= ENOUGH_FOR_DECAY else ():
                spread = alpha * (self._lever(formula, mean, gamma)[1] - lever)
                allowed = factor_range(
                    change - alpha * lever, spread, self.tolerance / 2, self.ordinary, 0, most
                )
                if epsilon := self._schedules["steps"].narrow(*allowed):
                    yield best + (epsilon[0] + epsilon[1]) / 2 * (mean - best), gamma
            if formula is RIGHT and (share := self._shares(change, lever, gamma * (mean - best))) is not None:
                yield best + np.clip(share, 0, most) * (mean - best), gamma

    def _shares(self, change: Floats, lever: Floats, spread: Floats) -> Floats | None:
        """Each episode's own ε, by least squares, for when α decays too. It must not rise."""
        episode = self.samples.nth_episode
        x, y, z = (np.where(self.ordinary, column / self.tolerance, 0) for column in (lever, spread, change))
        xx, xy, yy, xz, yz = (np.bincount(episode, p) for p in (x * x, x * y, y * y, x * z, y * z))
        posed = np.flatnonzero(xx * yy - xy * xy > 1e-6 * xx * yy)
        shares = ((xx * yz - xy * xz) / (yy * xz - xy * yz))[posed]
        if (
            len(self.moved) < 3 * len(posed) + ENOUGH_FOR_DECAY
            or not len(posed)
            or (np.diff(shares) > 1e-6).any()
        ):
            return None
        return np.interp(episode, posed, shares)

    def _entries(self, gamma: float) -> Floats | None:
        """The entry of each next row that gives the update, if some schedule of α makes that possible."""
        s = self.samples
        ranges = [
            factor_range(*self._lever(RIGHT, b, gamma), self.tolerance, self.anchors) for b in s.next_row.T
        ]
        low, high = np.transpose(ranges, (1, 2, 0))
        clarity = np.where(self.anchors, np.abs(s.new - s.old) / self.tolerance, -1)
        return chosen_entries(s, low, high, clarity, self.moved)

    def _guesses(self, formula: Formula, *bootstraps: Floats) -> list[list[float]]:
        """Likely values of α, of γ and, given two bootstraps, of the second one's share.

        Neighbouring steps, and steps with the same number of visits, mostly share one α. A few such steps
        are linear equations in α and α × γ, and the commonest solution is the one to try.
        """
        change, plain = self._lever(formula, bootstraps[0], 0.0)
        levers = [plain, *(self._lever(formula, values, 1.0)[1] for values in bootstraps)]
        terms = np.diff(levers, axis=0, prepend=0).T
        size = len(levers)
        telling = self.moved[np.abs(terms[self.moved, -1]) > self.tolerance[self.moved]]
        rows = self.moved if len(telling) < 30 else telling
        by_visits = rows[np.argsort(self.samples.visits[rows], kind="stable")]
        guesses: list[list[float]] = [[] for _ in levers]
        for order in (rows, by_visits) if len(rows) >= size else ():
            sets = np.lib.stride_tricks.sliding_window_view(order, size)[:: len(order) // SOLVED + 1]
            scale = np.abs(terms[sets]).max(axis=2, keepdims=True)
            left, right = terms[sets] / scale, change[sets][..., None] / scale
            posed = np.abs(np.linalg.det(left)) > 1e-5
            products = np.linalg.solve(left[posed], right[posed])[..., 0]
            ratios = products / np.hstack([np.ones((len(products), 1)), products[:, :-1]])
            for found, values in zip(guesses, ratios.T, strict=True):
                found += _commonest(values[np.isfinite(values)])
        return [list(dict.fromkeys(found)) for found in guesses]


def rounding_of(s: Samples) -> float:
    """The relative error to allow. Even a float64 table may hold only float32's digits."""
    return 5e-7 if (s.old.astype(np.float32) == s.old)[s.sure].all() else 1e-9


def _commonest(values: Floats) -> list[float]:
    """As someone would type it, and as found."""
    if not len(values):
        return []
    rounded, counts = np.unique(values.round(3), return_counts=True)
    value = float(np.median(values[values.round(3) == rounded[counts.argmax()]]))
    return [round(value, 2) + 0.0, round(value, 4) + 0.0, value]
