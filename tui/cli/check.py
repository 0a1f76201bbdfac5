"""`qtui check`: name the mistakes in a script, without the app."""

import json
import os
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click

from qtui.agents.scripts.checker.check import SECONDS, STEPS, Checked, check
from qtui.agents.scripts.checker.findings import RULES, Finding, Intent, Learning
from qtui.agents.settings import parse
from qtui.envs.errors import unknown
from qtui.tui.drawing.spelling import in_ascii, printable
from qtui.tui.terminal.messages import can_show_unicode

SCRIPT_CONTEXT = {"allow_interspersed_args": False}  # options after the script are the script's


def script_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """SCRIPT and its arguments, `--q`, and the options that `intent_from` takes. Needs SCRIPT_CONTEXT."""
    decorators = [
        click.option("--q", metavar="EXPR", help="The Q-table, as the script would write it: agent.q"),
        click.option("--algorithm", metavar="NAME", help=f"The rule that was meant: {', '.join(RULES)}."),
        click.option("--alpha", metavar="X", help="The step size that was meant."),
        click.option("--gamma", metavar="X", help="The discount that was meant."),
        click.option("--epsilon", metavar="X", help="The probability of exploring that was meant."),
        click.argument("script", type=click.Path(path_type=Path)),
        click.argument("arguments", nargs=-1, type=click.UNPROCESSED),
    ]
    for decorator in reversed(decorators):
        command = decorator(command)
    return command


def intent_from(**stated: str | None) -> Intent:
    intent = Intent(**{name: parse(name, text) for name, text in stated.items() if text is not None})
    if intent.algorithm is not None and intent.algorithm not in RULES:
        raise unknown("rule for the checker", intent.algorithm, RULES)
    return intent


@click.command(context_settings=SCRIPT_CONTEXT)
@script_options
@click.option(
    "--steps", type=click.IntRange(1), default=STEPS, metavar="N", help=f"Stop after N steps ({STEPS:,})."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=SECONDS,
    metavar="S",
    help=f"Stop after S seconds ({SECONDS:g}).",
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def command(
    script: Path,
    arguments: tuple[str, ...],
    q: str | None,
    steps: int,
    timeout: float,
    as_json: bool,
    **stated: str | None,
) -> None:
    """Run your own script, unmodified, and name its mistakes.

    Exit status: 1 if there are findings, 0 if its updates were judged and right, and else 2.
    What the script prints goes to stderr.
    """
    intent = intent_from(**stated)
    stdout, stderr = sys.stdout, sys.stderr  # a script that has to be left running keeps its stand-ins
    with _script_output(stderr) as output:
        checked = check(
            script, arguments, q=q, intent=intent, steps=steps, seconds=timeout, output=output, answer=_typed
        )
    _write(stderr, checked.ending.traceback)
    if as_json:
        click.echo(json.dumps(_as_data(checked), indent=2), stdout)
    else:
        _write(stdout, "\n".join(_as_lines(checked, script)) + "\n")
    click.get_current_context().exit(checked.status)


@contextmanager
def _script_output(stderr: TextIO) -> Iterator[Callable[[str], None]]:
    """Keeps stdout for the report, also from programs that the script starts, such as `clear`."""
    listening = True
    saved = os.dup(1)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield lambda text: _write(stderr, text) if listening else None
    finally:
        listening = False
        if sys.__stdout__:
            sys.__stdout__.flush()
        os.dup2(saved, 1)
        os.close(saved)


def _typed() -> str:
    """The next line of piped input, or else just Enter: nobody is there to be asked."""
    with os.fdopen(0, "rb", buffering=0, closefd=False) as piped:
        return "" if piped.isatty() else piped.readline().decode(errors="replace").rstrip("\r\n")


def _write(stream: TextIO, text: str) -> None:
    text = "\n".join(map(printable, text.split("\n")))
    stream.write(text if can_show_unicode(stream) else in_ascii(text))


def _as_data(checked: Checked) -> dict[str, Any]:
    report = checked.report
    return {
        "verdict": report.verdict,
        **report.learning._asdict(),
        "table": checked.table or None,
        "steps": report.steps,
        "judged": report.judged,
        "findings": [
            {
                **{
                    name: getattr(finding, name)
                    for name in ("kind", "step", "message", "mend", "file", "line")
                },
                "expected": finding.expected and str(finding.expected),
                "actual": finding.actual and str(finding.actual),
            }
            for finding in report.findings
        ],
        "not_judged": report.not_judged,
        "notes": report.notes,
        "ending": checked.ending.how,
    }


def _as_lines(checked: Checked, script: Path) -> Iterator[str]:
    report = checked.report
    yield f"{script.name}: {described(report.learning)}"
    yield f"{report.judged:,} of {report.steps:,} steps judged" + (
        f", in {checked.table}" if checked.table else ""
    )
    for finding in report.findings:
        yield from ("", *_finding_lines(finding))
    remarks = [
        *(f"Not judged: {doubt}" for doubt in report.not_judged),
        *(f"Note: {note}" for note in report.notes),
    ]
    yield from ("", *map(_wrapped, remarks)) if remarks else ()
    count = len(report.findings)
    yield ""
    yield {
        "clean": "No mistakes found.",
        "not judged": "No mistakes found, but the script is not cleared.",
        "mistakes": f"{count} mistakes found; mend the first one first." if count > 1 else "1 mistake found.",
    }[report.verdict]


def described(learning: Learning) -> str:
    parts = [RULES[learning.rule] if learning.rule else "rule unknown"]
    if learning.alpha is not None:
        parts.append(f"α {learning.alpha:g}" + (" and decaying" if learning.alpha_decays else ""))
    if learning.gamma is not None:
        parts.append(f"γ {learning.gamma:g}")
    return ", ".join(parts)


def _finding_lines(finding: Finding) -> Iterator[str]:
    yield f"{finding.kind}, first at step {finding.step:,} ({Path(finding.file).name}:{finding.line})"
    yield _wrapped(f"  {finding.message}")
    for label, arithmetic in (("expected", finding.expected), ("actual", finding.actual)):
        if arithmetic is not None:
            yield f"  {label:<9} {arithmetic}"
    yield f"  {'mend':<9} {finding.mend}"


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
