"""What there is to say about a script at one moment, beside its frame."""

from dataclasses import dataclass
from typing import NamedTuple

from qtui.agents.scripts.checker.findings import Finding, Intent, Learning
from qtui.agents.scripts.checker.report import Report, RunReport
from qtui.agents.scripts.following.follower import Ending
from qtui.agents.scripts.timeline.transcript import Printed

_ABOUT_UPDATES = ("table-reset", "wrong-cell")  # as is every finding that comes with arithmetic


class InputRequest(NamedTuple):
    """A call of input()."""

    prompt: str
    asked: int  # rises each time that the script is found waiting


def is_wrong_update(finding: Finding) -> bool:
    """The other findings are about choices. They rest on statistics, and no one step is wrong."""
    return finding.expected is not None or finding.kind in _ABOUT_UPDATES


def believed(run: RunReport, intent: Intent) -> Learning:
    """What the updates show, filled up with what was stated."""
    rule, alpha, gamma, decays = run.learning
    return Learning(
        rule or intent.algorithm,
        intent.alpha if alpha is None else alpha,
        intent.gamma if gamma is None else gamma,
        decays,
    )


@dataclass(frozen=True)
class Account:
    """The script's verdict, output and ending, as the panes need them."""

    name: str
    intent: Intent
    report: Report  # on all the steps so far, even when an earlier one is on show
    run: RunReport  # on the run of the step on show
    python: str
    output: tuple[Printed, ...]
    begun: bool  # it has taken a step, so the frame's world is the script's
    ending: Ending | None
    at_end: bool  # it has ended, and this is its last step
    question: InputRequest | None
    finding: Finding | None  # a wrong update on this very step

    @property
    def gamma(self) -> float | None:
        """The one for Q*. What was meant comes first."""
        gamma = self.run.learning.gamma if self.intent.gamma is None else self.intent.gamma
        return gamma if gamma is not None and 0 <= gamma <= 1 else None
