"""What a run's steps have shown so far."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from qtui.agents.scripts.checker.findings import Finding, Learning
from qtui.envs.world import Ints


@dataclass
class Evidence:
    """The judges of a run's updates all add to one of these."""

    learning: Learning = field(default_factory=Learning)
    findings: dict[str, Finding] = field(default_factory=dict)  # the first of each kind
    notes: dict[str, str] = field(default_factory=dict)  # by subject
    counts: Counter[str] = field(default_factory=Counter)  # of steps
    first: dict[str, int] = field(default_factory=dict)  # the first step of each count
    solid: dict[str, bool] = field(default_factory=dict)  # by kind: it rests on more than a handful
    futureless: str = ""  # the kind of a finding that rests only on the next state's value never counting

    def add(self, finding: Finding | None) -> None:
        if finding is not None:
            self.findings.setdefault(finding.kind, finding)

    def count(self, what: str, steps: Ints) -> None:
        if len(steps):
            self.counts[what] += len(steps)
            self.first.setdefault(what, int(steps[0]))

    def learn(self, found: Learning) -> None:
        known = self.learning
        decays = known.alpha_decays or found.alpha_decays
        if known.alpha and found.alpha and (found.gamma is not None or known.gamma is None):
            decays |= abs(known.alpha - found.alpha) > 0.01 * known.alpha  # without γ, α may be a guess
        gamma = known.gamma if found.gamma is None else found.gamma
        self.learning = Learning(found.rule, known.alpha or found.alpha, gamma, decays)


class VisitCounter:
    """Counts how often each key comes up, across batches."""

    def __init__(self) -> None:
        self._seen = np.zeros(0, np.int64)

    def count(self, keys: Ints) -> Ints:
        """How often each key has come up by its turn, that turn included."""
        if not len(keys):
            return keys
        if (short := int(keys.max()) + 1 - len(self._seen)) > 0:
            self._seen = np.pad(self._seen, (0, short))
        running = occurrence(keys) + 1 + self._seen[keys]
        self._seen[keys] = running  # of a repeated key, the last stays
        return running


def occurrence(keys: Ints) -> Ints:
    """How often each key has come up before."""
    order = np.argsort(keys, kind="stable")
    before = np.empty(len(keys), np.int64)
    before[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return before
