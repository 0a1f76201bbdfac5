"""The checker: feed it a script's steps, and ask at any time what they show."""

import copy
from dataclasses import replace

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.checker.findings import Intent, Learning, Report
from qtui.agents.scripts.checker.ledger import Ledger, Table
from qtui.agents.scripts.checker.samples import Sampler, Samples, joined
from qtui.agents.scripts.probe.steps import Steps
from qtui.envs.world import Floats

WINDOW = 6000  # steps judged together


class Checker:
    def __init__(self, intent: Intent | None = None) -> None:
        self._sampler = Sampler()
        self._ledger = Ledger(intent or Intent())
        self._pending: dict[Table, list[Samples]] = {}  # some scripts train several agents in turn
        self._left: dict[Table, Floats] = {}  # each table, as it was last seen
        self._table: Table | None = None
        self._steps = 0

    def feed(self, steps: Steps) -> None:
        self._steps += len(steps)
        if not steps.table_name:
            return
        table = Table(steps.table_name, steps.before.shape[2], steps.integer)
        with np.errstate(all="ignore"):
            pending = self._pending.pop(table, [])
            returned = table != self._table and table in self._left
            if returned and not np.array_equal(self._left[table], steps.before[0], equal_nan=True):
                pending = _digest(self._ledger, table, pending, everything=True)
                self._ledger.end_run(table)
            pending.append(self._sampler.sample(steps))
            if len(pending) > 64:
                pending = [joined(pending)]
            if sum(map(len, pending)) >= WINDOW:
                pending = _digest(self._ledger, table, pending, everything=False)
        self._pending[table], self._left[table], self._table = pending, steps.following[-1].copy(), table

    def report(self, *, final: bool = False, problem: str = "") -> Report:
        """What the steps so far show; it takes milliseconds, so ask once a frame rather than once a step.

        What a later step could still clear, such as never having seen a reward, waits for the `final` report.
        A `problem`, such as not knowing which table to read, voids all findings.
        """
        if problem:
            return Report(Learning(), self._steps, 0, (), (problem,), ())
        with np.errstate(all="ignore"):
            ledger = copy.deepcopy(self._ledger)
            for table, pending in self._pending.items():
                _digest(ledger, table, pending, everything=True)
            report = ledger.close(self._steps, final)
        places = {site: place for place, site in self._sampler.sites.items()}
        findings = []
        for finding in report.findings:
            file, line = places[ledger.site_of(finding.step)]
            findings.append(replace(finding, file=file, line=line))
        return replace(report, findings=tuple(findings))


def _digest(ledger: Ledger, table: Table, pending: list[Samples], everything: bool) -> list[Samples]:
    """Judge whole episodes where possible, and return the rest."""
    if not pending:
        return []
    s = joined(pending)
    goes_on = np.diff(s.episode, append=0) == 0
    s.next_action = np.where(goes_on, np.roll(s.action, -1), NONE)
    if everything:
        s.sure[-1] &= s.terminated[-1] | s.truncated[-1]  # else what comes next is not known
        if s.strays[-1] > 1 or not (s.changed[-1] or s.terminated[-1]):
            # The script may have stopped before its update, or tidied the table after it.
            s.sure[-1], s.strays[-1], s.new[-1] = False, 0, s.old[-1]
        ledger.add(table, s)
        return []
    ends = np.flatnonzero(~goes_on[:-1]) + 1
    cut = ends[-1] if len(ends) and ends[-1] > len(s) / 2 else len(s) - 1
    ledger.add(table, s[:cut])
    return [s[cut:]]
