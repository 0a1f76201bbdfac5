"""Mistakes that keep a table from learning at all, and so leave no updates to fit."""

from collections.abc import Iterator

import numpy as np

from qtui.agents.scripts.checker.evidence import Evidence
from qtui.agents.scripts.checker.findings import Arithmetic, Finding
from qtui.agents.scripts.checker.samples import Samples

ENOUGH_ENDS = 3


class Stalls:
    """Keeps the first step at which something should have been learnt, in case nothing ever is."""

    def __init__(self, integer: bool) -> None:
        self._integer = integer
        self._cut: Finding | None = None
        self._silent: Finding | None = None
        self._skipped: Finding | None = None
        self._ends = self._ends_learnt = self._learnt = 0

    def add(self, s: Samples) -> None:
        target = s.reward + np.where(s.terminated, 0, s.best_next)
        if self._integer and not self._cut:
            lost = s.sure & (((target != s.old) & ~s.blank) | (~s.terminated & (s.best_next != 0)))
            if (fraction := lost & (s.new != target)).any():
                message = "The table holds integers: updates are cut to whole numbers, and small ones lost."
                self._cut = _unchanged("integer-table", message, s, int(fraction.argmax()))
        paid = (s.reward != 0) & (s.reward != s.old)
        if not self._silent and (paid & s.wrote).any():
            message = (
                "The table never changes, though there are rewards: α is 0, or the update lacks the reward."
            )
            self._silent = _unchanged("wrong-formula", message, s, int((paid & s.wrote).argmax()))
        ends = s.terminated & s.ends_known
        self._ends += int((ends & paid).sum())
        self._ends_learnt += int((ends & (s.wrote | (s.strays > 0))).sum())
        self._learnt += int(s.wrote.sum())
        if not self._skipped and (ends & paid).any():
            message = "The last step of an episode is not learnt from, and so neither is its reward."
            self._skipped = _unchanged("skips-last-update", message, s, int((ends & paid).argmax()))

    def findings(self, evidence: Evidence, final: bool, one_step: bool) -> Iterator[Finding | None]:
        counts = evidence.counts
        if self._cut and (counts["written"] or final) and not counts["elsewhere"] and one_step:
            exact = not (evidence.findings or counts["unexplained"]) and evidence.learning.alpha == 1
            if not (exact and evidence.learning.gamma == 1):
                yield self._cut
        if (
            one_step
            and self._learnt
            and not self._ends_learnt
            and self._ends >= (1 if final and not counts["written"] else ENOUGH_ENDS)
        ):
            yield self._skipped
        elif final and not counts["written"]:
            yield self._silent


def _unchanged(kind: str, message: str, s: Samples, i: int) -> Finding:
    cell = int(s.state[i]), int(s.action[i])
    target = float(s.reward[i] + (0 if s.terminated[i] else s.best_next[i]))
    expected = Arithmetic(*cell, f"a move from {s.old[i]:.6g} towards the undiscounted target", "", target)
    return Finding(kind, int(s.step[i]), message, expected, Arithmetic(*cell, "Q(s,a)", "", float(s.new[i])))
