"""Checking a script from start to end, within limits."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from qtui.agents.progress import Progress, carry_on
from qtui.agents.scripts.checker.checker import Checker
from qtui.agents.scripts.checker.findings import Intent
from qtui.agents.scripts.checker.report import Report
from qtui.agents.scripts.following.follower import Ending, Follower
from qtui.agents.scripts.following.steps import Steps
from qtui.envs.errors import InputError

STEPS = 500_000
SECONDS = 60.0
_LOOK_EVERY = 0.1  # seconds, at `progress`


class Checked(NamedTuple):
    """A script's report, how it ended, and the Python that ran it."""

    report: Report
    ending: Ending
    python: str

    @property
    def status(self) -> int:
        return {"clean": 0, "mistakes": 1, "not judged": 2}[self.report.verdict]


def check(
    path: Path,
    arguments: Sequence[str] = (),
    *,
    q: str | None = None,
    python: str | None = None,
    intent: Intent | None = None,
    steps: int = STEPS,
    seconds: float = SECONDS,
    output: Callable[[str], None] = lambda text: None,
    answer: Callable[[], str | None] = lambda: "",
    progress: Progress = carry_on,
) -> Checked:
    """`answer` gives the next line of input: empty at its end, and None if it has yet to come."""
    deadline, limit = monotonic() + seconds, ""
    with closing(
        Follower(path, arguments, q=q, python=python, output=lambda text, _: output(text))
    ) as follower:
        checker = Checker(follower, intent)
        import_module(
            "qtui.agents.exact.policies"
        )  # for the report; it loads while the script's Python starts
        while follower.ending is None:
            progress()
            if follower.asking and (line := answer()) is not None:
                follower.answer(line)
            if follower.steps >= steps or follower.idle_steps >= 4 * steps:
                limit = f"The script was stopped at the limit of {steps:,} steps (--steps)."
            elif monotonic() >= deadline:
                limit = f"The script was stopped at the limit of {seconds:g} seconds (--timeout)."
            for news in (
                follower.stop() if limit else follower.listen(min(_LOOK_EVERY, deadline - monotonic()))
            ):
                if not isinstance(news, Steps):
                    checker.feed(news)
                elif news.step[0] <= steps:
                    checker.feed(news[: steps - news.step[0] + 1])
        report = checker.report()
    if q and not report.runs and follower.ending.how == "finished":
        raise InputError(follower.why_no_table())
    return Checked(
        replace(report, remarks=(*report.remarks, *filter(None, [limit]))), follower.ending, follower.python
    )
