"""Judging updates that each move one value towards a one-step target."""

import numpy as np

from qtui.agents.scripts.checker.evidence import Evidence
from qtui.agents.scripts.checker.findings import Intent
from qtui.agents.scripts.checker.samples import Samples, joined
from qtui.agents.scripts.checker.updates.ends import reconsidered
from qtui.agents.scripts.checker.updates.fitting import Fit, Fitter
from qtui.agents.scripts.checker.updates.verdicts import Verdict

ENOUGH = 60  # changes to gather before searching for a rule, while more may come
HANDFUL = 30
MOST_WAITING = 8192


class OneStepJudge:
    """`fit` is an earlier run's, which is tried first."""

    def __init__(self, evidence: Evidence, intent: Intent, fit: Fit | None = None) -> None:
        self.evidence, self._intent = evidence, intent
        self.fit: Fit | None = None
        self._hint = fit
        self._waiting: list[Samples] = []
        self._failures = 0
        self._wary = False

    def add(self, s: Samples) -> None:
        self.evidence.count("blank", s.step[s.blank])
        if not s.blank.all():
            self._waiting.append(s[~s.blank])
        self._judge(closing=False)

    def close(self, final: bool) -> None:
        """While the script goes on, a mistake that rests on a handful of updates can wait for more."""
        stated = self._intent.alpha is not None and self._intent.gamma is not None
        few = sum(int(s.changed.sum()) for s in self._waiting) < HANDFUL
        self._wary = few and not (final or stated or self.fit)
        self._judge(closing=True)

    def _judge(self, closing: bool) -> None:
        if not self._waiting:
            return
        s = self._waiting[0] if len(self._waiting) == 1 else joined(self._waiting)
        if not closing and len(s) < MOST_WAITING and np.count_nonzero(s.changed) < ENOUGH:
            self._waiting = [s]
            return
        self._waiting = []
        evidence = self.evidence
        verdict = self._verdict(Fitter(s, self._intent))
        if verdict and verdict.findings and self._wary:
            verdict = None
        explained = verdict.explained if verdict else np.zeros(len(s), np.bool_)
        evidence.count("judged", s.step[explained])
        evidence.count("changes", s.step[explained & s.changed])
        evidence.count("unexplained", s.step[~explained & s.sure])
        if verdict is not None and explained.any():
            self._learn(verdict)
            solid = int(s.changed.sum()) >= HANDFUL
            for finding in verdict.findings:
                evidence.solid[finding.kind] = solid or evidence.solid.get(finding.kind, False)
        else:
            evidence.count("ruleless", s.step[s.sure])

    def _verdict(self, fitter: Fitter) -> Verdict | None:
        fit = fitter.again(self.fit) if self.fit else None
        if fit is None and self._hint and self._hint.schedule == "constant":
            fit = fitter.again(self._hint)
        if fit is None:
            # A script that qtui does not know stays unknown: search ever more rarely.
            self._failures += 1
            if self._failures.bit_count() > 1:
                return None
            fit = fitter.search()
        verdict = reconsidered(fitter, Verdict(fitter, fit) if fit else None)
        if verdict is not None:
            self.fit, self._failures = verdict.fit, 0
        return verdict

    def _learn(self, verdict: Verdict) -> None:
        evidence = self.evidence
        evidence.learn(verdict.learning)
        for finding in verdict.findings:
            evidence.add(finding)
        if verdict.no_future and verdict.findings:
            evidence.futureless = verdict.findings[0].kind
        if verdict.sets_last:
            evidence.notes["ends"] = "An episode's last value is set outright, and not moved by α."
        if evidence.learning.alpha:
            # Only a run's first α is held to the stated one: later it may have decayed to a floor.
            self._intent = self._intent._replace(alpha=None)
