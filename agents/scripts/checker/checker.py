"""The checker: feed it a script's steps, and ask at any time what they show."""

import copy
from dataclasses import replace

import numpy as np

from qtui.agents.scripts.checker.findings import Intent
from qtui.agents.scripts.checker.outlook import Outlook
from qtui.agents.scripts.checker.report import Report, RunReport
from qtui.agents.scripts.checker.run import RunJudge, SharedSites
from qtui.agents.scripts.checker.updates.fitting import Fit
from qtui.agents.scripts.following.follower import Follower, RunOver
from qtui.agents.scripts.following.steps import Steps

MOST_RUNS = 200  # whose reports are kept
MOST_SOLVED = 6  # the latest runs, whose policies are set beside the best
ENOUGH_WIPES = 8
LONGEST_CUT = 500  # steps, at which a script may cut an episode short by itself


class Checker:
    """Judges each run of the script that `follower` follows."""

    def __init__(self, follower: Follower, intent: Intent | None = None) -> None:
        self._follower, self._intent = follower, intent or Intent()
        self._sites = SharedSites()
        self._open: dict[int, RunJudge] = {}
        self._closed: list[RunReport] = []
        self._outlooks: dict[int, Outlook] = {}
        self._fit: Fit | None = None  # the latest run's, if it was right
        self._runs = 0
        self._wiped = self._kept = 0  # runs that lasted one episode, and episodes that had a predecessor
        self._first_wipe: RunReport | None = None

    def feed(self, news: Steps | RunOver) -> None:
        if len(self._sites) < len(self._follower.known.sites):
            self._sites.update(self._follower.known.sites)
        with np.errstate(all="ignore"), self._follower.guarded():
            if isinstance(news, RunOver):
                if judge := self._open.pop(news.run.number, None):
                    self._close(judge)
                return
            if news.run.number not in self._open:
                self._runs += 1
                self._open[news.run.number] = RunJudge(news.run, self._intent, self._sites, self._fit)
            self._open[news.run.number].add(news)

    def _close(self, judge: RunJudge) -> None:
        # A run that a limit or a quit cut short might still have found its reward.
        ending = self._follower.ending
        report = judge.close(final=not ending or ending.how != "stopped" or judge.steps > 20_000)
        self._fit = judge.one_step.fit if report.verdict == "clean" else self._fit
        self._kept += judge.episodes - 1
        brief = judge.ended or judge.steps <= LONGEST_CUT  # unlike a task that never ends
        if judge.episodes == 1 and brief and judge.run.keys.indexing.by_call and not judge.run.of_states:
            self._wiped += 1
            message = "The table is made anew for every episode, so nothing that is learnt is kept."
            wipe = (judge.finding_at_end("table-reset", message),)
            if judge.learnt and not self._first_wipe:
                self._first_wipe = replace(report, findings=wipe, not_judged=())
        self._closed.append(report)
        if len(self._closed) > MOST_RUNS:
            dull = (
                at
                for at, run in enumerate(self._closed[:-MOST_SOLVED])
                if run.verdict == "clean" or run.slight
            )
            del self._closed[next(dull, MOST_RUNS // 2)]
        self._outlooks[report.number] = judge.outlook
        if len(self._outlooks) > MOST_SOLVED:
            del self._outlooks[next(iter(self._outlooks))]

    def report(self) -> Report:
        """What the steps so far show; it takes milliseconds, so ask once a frame rather than once a step."""
        follower, ending = self._follower, self._follower.ending
        runs = list(self._closed)
        with np.errstate(all="ignore"), follower.guarded():
            runs = [
                *self._closed,
                *(copy.deepcopy(judge).close(final=False) for judge in self._open.values()),
            ]
            runs = sorted(runs, key=lambda run: run.number)
            runs = [self._with_policy(run) for run in runs] if ending else runs
        kept = self._kept + sum(judge.episodes - 1 for judge in self._open.values())
        if (first := self._first_wipe) and self._wiped >= ENOUGH_WIPES and kept <= self._wiped / ENOUGH_WIPES:
            runs = [first]  # a table that never outlives its episode is a mistake, and not many runs
        problems = [ending.message] if ending and ending.message else []
        if follower.failure:
            problems.append(follower.failure)
        elif ending and not runs and ending.how != "crashed":
            problems.append(follower.why_no_table())
        remarks = list(follower.known.notes)
        if follower.idle_steps and runs:
            remarks.append("Some episodes updated nothing. They count as test games, and were left out.")
        return Report(
            tuple(runs), self._runs if len(runs) > 1 else len(runs), tuple(problems), tuple(remarks)
        )

    def _with_policy(self, run: RunReport) -> RunReport:
        outlook = self._outlooks.get(run.number)
        return (
            replace(run, policy=outlook.policy_values(run.learning, self._intent.gamma)) if outlook else run
        )
