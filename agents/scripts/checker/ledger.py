"""Everything that has been judged so far, across a script's runs."""

from typing import NamedTuple

import numpy as np

from qtui.agents.scripts.checker import choices
from qtui.agents.scripts.checker.findings import MENDS, Arithmetic, Finding, Intent, Learning, Report
from qtui.agents.scripts.checker.run import Run, Totals
from qtui.agents.scripts.checker.samples import Samples, any_in_group

ENOUGH_CHANGES = 3  # right ones, to call a script clean
ENOUGH_WIPES = 4
FIRST_REFRESH = 5000  # steps, by which a script has refreshed a frozen copy of its table


class Table(NamedTuple):
    name: str
    actions: int
    integer: bool


class Ledger:
    def __init__(self, intent: Intent) -> None:
        self.intent = intent
        self._tally = Totals()
        self._runs: dict[Table, Run] = {}  # the latest comes last
        self._learnings: list[Learning] = []
        self._taken: set[int] = set()
        self._site_changes: list[tuple[int, int]] = []
        self._unlearnt: dict[str, Finding] = {}  # what to say if no update is ever seen to be right

    def end_run(self, table: Table, final: bool = False) -> None:
        if (run := self._runs.pop(table, None)) is None:
            return
        run.close(final)
        made = run.choices.at_sites(self._tally.sites)
        understood = not (self._tally.counts["unexplained"] or self._tally.counts["elsewhere"])
        if len(made):
            self._tally.add(choices.while_learning(made, table.actions, self.intent.epsilon, understood))
        if run.learning != Learning():
            self._learnings = [
                *(each for each in self._learnings[-20:] if each != run.learning),
                run.learning,
            ]

    def add(self, table: Table, s: Samples) -> None:
        tally = self._tally
        self._taken.update(np.flatnonzero(np.bincount(s.action)).tolist())
        turns = np.flatnonzero(np.diff(s.site, prepend=-1))[:50]
        self._site_changes += zip(s.step[turns].tolist(), s.site[turns].tolist(), strict=True)
        tally.count("rewarded", s.step[s.reward != 0])
        tally.count("written", s.step[s.changed | (s.strays > 0)])
        tally.count("filled", s.step[s.learnt | (s.row[:, 0] != s.row[:, -1])])
        self._note_lost_rewards(s, table.integer)
        wipes = self._wipes(s)
        for start, stop in zip([0, *wipes], [*wipes, len(s)], strict=True):
            if start:
                self.end_run(table)
            if stop > start:
                run = self._runs.pop(table) if table in self._runs else Run(tally, self.intent)
                self._runs[table] = run
                run.add(s[start:stop])

    def site_of(self, step: int) -> int:
        return max(change for change in self._site_changes if change[0] <= step)[1]

    def close(self, steps: int, final: bool) -> Report:
        tally, counts = self._tally, self._tally.counts
        latest = list(self._runs.items())[-1:]
        for table in list(self._runs):
            self.end_run(table, final)
        found, learning = tally.findings, self._learnings[-1] if self._learnings else Learning()
        for table, run in latest if final else ():
            made = run.choices.at_sites(tally.sites)
            for finding in choices.never_taken(made, self._taken, table.actions):
                tally.add(finding)
            if not counts["rewarded"] and found.keys() <= {"action-never-taken"}:
                for finding in choices.without_reward(made, table.actions):
                    tally.add(finding)
            elif not counts["written"] and not counts["filled"]:
                tally.add(self._unlearnt.get("silent"))
        if "integer" in self._unlearnt and (counts["written"] or final):
            exact = not (found or counts["unexplained"]) and learning[1:3] == (1, 1)
            if not exact and not counts["elsewhere"] and (counts["written"] or not counts["filled"]):
                tally.add(self._unlearnt["integer"])
        doubts = self._second_table(steps, final)
        if counts["ruleless"] > counts["changes"]:
            # A script that follows no known rule fits some rule, for a few steps, by chance.
            found = {kind: finding for kind, finding in found.items() if tally.solid.get(kind, True)}
            learning = learning if found else Learning()
        if "wrong-formula" in found:  # it can overflow, and rows of NaN say nothing about choices
            found.pop("random-if-any-zero", None)
        findings = [found[kind] for kind in MENDS if kind in found]
        if findings and findings[0].kind in ("table-reset", "wrong-cell", "integer-table"):
            del findings[1:]  # with these, the table does not hold what the other tests read from it
        judged = counts["judged"] + (counts["blank"] if counts["judged"] else 0)
        if findings and findings[0].kind == "integer-table":
            learning, judged, counts["unexplained"] = Learning(), judged + counts["unexplained"], 0
        return Report(
            learning, steps, judged, tuple(findings), doubts or self._doubts(bool(findings)), self._notes()
        )

    def _second_table(self, steps: int, final: bool) -> tuple[str, ...]:
        """Until it is first refreshed, a frozen table of zeros looks just like a missing future."""
        tally = self._tally
        if (finding := tally.findings.get(tally.futureless)) is None:
            return ()
        waiting = not final and steps < FIRST_REFRESH and self.intent.gamma is None
        if waiting or (tally.counts["ruleless"] > tally.counts["changes"] / 10):
            del tally.findings[finding.kind]
        return ("So far the next state's value has never counted.",) if waiting else ()

    def _wipes(self, s: Samples) -> list[int]:
        """Where new runs begin. A table that never outlives its episode is a mistake, not many runs."""
        tally, counts = self._tally, self._tally.counts
        ends = s.last & s.learnt & any_in_group(s.nth_episode, s.changed & (s.strays == 0))
        tally.count("wiped", s.step[ends & s.wiped])
        tally.count("kept", s.step[ends & ~s.wiped])
        # On the lake most episodes leave nothing to wipe, but a new table for each of them still shows.
        always = np.count_nonzero(s.last & s.wiped) > max(20, 0.9 * np.count_nonzero(s.last))
        if (
            counts["wiped"] >= (1 if always else ENOUGH_WIPES)
            and counts["kept"] <= counts["wiped"] / ENOUGH_WIPES
        ):
            message = "The table is wiped after every episode, so nothing that is learnt is kept."
            tally.add(Finding("table-reset", tally.first["wiped"], message))
        if "table-reset" in tally.findings or (s.strays > 0).mean() > 0.5:
            return []
        wipes = s.last & s.wiped
        # Binding the name to another empty table starts a run, unless it happens all the time.
        wipes &= s.learnt | (np.count_nonzero(wipes) < 20)
        return [position + 1 for position in np.flatnonzero(wipes).tolist()]

    def _note_lost_rewards(self, s: Samples, integer: bool) -> None:
        due = s.sure & (s.reward + np.where(s.terminated, 0, s.best_next) != s.old) & ~s.blank
        if integer and "integer" not in self._unlearnt:
            lost = due | (s.sure & ~s.terminated & (s.best_next != 0))
            if (fraction := lost & (s.new != s.reward + np.where(s.terminated, 0, s.best_next))).any():
                message = "The table holds integers: updates are cut to whole numbers, and small ones lost."
                self._unlearnt["integer"] = _unchanged("integer-table", message, s, int(fraction.argmax()))
        if (paid := (s.reward != 0) & (s.reward != s.old)).any() and "silent" not in self._unlearnt:
            causes = "α is 0, the update lacks the reward, or it goes to a copy or to a table that is wiped"
            if s.terminated[paid].all():
                kind = "skips-last-update"
                message = (
                    "The table never changes, though an episode's last step paid a reward. Most likely the "
                    f"loop ends before that step's update. Or else {causes}."
                )
            else:
                kind, message = (
                    "wrong-formula",
                    f"The table never changes, though there are rewards: {causes}.",
                )
            self._unlearnt["silent"] = _unchanged(kind, message, s, int(paid.argmax()))

    def _doubts(self, has_findings: bool) -> tuple[str, ...]:
        counts, first = self._tally.counts, self._tally.first
        reasons = {
            "elsewhere": "updates go to other cells, as with traces, n-step returns, replay or a network",
            "unexplained": "updates follow no rule that qtui knows, as with shaped rewards or a second table",
        }
        doubts = [
            f"{counts[what]:,} of the steps, from step {first[what]:,}: {why}."
            for what, why in reasons.items()
            if counts[what]
        ]
        if not doubts and not has_findings and counts["changes"] < ENOUGH_CHANGES:
            seen = "too few updates" if counts["written"] else "no update"
            doubts.append(
                f"The script made {seen} to judge" + ("." if counts["rewarded"] else ", and saw no reward.")
            )
        return tuple(doubts)

    def _notes(self) -> tuple[str, ...]:
        notes = []
        if (idle := self._tally.counts["idle"]) and self._tally.counts["judged"]:
            notes.append(
                f"{idle:,} steps were in episodes that changed nothing: evaluation, or nothing left to learn."
            )
        if (
            len(
                {
                    (each.rule, each.gamma, None if each.alpha_decays else each.alpha)
                    for each in self._learnings
                }
            )
            > 1
        ):
            notes.append("The script's runs differ in their rule, α or γ; those given are the last run's.")
        return tuple(notes)


def _unchanged(kind: str, message: str, s: Samples, i: int) -> Finding:
    cell = int(s.state[i]), int(s.action[i])
    target = float(s.reward[i] + (0 if s.terminated[i] else s.best_next[i]))
    expected = Arithmetic(*cell, f"a move from {s.old[i]:.6g} towards the undiscounted target", "", target)
    return Finding(kind, int(s.step[i]), message, expected, Arithmetic(*cell, "Q(s,a)", "", float(s.new[i])))
