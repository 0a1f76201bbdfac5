"""Judging one run by itself: finding what kind of updates it makes, and handing them to that kind's judge."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from qtui.agents.explain.lines import Line
from qtui.agents.scripts.checker import choices, stalls
from qtui.agents.scripts.checker.cells import one_row, wrong_cell
from qtui.agents.scripts.checker.evidence import Evidence, VisitCounter
from qtui.agents.scripts.checker.findings import MENDS, RULES, Finding, Intent, Learning
from qtui.agents.scripts.checker.one_step import OneStepJudge
from qtui.agents.scripts.checker.outlook import Outlook
from qtui.agents.scripts.checker.replay import Memory
from qtui.agents.scripts.checker.report import ExampleUpdate, RunReport
from qtui.agents.scripts.checker.returns import ReturnJudge
from qtui.agents.scripts.checker.samples import Samples, samples_of
from qtui.agents.scripts.checker.sweeps import SweepJudge
from qtui.agents.scripts.checker.traces import TraceJudge
from qtui.agents.scripts.checker.updates.fitting import Fit
from qtui.agents.scripts.following.sites import Site
from qtui.agents.scripts.following.steps import OTHER, SET, RunFacts, Steps, joined_steps

WINDOW = 6000  # steps judged together
LONGEST_EPISODE = 120_000  # steps that wait for an episode's end
MOST_CHANGES = 300_000  # that wait to be judged
ENOUGH_CHANGES = 3  # right ones, to call a run clean
FIRST_REFRESH = 5000  # steps, by which a script has refreshed a frozen copy of its table
_WITH_TRACES = {"sarsa": "sarsa-lambda", "q-learning": "q-lambda", "expected-sarsa": "sarsa-lambda"}


class SharedSites(dict[int, Site]):
    """A script's sites, which a copy of a judge shares with the original."""

    def __deepcopy__(self, memo: object) -> "SharedSites":
        return self


class RunJudge:
    """`fit` is that of an earlier run, which is tried first."""

    def __init__(self, run: RunFacts, intent: Intent, sites: SharedSites, fit: Fit | None = None) -> None:
        self.run, self._intent, self._sites = run, intent, sites
        self.steps = self.episodes = 0
        self.ended = False  # the environment has ended an episode
        self._last_step = 0
        self.outlook = Outlook(run)
        self._evidence, self._planned = Evidence(), Evidence()
        self.one_step = OneStepJudge(self._evidence, intent, fit)
        self._planning = OneStepJudge(self._planned, intent._replace(algorithm=None))
        self._traces, self._returns = TraceJudge(self._evidence), ReturnJudge(self._evidence, intent)
        self._sweeps, self._memory = SweepJudge(self._evidence, intent, run), Memory()
        self._choices, self._stalls = choices.Choices(), stalls.Stalls(run.integer)
        self._visits, self._state_visits = VisitCounter(), VisitCounter()
        self._taken: set[int] = set()
        self._method, self._failures = "", 0  # of updating other cells than the step's own
        self._pending: list[Steps] = []
        self._recent: list[Steps] = []  # in which a finding's step is looked up
        self._example: ExampleUpdate | None = None
        self._example_site = 0

    def add(self, steps: Steps) -> None:
        self.steps, self.episodes = self.steps + len(steps), int(steps.episode[-1])
        self._last_step = int(steps.step[-1])
        self.ended |= bool(((steps.terminated | steps.truncated) & steps.ends_known).any())
        self._pending.append(steps)
        crowded = sum(len(part.changes) for part in self._pending) > MOST_CHANGES
        if (held := sum(map(len, self._pending))) < WINDOW and not crowded and len(self._pending) < 64:
            return
        steps = joined_steps(self._pending)
        ends = np.flatnonzero(steps.last) + 1
        waits = not (steps.changes["why"] != SET).any() or self._method == "returns"
        cut = ends[-1] if len(ends) else 0 if waits and held < LONGEST_EPISODE else len(steps)
        cut = cut if held >= WINDOW or crowded else 0
        self._pending = [steps[cut:]] if cut < len(steps) else []
        if cut:
            self._judge(steps[:cut], closing=False)

    def _judge(self, steps: Steps, closing: bool) -> None:
        evidence, fit = self._evidence, self.one_step.fit
        self._recent = [*self._recent[-2:], steps]
        updates = steps.changes[steps.changes["why"] != SET]
        evidence.count("written", updates["step"][updates["old"] != updates["new"]])
        self._choose_example(steps)
        if self.run.sweeps:
            self.outlook.add(steps)
            self._sweeps.add(steps)
        else:
            s = samples_of(steps)
            if (fit is None and not evidence.counts["ruleless"] and not self._method) or (
                fit and fit.source.symbol == "max Q"
            ):
                s.table_best = self.outlook.best_values(steps)
            self.outlook.add(steps)
            if closing:
                s.sure[-1] &= s.terminated[-1] | s.truncated[-1]  # else what comes next is not known
                s.sure[-1] &= s.wrote[-1]  # the script may have stopped before its update
            s.visits, s.state_visits = self._visits.count(s.cell * s.wrote), self._state_visits.count(s.state)
            evidence.count("rewarded", s.step[steps.reward != 0])
            self._note_choices(s[steps.known])
            self._stalls.add(s)
            self._judge_updates(steps, s)
        evidence.add(self.outlook.not_finite)
        self._place_findings()

    def _note_choices(self, s: Samples) -> None:
        if len(s) and not self.run.of_states:
            self._taken.update(np.flatnonzero(np.bincount(s.action)).tolist())
            self._choices.add(replace(s, row=(s.row + s.other_row) / 2) if self.run.double else s)

    def _judge_updates(self, steps: Steps, s: Samples) -> None:
        evidence = self._evidence
        if self.run.one_row:
            evidence.add(one_row(s))
        if not (steps.changes["why"] == OTHER).any() and self._method in ("", "traces", "replay"):
            self.one_step.add(s)
            return
        if not self._method and not evidence.counts["written"] and not self._by_wrong_cell(steps, s):
            self._returns.add(steps, s)  # which counts the updates
            evidence.count("blank", s.step)
            return
        self._failures += 1  # a script that qtui does not know stays unknown: search ever more rarely
        methods = {
            "cell": self._by_wrong_cell,
            "returns": self._returns.add,
            "traces": self._by_traces,
            "replay": self._by_replay,
        }
        for name in [self._method] if self._method else methods if self._failures.bit_count() == 1 else ():
            if methods[name](steps, s):
                self._method = name
                return
        evidence.count("elsewhere", s.step[~s.blank])

    def _by_wrong_cell(self, steps: Steps, s: Samples) -> bool:
        if (
            "wrong-cell" not in self._evidence.findings
            and self.run.keys.indexing.spelling
            and s.row.shape[1] > 1
        ):
            self._evidence.add(wrong_cell(s))
        if found := "wrong-cell" in self._evidence.findings:
            self._evidence.count("judged", s.step)
        return found

    def _by_traces(self, steps: Steps, s: Samples) -> bool:
        if (plain := self._traces.without_traces(steps, s)) is not None:
            self.one_step.add(plain)
        return plain is not None

    def _by_replay(self, steps: Steps, s: Samples) -> bool:
        if (replayed := self._memory.replayed(steps, s)) is None:
            return False
        self._planning.add(replayed)
        if s.wrote.mean() > 0.9:
            self.one_step.add(replace(s, strays=np.zeros_like(s.strays)))
        else:
            self._evidence.count("replayed", s.step)
        return True

    def _choose_example(self, steps: Steps) -> None:
        """The update with the most numbers that are not zero, among the first that changed a value."""
        if self._example and self._evidence.counts["written"] > len(steps):
            return
        made = np.flatnonzero(steps.shown_new == steps.shown_new)
        moved = made[steps.shown_new[made] != steps.shown_old[made]]
        candidates = (moved if len(moved) else made)[:500].tolist()
        if candidates:
            i = max(
                candidates, key=lambda i: np.count_nonzero(np.nan_to_num(np.frombuffer(steps.numbers[i])))
            )
            self._example_site, site = int(steps.site[i]), self._sites[int(steps.site[i])]
            self._example = ExampleUpdate(int(steps.step[i]), site.place, _lines(self._sites, steps, i))

    @property
    def learnt(self) -> bool:
        return self._evidence.counts["written"] > 0

    def finding_at_end(self, kind: str, message: str) -> Finding:
        return self._placed(Finding(kind, self._last_step, message))

    def _place_findings(self) -> None:
        for kind, finding in self._evidence.findings.items():
            if not finding.place:
                self._evidence.findings[kind] = self._placed(finding)

    def _placed(self, finding: Finding) -> Finding:
        site, lines = self._sites.get(self._example_site), ()
        for steps in self._recent:
            if len(at := np.flatnonzero(steps.step == finding.step)):
                site = self._sites.get(int(steps.site[at[0]]), site)
                lines = _lines(self._sites, steps, int(at[0])) if finding.expected else ()  # type: ignore[assignment]
        if site is None:
            return finding
        file, cell = site.path_and_cell
        return replace(finding, file=file, line=site.line, cell=cell, place=site.place, lines=lines)

    def close(self, final: bool) -> RunReport:
        """What a later step could still clear, such as never seeing a reward, waits until it is `final`."""
        if self._pending:
            self._judge(joined_steps(self._pending), closing=True)
            self._pending = []
        self.one_step.close(final)
        self._planning.close(final)
        evidence, counts = self._evidence, self._evidence.counts
        self._merge_planning()
        self._judge_choices(final)
        for finding in self._stalls.findings(evidence, final, one_step=not self._method):
            evidence.add(finding)
        waiting = self._awaits_refresh(final)
        learning, findings = self._learning(), self._findings()
        if (counts["ruleless"] > counts["changes"] and not findings) or (
            findings and findings[0].kind == "integer-table"
        ):
            learning = Learning()
        doubts, slight = (waiting, True) if waiting else self._doubts(learning, findings)
        return RunReport(
            number=self.run.number,
            table=self.run.name,
            learning=learning,
            steps=self.steps,
            judged=min(self.steps, counts["judged"] and counts["judged"] + counts["blank"]),
            findings=findings,
            not_judged=doubts,
            slight=slight,
            notes=self._notes(),
            example=self._example,
            random_share=self._choices.random_share(),
            value_range=self.outlook.range_text(learning.gamma),
        )

    def _merge_planning(self) -> None:
        evidence, planned = self._evidence, self._planned
        if self._method != "replay":
            return
        for finding in planned.findings.values():
            evidence.add(finding)
        evidence.solid |= planned.solid
        evidence.counts["changes"] += planned.counts["changes"]
        if planned.counts["unexplained"]:
            evidence.count("elsewhere", np.array([planned.first["unexplained"]]))
        elif evidence.counts["replayed"]:
            evidence.learning = planned.learning
            evidence.counts["judged"] += evidence.counts["replayed"]
            evidence.notes["replay"] = "It learns from remembered steps, and not from each as it comes."
        if evidence.learning.gamma is None:
            evidence.learning = evidence.learning._replace(gamma=planned.learning.gamma)

    def _judge_choices(self, final: bool) -> None:
        evidence, made = self._evidence, self._choices.made()
        made, actions = made[~made["guessed"]], self.run.keys.shape[1]
        if (
            not len(made)
            or "not-finite" in evidence.findings
            or (self.one_step.fit and not self.run.keys.indexing.by_call and self.episodes > 0.6 * self.steps)
        ):
            return
        understood = not (evidence.counts["unexplained"] or evidence.counts["elsewhere"])
        evidence.add(choices.while_learning(made, actions, self._intent.epsilon, understood))
        if not final:
            return
        for finding in (
            choices.never_taken(made, self._taken, actions) if self.run.environment.get("from_gym") else ()
        ):
            evidence.add(finding)
        if not evidence.counts["rewarded"] and evidence.findings.keys() <= {"action-never-taken"}:
            for finding in choices.without_reward(made, actions):
                evidence.add(finding)

    def _awaits_refresh(self, final: bool) -> tuple[str, ...]:
        """Until it is first refreshed, a frozen table of zeros looks just like a missing future."""
        evidence = self._evidence
        if (finding := evidence.findings.get(evidence.futureless)) is None:
            return ()
        # What was taken for the reward may be the whole target, and a bandit has no next state.
        if self.outlook.reshaped or self.run.of_states or not self.run.keys.indexing.spelling:
            del evidence.findings[finding.kind]
            return (
                "No next state's value was seen to count, as with a bandit or a return worked out elsewhere.",
            )
        waiting = not final and self.steps < FIRST_REFRESH and self._intent.gamma is None
        if waiting or (evidence.counts["ruleless"] > evidence.counts["changes"] / 10):
            del evidence.findings[finding.kind]
        return ("So far the next state's value has never counted.",) if waiting else ()

    def _learning(self) -> Learning:
        learning = self._evidence.learning
        rule = learning.rule if self._evidence.counts["written"] else None
        if rule == "q-learning" and self.run.of_states:
            rule = "td-lambda" if self._method == "traces" else "td-0"
        elif self._method == "traces":
            rule = _WITH_TRACES.get(rule or "")
        elif self._method == "replay" and rule == "q-learning" and not self._evidence.counts["replayed"]:
            rule = "dyna-q"
        return learning._replace(rule=rule)

    def _findings(self) -> tuple[Finding, ...]:
        evidence, outlook, meant, rule = (
            self._evidence,
            self.outlook,
            self._intent.algorithm,
            self._learning().rule,
        )
        step = self._example.step if self._example else 1
        if outlook.summed == outlook.reshaped > 10 and self._method != "returns":
            message = f"The update takes the episode's total so far for the reward: {outlook.reshaping}."
            evidence.add(
                Finding("wrong-formula", step, message, own_mend="Use the reward that this step paid.")
            )
        if meant and rule and meant != rule and not evidence.findings:
            message = f"The updates are those of {RULES[rule]}, not of {RULES[meant]}."
            evidence.add(
                Finding("wrong-bootstrap", step, message, own_mend="Correct the update, or --algorithm.")
            )
        self._place_findings()
        found = evidence.findings
        if evidence.counts["ruleless"] > evidence.counts["changes"]:
            # A script that follows no known rule fits some rule, for a few steps, by chance.
            found = {kind: finding for kind, finding in found.items() if evidence.solid.get(kind, True)}
        if "wrong-formula" in found:  # it can overflow, and then neither that nor the choices are news
            found = {
                kind: each
                for kind, each in found.items()
                if kind not in ("random-if-any-zero", "not-finite", "ignores-table")
            }
        findings = [found[kind] for kind in MENDS if kind in found]
        # With these, the table does not hold what the other tests read from it.
        return tuple(
            findings[:1] if findings and findings[0].kind in ("wrong-cell", "integer-table") else findings
        )

    def _doubts(self, learning: Learning, findings: tuple[Finding, ...]) -> tuple[tuple[str, ...], bool]:
        """Why the run cannot be called clean, and whether that is only for want of updates."""
        counts, first = self._evidence.counts, self._evidence.first
        reasons = {
            "elsewhere": "updates of other cells than the step's own follow no rule that qtui knows",
            "unexplained": "the updates follow no rule that qtui knows",
        }
        if findings and findings[0].kind in ("wrong-cell", "integer-table"):
            return (), False
        doubts = [
            f"From step {first[what]:,}, {why} ({counts[what]:,} steps)."
            for what, why in reasons.items()
            if counts[what]
        ]
        if doubts or findings:
            return tuple(doubts), False
        if counts["changes"] < ENOUGH_CHANGES:
            seen = "too few updates" if counts["written"] else "no update that changed a value"
            return (
                f"The script made {seen}" + (" to judge." if counts["rewarded"] else ", and saw no reward."),
            ), True
        unknown = [
            name for name, value in zip(("the rule", "α", "γ"), learning, strict=False) if value is None
        ]
        if learning.alpha_decays and "α" in unknown:
            unknown.remove("α")
        return (
            (f"The updates are too few or too alike to pin down {' and '.join(unknown)}.",) if unknown else ()
        ), True

    def _notes(self) -> tuple[str, ...]:
        notes = list(self._evidence.notes.values())
        if (outlook := self.outlook).reshaped and self._method != "returns":
            notes.append(
                f"On {outlook.reshaped:,} steps the update used another reward than the environment's, first "
                f"{outlook.reshaping}. It was judged with its own."
            )
        return tuple(notes)


def _lines(sites: Mapping[int, Site], steps: Steps, i: int) -> tuple[Line, ...]:
    return tuple(
        sites[int(steps.site[i])].shown(
            steps.numbers[i], float(steps.shown_old[i]), float(steps.shown_new[i])
        )
    )
