"""`qtui debug`: someone's own script in the app."""

from contextlib import closing
from pathlib import Path

import click

from qtui.agents.scripts.timeline.run import ScriptRun
from qtui.agents.timeline.breakpoints import Breakpoint
from qtui.envs.errors import InputError
from qtui.tui.app.launch import launch, need_terminal
from qtui.tui.app.script_app import POWERS, ScriptApp
from qtui.tui.cli.check import SCRIPT_CONTEXT, intent_from, script_options
from qtui.tui.cli.watch import app_options, parse_speed
from qtui.tui.debugger.script_debugger import ScriptDebugger
from qtui.tui.terminal.abilities import detect_abilities

_PATIENCE = 3.0  # seconds for the first step; then the app opens without it
_LAST_LINES = 20  # shown of a script that ends before the app opens


@click.command(context_settings=SCRIPT_CONTEXT)
@app_options
@script_options
def command(
    script: Path,
    arguments: tuple[str, ...],
    q: str | None,
    python: str | None,
    running: bool,
    speed: str,
    conditions: tuple[str, ...],
    ascii_only: bool,
    light: bool,
    **stated: str | None,
) -> int:
    """Run your own script, unmodified, in the app, paused at its first step.

    A wrong update stops the run. Options go before the script; whatever follows it is its own.
    """
    steps_a_second, intent = parse_speed(speed), intent_from(**stated)
    if script.is_file():  # else there is a better message to come
        need_terminal("qtui debug needs a terminal. Without one, use `qtui check`.")
    abilities = detect_abilities(ascii_only=ascii_only)
    with closing(ScriptRun(script, arguments, q=q, python=python, intent=intent)) as run:
        run.listen(_PATIENCE)
        if run.ending and not run.log.segments:
            raise InputError(_why_no_step(run))
        for condition in conditions:
            if run.log.segments:
                run.break_on(condition)
            else:
                run.breakpoints += (Breakpoint(condition),)
        debugger = ScriptDebugger(run, steps_a_second)
        if running:
            debugger.run_or_pause()
        return launch(
            debugger,
            powers=POWERS,
            dark=not light,
            kind=lambda source, _, powers, dark: ScriptApp(debugger, source, abilities, powers, dark=dark),
            frame_seconds=debugger.frame_seconds,
        )


def _why_no_step(run: ScriptRun) -> str:
    """A traceback is added only where it says more than the message does."""
    assert run.ending
    message, traceback = run.ending.message, run.ending.traceback
    plain = "ModuleNotFoundError" in traceback or not traceback.startswith("Traceback")
    lines = [line.text for line in run.transcript.lines() if not (plain and line.traceback)]
    return "\n".join([message or run.follower.why_no_table(), *lines[-_LAST_LINES:]])
