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
from qtui.agents.scripts.checker.findings import Finding, Intent
from qtui.agents.scripts.probe.follower import Ending
from qtui.agents.scripts.timeline.account import Account, Question, believed, is_wrong_update
from qtui.agents.scripts.timeline.corridor import Corridor
from qtui.agents.scripts.timeline.execution import Asked, Execution, StepBatch
from qtui.agents.scripts.timeline.log import BUDGET, Log
from qtui.agents.scripts.timeline.recording import Recording
from qtui.agents.settings import LARGEST, Settings
from qtui.agents.timeline.breakpoints import Hit, still_valid
from qtui.agents.timeline.frame import Frame, GammaOrigin
from qtui.agents.timeline.timeline import Cell
from qtui.envs.errors import InputError

_SLICE = 0.025  # seconds that the script runs between looks at the keys
_REST = 60  # times as long as a report took, before the next


class _Alarmed(Exception):
    pass


class ScriptRun(Recording):
    """The script starts at once, and waits after its first step. `close` ends it."""

    def __init__(
        self,
        path: Path,
        arguments: Sequence[str] = (),
        *,
        q: str | None = None,
        intent: Intent | None = None,
        budget: int = BUDGET,
    ) -> None:
        super().__init__(Log(budget), path.name)
        self.execution, self.intent = Execution(path, arguments, q), intent or Intent()
        self.ending: Ending | None = None
        self.question: Question | None = None
        self._checker = Checker(self.intent)
        self.report = self._checker.report()
        self._reported, self._report_at = (0, False), 0.0
        self._corridor: Corridor | None = None
        self._table = self._problem = ""
        self._episode = self._asked = 0
        self._is_fork = False
        self.execution.start()

    def close(self) -> None:
        self.execution.close()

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
            table_problem="" if account.table else account.problem,
        )

    def account(self) -> Account:
        follower = self.execution.follower
        wrong = [found for found in self.report.findings if is_wrong_update(found)]
        return Account(
            name=follower.path.name,
            intent=self.intent,
            report=self.report,
            table=self._table,
            problem=self._problem,
            output=self.execution.transcript.lines(),
            notes=tuple(follower.notes),
            begun=bool(self.log.segments),
            ending=self.ending,
            at_end=self.ending is not None and self.step == self.log.end,
            question=self.question,
            finding=next((found for found in wrong if found.step == self.step), None),
        )

    def _settings(self, account: Account) -> Settings:
        """Sarsa heads for the best ε-greedy policy's values, but only a stated ε says which."""
        learning, epsilon = self.learning, self.intent.epsilon
        return Settings(
            algorithm="sarsa" if epsilon and "sarsa" in (learning.rule or "") else "q-learning",
            alpha=0.0 if learning.alpha_decays else learning.alpha or 0.0,
            gamma=account.gamma or 0.0,
            epsilon=epsilon or 0.0,
            max_steps=self.world.time_limit,
        )

    # Hearing from the script

    def take_slice(self, stop_step: int, stop_episodes: int, watched: Cell | None) -> Records:
        if self.step == self.log.end and not self.finished:
            if self.question:
                self._ask(self.question.prompt)
            elif not self.execution.under_way:
                # A batch is never longer than the past, so that an early mistake is not left far behind.
                self.execution.let_run(min(stop_step - self.step, max(self.step, 1)), stop_episodes)
            self.listen(_SLICE)
            if self.question:
                raise InputError("The script is waiting for its input.")
        return super().take_slice(stop_step, stop_episodes, watched)

    def listen(self, seconds: float) -> None:
        """Take in what the script has to say, if it is under way."""
        while self.execution.under_way and (news := self.execution.news(seconds)):
            if isinstance(news, StepBatch):
                self._take_in(news)
                seconds = 1.0  # only its last steps leave it under way, and the ending is at hand
            elif isinstance(news, Asked):
                self._ask(news.prompt)
            else:
                self.ending = news
        if self.ending or self.execution.follower.recorder.untabular:
            self._problem = self.execution.follower.why_no_table()
        if self.ending or self.log.end >= 2 * self._reported[0] or perf_counter() >= self._report_at:
            self.judge()

    def _ask(self, prompt: str) -> None:
        self._asked += 1
        self.question = Question(prompt, self._asked)

    def answer(self, text: str) -> None:
        if self.question:
            self.question = None
            self.execution.reply(text)

    def _take_in(self, batch: StepBatch) -> None:
        steps, first = batch.steps, not self.log.segments
        self._checker.feed(steps)
        if steps.episode[0] != self._episode:
            self.log.end_episode()
        if not self._corridor or self._corridor.era != batch.era:
            self._corridor = Corridor(batch)
        self.log.add(self._corridor.drawn(batch))
        self._episode, self._table = int(steps.episode[-1]), steps.table_name
        self._problem = self.execution.follower.why_no_table()
        if first:
            self.breakpoints = still_valid(self.breakpoints, self.world)

    def judge(self) -> None:
        """Bring the report up to date."""
        if (now := (self.log.end, self.ending is not None)) != self._reported:
            began = perf_counter()
            self.report = self._checker.report(final=self.ending is not None, problem=self._problem)
            self.learning = believed(self.report, self.intent)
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
