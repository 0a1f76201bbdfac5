"""Checking a script from start to end, within limits."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from qtui.agents.scripts.checker.checker import Checker
from qtui.agents.scripts.checker.findings import Intent, Report
from qtui.agents.scripts.probe.follower import Ending, Follower
from qtui.agents.scripts.probe.recorder import Stop
from qtui.agents.scripts.probe.steps import Steps

STEPS = 500_000
SECONDS = 60.0
GRACE = 2.0  # seconds for a stopped script to unwind, before it is left behind


class Checked(NamedTuple):
    report: Report
    ending: Ending
    table: str  # the script's name for it

    @property
    def status(self) -> int:
        return {"clean": 0, "mistakes": 1, "not judged": 2}[self.report.verdict]


def check(
    path: Path,
    arguments: Sequence[str] = (),
    *,
    q: str | None = None,
    intent: Intent | None = None,
    steps: int = STEPS,
    seconds: float = SECONDS,
    output: Callable[[str], None] = lambda text: None,
    answer: Callable[[], str] = lambda: "",
) -> Checked:
    checker, feeding = Checker(intent), threading.Lock()
    limits: list[str] = []

    def feed(batch: Steps) -> None:
        with feeding:
            checker.feed(batch)
        follower.every = steps - follower.recorder.steps
        if follower.every <= 0:
            limits.append(f"The script was stopped at the limit of {steps:,} steps (--steps).")
            raise Stop

    follower = Follower(path, arguments, feed, q=q, output=output, answer=answer)
    follower.every = steps
    running = _in_background(follower.run)
    if not wait([running], seconds).done:
        limits.append(f"The script was stopped at the limit of {seconds:g} seconds (--timeout).")
        follower.stop()
        if not wait([running], GRACE).done:
            follower.abandon()
    ending = running.result() if running.done() else Ending("stopped")
    with feeding:
        report = checker.report(final=True, problem=follower.why_no_table())
    doubts = report.not_judged
    if ending.how == "crashed":
        doubts = (ending.message, *(doubts if report.steps else ()))
    leader = follower.recorder.finder.leader
    report = replace(report, not_judged=doubts, notes=(*follower.notes, *limits[:1], *report.notes))
    return Checked(report, ending, leader.name if leader else "")


def _in_background(work: Callable[[], Ending]) -> Future[Ending]:
    """In a daemon thread, unlike an executor's: a script that will not stop must not keep qtui alive."""
    future: Future[Ending] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, name="script", daemon=True).start()
    return future
