"""What the checker says of a run, and of a script."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from qtui.agents.explain.lines import Line
from qtui.agents.notation import number
from qtui.agents.scripts.checker.findings import MENDS, RULES, Finding, Learning
from qtui.agents.scripts.checker.outlook import PolicyValues

VerdictName = Literal["mistakes", "not judged", "clean"]
MOSTLY = 0.75  # of choices: so many random ones are the first thing to know of a run
_SWEEPS = ("value-iteration", "policy-iteration", "policy-evaluation")


class ExampleUpdate(NamedTuple):
    """One of the script's updates, in its own lines."""

    step: int
    place: str
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class RunReport:
    """The verdict on one run, and the facts that hold whatever its rule."""

    number: int = 0
    table: str = ""
    learning: Learning = Learning()  # noqa: RUF009 (a tuple)
    steps: int = 0
    judged: int = 0
    findings: tuple[Finding, ...] = ()
    not_judged: tuple[str, ...] = ()  # why it cannot be called clean
    slight: bool = False  # the only doubt is that it had too few updates to pin its rule down
    notes: tuple[str, ...] = ()
    example: ExampleUpdate | None = None
    random_share: float | None = None  # the ε that would explain the last quarter of its choices
    value_range: str = ""
    policy: PolicyValues | None = None

    @property
    def verdict(self) -> VerdictName:
        return "mistakes" if self.findings else "not judged" if self.not_judged else "clean"

    @property
    def headline(self) -> str:
        share = self.random_share or 0
        return f"{round(20 * share) / 20:.0%} of choices were random, to the end." if share >= MOSTLY else ""

    @property
    def facts(self) -> list[tuple[str, str]]:
        """Pairs of a subject and a phrase."""
        share = self.random_share
        choices = (
            "too few to tell how random" if share is None else f"{share:.0%} random, in the last quarter"
        )
        chooses = self.learning.rule not in (*_SWEEPS, "td-0", "td-lambda", "n-step-td", "mc-prediction")
        facts = [("choices", choices if chooses else ""), ("values", self.value_range), *self._policy_facts()]
        return [fact for fact in facts if fact[1]]

    def _policy_facts(self) -> list[tuple[str, str]]:
        if (policy := self.policy) is None:
            return []
        basis = f"at γ {policy.gamma:g}, " + (
            "by the world's model" if policy.from_model else "in the transitions seen"
        )
        best, believed, facts = number(policy.best), number(policy.believed), []
        if policy.greedy is None:
            return [("start", f"valued at {believed}; its true value is {best} ({basis})")]
        facts.append(
            (
                "policy",
                f"greedy from the start earns {number(policy.greedy)}; the best earns {best} ({basis})",
            )
        )
        alpha, off_policy = self.learning.alpha or 0, self.learning.rule in ("q-learning", "value-iteration")
        if off_policy and policy.from_model and abs(policy.believed - policy.best) > 0.2 * abs(policy.best):
            restless = policy.stochastic and alpha >= 0.3 and not self.learning.alpha_decays
            cause = f": a constant α of {alpha:g} never settles where moves are random" if restless else ""
            facts.append(("start", f"valued at {believed}, far from the true {best}{cause}"))
        return facts


@dataclass(frozen=True)
class Report:
    """The verdict on a script: that of all its runs."""

    runs: tuple[RunReport, ...] = ()  # the latest, and earlier ones that were not clean
    run_count: int = 0
    problems: tuple[str, ...] = ()  # of the script as a whole, such as a crash
    remarks: tuple[str, ...] = ()

    @property
    def last(self) -> RunReport:
        return self.runs[-1] if self.runs else RunReport()

    @property
    def learning(self) -> Learning:
        return self.last.learning

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The first of each kind at each place."""
        found = {(each.kind, each.place): each for run in self.runs[::-1] for each in run.findings}
        return tuple(sorted(found.values(), key=lambda each: (list(MENDS).index(each.kind), each.step)))

    @property
    def not_judged(self) -> tuple[str, ...]:
        """A run that was too short to judge is let pass if the same line was judged in another."""
        cleared = {run.example and run.example.place for run in self.runs if run.verdict == "clean"}
        doubtful = [
            run for run in self.runs if not (run.slight and run.example and run.example.place in cleared)
        ]
        several = self.run_count > 1
        doubts = [
            f"Run {run.number}: {why}" if several else why for run in doubtful for why in run.not_judged
        ]
        return (*self.problems, *doubts[:5])

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.remarks, *self.last.notes)

    @property
    def verdict(self) -> VerdictName:
        return "mistakes" if self.findings else "not judged" if self.not_judged or not self.runs else "clean"


def described(learning: Learning) -> str:
    parts = [RULES[learning.rule] if learning.rule else "rule unknown"]
    if learning.alpha is not None and learning.rule not in _SWEEPS:
        parts.append(f"α {learning.alpha:g}" + (" and decaying" if learning.alpha_decays else ""))
    if learning.gamma is not None:
        parts.append(f"γ {learning.gamma:g}")
    return ", ".join(parts)
