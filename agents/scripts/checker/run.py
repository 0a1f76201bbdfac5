"""Judging one run: the steps from one new table to the next."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from qtui.agents.scripts.checker.cells import wrong_cell
from qtui.agents.scripts.checker.choices import Choices
from qtui.agents.scripts.checker.findings import Finding, Intent, Learning
from qtui.agents.scripts.checker.samples import Samples, any_in_group, joined
from qtui.agents.scripts.checker.updates.ends import reconsidered
from qtui.agents.scripts.checker.updates.fitting import Fit, Fitter
from qtui.agents.scripts.checker.updates.verdicts import Verdict
from qtui.envs.world import Bools, Ints

ENOUGH = 60  # changes to gather before searching for a rule, while more may come
HANDFUL = 30
MOST_WAITING = 8192


@dataclass
class Totals:
    """What all the runs have shown."""

    findings: dict[str, Finding] = field(default_factory=dict)
    counts: Counter[str] = field(default_factory=Counter)  # of steps
    first: dict[str, int] = field(default_factory=dict)  # the first step of each count
    sites: set[int] = field(default_factory=set)  # from which the script learns
    solid: dict[str, bool] = field(default_factory=dict)  # by kind: it rests on more than a handful
    futureless: str = ""  # the kind of a finding that rests only on the next state's value never counting

    def add(self, finding: Finding | None) -> None:
        if finding is not None:
            self.findings.setdefault(finding.kind, finding)

    def count(self, what: str, steps: Ints) -> None:
        if len(steps):
            self.counts[what] += len(steps)
            self.first.setdefault(what, int(steps[0]))


class Run:
    def __init__(self, tally: Totals, intent: Intent) -> None:
        self._tally, self._intent = tally, intent
        self.learning = Learning()
        self.choices = Choices()
        self._visits, self._state_visits = _Counter(), _Counter()
        self._waiting: list[Samples] = []
        self._fit: Fit | None = None
        self._failures = 0
        self._wary = False

    def add(self, s: Samples) -> None:
        tally = self._tally
        wrote = s.changed | (s.strays > 0)
        tally.sites.update(np.flatnonzero(np.bincount(s.site[wrote])).tolist())
        training = np.isin(s.site, list(tally.sites)) | (not tally.sites)
        s.visits, s.state_visits = (
            self._visits.count(s.cell, training),
            self._state_visits.count(s.state, training),
        )
        learning = any_in_group(s.nth_episode, wrote)
        self.choices.add(s[learning | ~any_in_group(s.nth_episode, ~s.blank) | (not tally.sites)])
        tally.count("blank", s.step[s.blank])
        tally.count("idle", s.step[~s.blank & ~learning])
        if (s.strays > 0).any():
            self._waiting.append(s[learning])  # where a write went is told from its neighbours
        elif (telling := learning & ~s.blank).any():
            self._waiting.append(s[telling])
        self._judge(closing=False)

    def close(self, final: bool) -> None:
        """While the script goes on, a mistake that rests on a handful of updates can wait for more."""
        stated = self._intent.alpha is not None and self._intent.gamma is not None
        few = sum(int(s.changed.sum()) for s in self._waiting) < HANDFUL
        self._wary = few and not (final or stated or self._fit)
        self._judge(closing=True)

    def _judge(self, closing: bool) -> None:
        if not self._waiting:
            return
        s = self._waiting[0] if len(self._waiting) == 1 else joined(self._waiting)
        if not closing and len(s) < MOST_WAITING and np.count_nonzero(s.changed | (s.strays > 0)) < ENOUGH:
            self._waiting = [s]
            return
        self._waiting = []
        tally = self._tally
        if (s.strays > 0).any():
            tally.add(None if "wrong-cell" in tally.findings else wrong_cell(s))
            tally.count("judged" if "wrong-cell" in tally.findings else "elsewhere", s.step[~s.blank])
            return
        s = s[~s.blank]
        verdict = self._verdict(Fitter(s, self._intent))
        if verdict and verdict.findings and self._wary:
            verdict = None
        explained = verdict.explained if verdict else np.zeros(len(s), np.bool_)
        if (guesses := s.changed & ~s.sure).any():
            self.choices.guesses_hold = explained[guesses].mean() > 0.9
        tally.count("judged", s.step[explained])
        tally.count("changes", s.step[explained & s.changed])
        tally.count("unexplained", s.step[~explained & s.sure])
        if verdict is not None and explained.any():
            self._learn(verdict)
            solid = int(s.changed.sum()) >= HANDFUL
            for finding in verdict.findings:
                tally.solid[finding.kind] = solid or tally.solid.get(finding.kind, False)
        else:
            tally.count("ruleless", s.step[s.sure])

    def _verdict(self, fitter: Fitter) -> Verdict | None:
        fit = fitter.again(self._fit) if self._fit else None
        if fit is None:
            # A script that qtui does not know stays unknown: search ever more rarely.
            self._failures += 1
            if self._failures.bit_count() > 1:
                return None
            fit = fitter.search()
        verdict = reconsidered(fitter, Verdict(fitter, fit) if fit else None)
        if verdict is not None:
            self._fit, self._failures = verdict.fit, 0
        return verdict

    def _learn(self, verdict: Verdict) -> None:
        known, found = self.learning, verdict.learning
        decays = known.alpha_decays or found.alpha_decays
        if known.alpha and found.alpha and (found.gamma is not None or known.gamma is None):
            decays |= abs(known.alpha - found.alpha) > 0.01 * known.alpha  # without γ, α may be a guess
        for finding in verdict.findings:
            self._tally.add(finding)
        if verdict.no_future and verdict.findings:
            self._tally.futureless = verdict.findings[0].kind
        if known.alpha or found.alpha:
            # Only a run's first α is held to the stated one: later it may have decayed to a floor.
            self._intent = self._intent._replace(alpha=None)
        gamma = known.gamma if found.gamma is None else found.gamma
        self.learning = Learning(found.rule, known.alpha or found.alpha, gamma, decays)


class _Counter:
    def __init__(self) -> None:
        self._seen = np.zeros(0, np.int64)

    def count(self, keys: Ints, counts: Bools) -> Ints:
        """How often each key has now come up, of the steps that count."""
        self._seen = np.pad(self._seen, (0, max(0, int(keys.max()) + 1 - len(self._seen))))
        order = np.argsort(keys.astype(np.min_scalar_type(len(self._seen))), kind="stable")
        added = np.bincount(keys[counts], minlength=len(self._seen))
        running = np.empty(len(keys), np.int64)
        running[order] = np.cumsum(counts[order])
        running += (self._seen - (np.cumsum(added) - added))[keys]
        self._seen += added
        return running
