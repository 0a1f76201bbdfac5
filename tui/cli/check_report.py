"""The report of `qtui check`, as text and as JSON."""

import math
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from qtui.agents.explain.lines import Line
from qtui.agents.notation import counted
from qtui.agents.scripts.checker.check import Checked
from qtui.agents.scripts.checker.findings import Finding
from qtui.agents.scripts.checker.report import Report, RunReport, described

_WIDTH = 100
_LABEL = 9
_MOST_LISTED = 12  # runs


def as_data(checked: Checked) -> dict[str, Any]:
    """The verdict, findings and doubts are the whole script's. The other fields describe its last run."""
    report = checked.report
    return {
        **_run_data(report.last),
        "verdict": report.verdict,
        "findings": [_finding_data(finding) for finding in report.findings],
        "not_judged": report.not_judged,
        "notes": report.notes,
        "ending": checked.ending.how,
        "python": checked.python,
        "runs": [{"run": run.number, **_run_data(run)} for run in report.runs],
    }


def _run_data(run: RunReport) -> dict[str, Any]:
    policy = run.policy._asdict() if run.policy else {}
    return {
        "verdict": run.verdict,
        **run.learning._asdict(),
        "table": run.table or None,
        "steps": run.steps,
        "judged": run.judged,
        "random_share": run.random_share and round(run.random_share, 3),
        "values": run.value_range,
        "policy": {
            name: _finite(policy[name]) for name in ("greedy", "best", "believed", "gamma", "from_model")
        }
        if policy
        else None,
        "update": [f"{line.note}  # {line.text}" for line in run.example.lines] if run.example else [],
        "findings": [_finding_data(finding) for finding in run.findings],
        "not_judged": run.not_judged,
        "notes": run.notes,
    }


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _finding_data(finding: Finding) -> dict[str, Any]:
    return {
        **{
            name: getattr(finding, name)
            for name in ("kind", "step", "message", "mend", "file", "cell", "line")
        },
        "expected": finding.expected and str(finding.expected),
        "actual": finding.actual and str(finding.actual),
    }


def as_lines(checked: Checked, script: Path) -> Iterator[str]:
    report = checked.report
    run = report.last
    yield from [f"{script.name}: {run.headline}"] if run.headline else []
    yield f"{script.name}: {described(run.learning)}" if not run.headline else described(run.learning)
    if report.runs:
        of_many = f", in the last of {report.run_count:,} runs" if report.run_count > 1 else ""
        yield f"{run.judged:,} of {counted(run.steps, 'step')} judged, in {run.table}{of_many}"
    yield from _run_list(report)
    for finding in report.findings:
        yield from ("", *_finding_lines(finding))
    if run.example and run.example.lines and not any(finding.lines for finding in report.findings):
        yield from (
            "",
            f"The update at step {run.example.step:,} ({run.example.place})",
            *_own_lines(run.example.lines),
        )
    yield ""
    for subject, fact in (*run.facts, ("python", checked.python)):
        yield _wrapped(f"{subject:<{_LABEL - 1}}{fact}", _LABEL - 1)
    remarks = [
        *(f"Not judged: {doubt}" for doubt in report.not_judged),
        *(f"Note: {note}" for note in report.notes),
    ]
    yield from ("", *map(_wrapped, remarks)) if remarks else ()
    yield from ("", _last_word(report))


def _last_word(report: Report) -> str:
    if count := len(report.findings):
        return f"{count} mistakes found; mend the first one first." if count > 1 else "1 mistake found."
    if report.verdict == "not judged":
        return "No mistakes found, but the script is not cleared."
    if report.last.headline:
        return "The updates are right, but the agent hardly uses its table. If that is not meant, look at ε."
    return "No mistakes found."


def _run_list(report: Report) -> Iterator[str]:
    """Neighbours that are alike share a line."""
    groups: list[tuple[list[int], str]] = []
    for run in report.runs if len(report.runs) > 1 else ():
        verdict = ", ".join(each.kind for each in run.findings) or run.verdict
        text = f"{described(run.learning)}, in {run.table}: {verdict}"
        if groups and groups[-1][1] == text:
            groups[-1][0].append(run.number)
        else:
            groups.append(([run.number], text))
    yield from [""] if groups else []
    for numbers, text in groups[-_MOST_LISTED:]:
        yield (
            f"run {numbers[0]}  {text}"
            if len(numbers) == 1
            else f"runs {numbers[0]} to {numbers[-1]}  {text}"
        )


def _finding_lines(finding: Finding) -> Iterator[str]:
    yield f"{finding.kind}, first at step {finding.step:,} ({finding.place})"
    yield _wrapped(f"  {finding.message}")
    yield from _own_lines(finding.lines)
    for label, arithmetic in (("expected", finding.expected), ("actual", finding.actual)):
        if arithmetic is not None:
            yield f"  {label:<{_LABEL}} {arithmetic}"
    yield f"  {'mend':<{_LABEL}} {finding.mend}"


def _own_lines(lines: Iterable[Line]) -> Iterator[str]:
    for line in lines:
        yield f"  {line.label:<{_LABEL}} {line.note or line.text}"
        yield from [f"  {'':<{_LABEL}} {line.text}"] if line.note else []


def _wrapped(text: str, indent: int = 2) -> str:
    return textwrap.fill(
        text, _WIDTH, subsequent_indent=" " * indent, break_long_words=False, break_on_hyphens=False
    )
