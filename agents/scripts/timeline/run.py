"""A recording that grows: at its end, the next steps come from the script."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import Self

from qtui.agents.loop.records import Records
from qtui.agents.progress import Progress, carry_on
from qtui.agents.scripts.checker.checker import Checker
from qtui.agents.scripts.checker.findings import Finding, Intent, Learning
from qtui.agents.scripts.checker.report import RunReport
from qtui.agents.scripts.following.follower import PATIENCE, Ending, Follower, RunOver
from qtui.agents.scripts.following.steps import Steps
from qtui.agents.scripts.timeline.account import Account, InputRequest, believed, is_wrong_update
from qtui.agents.scripts.timeline.log import BUDGET, Log
from qtui.agents.scripts.timeline.picture import WorldPicture
from qtui.agents.scripts.timeline.recording import Recording
from qtui.agents.scripts.timeline.transcript import Transcript
from qtui.agents.settings import LARGEST, Settings
from qtui.agents.timeline.breakpoints import Hit, still_valid
from qtui.agents.timeline.frame import Frame, GammaOrigin
from qtui.agents.timeline.timeline import Cell
from qtui.envs.errors import InputError

_SLICE = 0.025  # seconds that the script runs between looks at the keys
_REST = 60  # times as long as a report took, before the next


class _Alarmed(Exception):
    """Raised to stop a run once the checker has found a wrong update."""


class ScriptRun(Recording):
    """The script starts at once, and runs a little ahead of the steps asked for. `close` ends it."""

    def __init__(
        self,
        path: Path,
        arguments: Sequence[str] = (),
        *,
        q: str | None = None,
        python: str | None = None,
        intent: Intent | None = None,
        budget: int = BUDGET,
    ) -> None:
        self.transcript, self.intent = Transcript(), intent or Intent()
        self.follower = Follower(
            path, arguments, q=q, python=python, output=self.transcript.write, patience=PATIENCE
        )
        super().__init__(Log(budget), path.name, self.follower.known.sites)
        self.ending: Ending | None = None
        self.question: InputRequest | None = None
        self.awaited = True  # a step has been asked for that the script has not yet taken
        self._checker = Checker(self.follower, self.intent)
        self.report = self._checker.report()
        self._reported, self._report_at = (0, False), 0.0
        self._pictures: dict[int, WorldPicture] = {}  # by run
        self._asked = self._furthest = 0
        self._is_fork = False

    def close(self) -> None:
        self.follower.close()

    @property
    def furthest(self) -> int:
        """Of the steps that have been shown, since the script's own lead is no part of the user's history."""
        return max(self._furthest, self.step)

    @property
    def learning(self) -> Learning:
        return believed(self._run_report, self.intent)

    @property
    def _run_report(self) -> RunReport:
        number = self._segment.run if self.log.segments else 0
        return next((run for run in self.report.runs if run.number == number), self.report.last)

    @property
    def finished(self) -> bool:
        return super().finished and (self._is_fork or self.ending is not None)

    def fork(self) -> Self:
        twin = super().fork()
        twin._is_fork = True
        return twin

    def frame(self) -> Frame:
        account = self.account()
        origin: GammaOrigin = "inferred" if self.intent.gamma is None else "stated"
        return replace(
            super().frame(),
            settings=self._settings(account),
            gamma_origin="unknown" if account.gamma is None else origin,
        )

    def account(self) -> Account:
        wrong = [found for found in self.report.findings if is_wrong_update(found)]
        return Account(
            name=self.follower.path.name,
            intent=self.intent,
            report=self.report,
            run=self._run_report,
            python=self.follower.python,
            output=self.transcript.lines(),
            begun=bool(self.log.segments),
            ending=self.ending,
            at_end=self.ending is not None and self.step == self.log.end,
            question=self.question if self.step == self.log.end else None,
            finding=next((found for found in wrong if found.step == self.step), None),
        )

    def _settings(self, account: Account) -> Settings:
        """Sarsa heads for the best ε-greedy policy's values, but only a stated ε says which."""
        learning, epsilon = self.learning, self.intent.epsilon
        return Settings(
            algorithm="sarsa" if epsilon and "sarsa" in (learning.rule or "") else "q-learning",
            alpha=0.0 if learning.alpha_decays else min(learning.alpha or 0.0, 1.0),
            gamma=account.gamma or 0.0,
            epsilon=epsilon or 0.0,
            max_steps=self.world.time_limit,
        )

    # Hearing from the script

    def take_slice(self, stop_step: int, stop_episodes: int, watched: Cell | None) -> Records:
        if self.step == self.log.end and not self.finished:
            if self.question:
                self._ask()
                raise InputError("The script is waiting for its input.")
            self.awaited = True
            self.listen(_SLICE)
        records = super().take_slice(stop_step, stop_episodes, watched)
        self._furthest = max(self._furthest, self.step)
        return records

    def listen(self, seconds: float) -> None:
        """Take in what the script does, until it has taken the awaited step or the time is up."""
        follower, deadline, end = self.follower, perf_counter() + seconds, self.log.end
        while self.awaited:
            for news in follower.listen(deadline - perf_counter()):
                self._take_in(news)
            if follower.asking and not self.question:
                self._ask()
            if follower.ending and not self.ending:
                self.ending = follower.ending
                self.transcript.add_traceback(self.ending.traceback, self.log.end)
            self.awaited = not (self.log.end > end or self.ending or self.question)
            if perf_counter() >= deadline:
                break
        if self.ending or self.log.end >= 2 * self._reported[0] or perf_counter() >= self._report_at:
            self.judge()

    def _ask(self) -> None:
        lines = self.transcript.lines()
        self._asked += 1
        self.question = InputRequest(lines[-1].text if lines else "", self._asked)

    def answer(self, text: str) -> None:
        if self.question:
            self.question, self.awaited = None, True
            self.transcript.write(f"{text}\n", self.log.end)
            self.follower.answer(f"{text}\n")

    def _take_in(self, news: Steps | RunOver) -> None:
        self._checker.feed(news)
        run, first = news.run, not self.log.segments
        if isinstance(news, RunOver):
            self._pictures.pop(run.number, None)
            self.log.end_run(run)
            return
        if run.number not in self._pictures:
            self._pictures[run.number] = WorldPicture(run, self.follower.path.name)
        self.log.add(*self._pictures[run.number].drawn(news))
        if first:
            self.breakpoints = still_valid(self.breakpoints, self.world)

    def judge(self) -> None:
        """Bring the report up to date."""
        if (now := (self.log.end, self.ending is not None)) != self._reported:
            began = perf_counter()
            self.report = self._checker.report()
            self._reported, self._report_at = now, began + _REST * (perf_counter() - began)

    # Moving

    def advance(
        self,
        *,
        steps: int = LARGEST,
        episodes: int = LARGEST,
        until_settled: bool = False,
        progress: Progress = carry_on,
    ) -> Hit | None:
        """A wrong update stops it too, with a hit of no conditions.

        The checker may need later steps to be sure of one. The run then goes back to it.
        """
        while not (self.log.segments or self.finished):  # conditions need the world
            self.take_slice(0, 0, None)
            progress()
        start, known, hit = self.step, {found.kind for found in self.report.findings}, None

        def alarms() -> list[Finding]:
            return [
                found
                for found in self.report.findings
                if is_wrong_update(found)
                and (self.earliest if found.kind not in known else start) < found.step <= self.step
            ]

        def watchful() -> None:
            if alarms():
                raise _Alarmed
            progress()

        with suppress(_Alarmed):
            hit = super().advance(steps=steps, episodes=episodes, progress=watchful)
        if hit or steps == 1 or episodes == 1:
            self.judge()
        if wrong := alarms():
            self.go_to(min(found.step for found in wrong))
            return hit if hit and hit.step == self.step else Hit(self.step, ())
        return hit

    def go_to_episode(self, episode: int, progress: Progress = carry_on) -> None:
        """Even one step may take a script for ever."""
        self.go_to_end_of(episode - 1, progress)
        self.go_to(self.step + 1, progress)
