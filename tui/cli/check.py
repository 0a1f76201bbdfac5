"""`qtui check`: name the mistakes in a script, without the app."""

import json
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TextIO

import click

from qtui.agents.scripts.checker.check import SECONDS, STEPS, check
from qtui.agents.scripts.checker.findings import RULES, Intent
from qtui.agents.settings import parse
from qtui.envs.errors import unknown
from qtui.tui.cli.check_report import as_data, as_lines
from qtui.tui.drawing.spelling import in_ascii, printable
from qtui.tui.terminal.messages import can_show_unicode
from qtui.tui.terminal.signals import HeldSignals, Stopped

SCRIPT_CONTEXT = {"allow_interspersed_args": False}  # options after the script are the script's


def script_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """SCRIPT and its arguments, `--q`, `--python`, and those of `intent_from`. Needs SCRIPT_CONTEXT."""
    decorators = [
        click.option("--q", metavar="EXPR", help="The Q-table, as the script would write it: agent.q"),
        click.option(
            "--python", metavar="PATH", help="The Python to run it in (the activated environment's)."
        ),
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


def intent_from(algorithm: str | None, **stated: str | None) -> Intent:
    rule = algorithm and algorithm.strip().lower().replace("_", "-")
    if rule is not None and rule not in RULES:
        raise unknown("rule for the checker", rule, RULES)
    return Intent(rule, **{name: parse(name, text) for name, text in stated.items() if text is not None})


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
    python: str | None,
    steps: int,
    timeout: float,
    as_json: bool,
    **stated: str | None,
) -> None:
    """Run your own script or notebook, unmodified, and name its mistakes.

    Exit status: 1 if there are findings, 0 if its updates were judged and right, and else 2.
    What the script prints goes to stderr.
    """
    intent = intent_from(**stated)
    try:
        with HeldSignals() as signals, signals.stoppable() as progress:
            checked = check(
                script,
                arguments,
                q=q,
                python=python,
                intent=intent,
                steps=steps,
                seconds=timeout,
                output=lambda text: _write(sys.stderr, text),
                answer=PipedInput().line,
                progress=progress,
            )
    except Stopped as stop:
        click.get_current_context().exit(stop.status)
    _write(sys.stderr, checked.ending.traceback)
    if as_json:
        click.echo(json.dumps(as_data(checked), indent=2))
    else:
        _write(sys.stdout, "\n".join(as_lines(checked, script)) + "\n")
    click.get_current_context().exit(checked.status)


class PipedInput:
    """Lines for the script's input(). A thread reads them, so a silent pipe cannot outlast the timeout."""

    def __init__(self) -> None:
        self._lines: SimpleQueue[str] = SimpleQueue()
        self._reading = False

    def line(self) -> str | None:
        """None if it has not come yet. At a terminal the input is empty: nobody is there to be asked."""
        if not self._reading:
            self._reading = True
            threading.Thread(target=self._read, daemon=True).start()
        try:
            line = self._lines.get(timeout=0.05)
        except Empty:
            return None
        self._reading = False
        return line

    def _read(self) -> None:
        with os.fdopen(0, "rb", buffering=0, closefd=False) as piped:
            self._lines.put("" if piped.isatty() else piped.readline(1_000_000).decode(errors="replace"))


def _write(stream: TextIO, text: str) -> None:
    text = "\n".join(map(printable, text.split("\n")))
    stream.write(text if can_show_unicode(stream) else in_ascii(text))
    stream.flush()
