"""`qtui` with no subcommand: the app."""

import gc
import math
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import click

from qtui.agents.algorithms import USER_RULES
from qtui.agents.run.run import Run
from qtui.agents.saving.kinds import names_a_saved_run
from qtui.agents.settings import parse_count
from qtui.agents.setups import as_its_page_opens
from qtui.envs.errors import InputError
from qtui.tui.cli.main import SUBCOMMANDS
from qtui.tui.cli.options import break_option, load_option, resumed, setting_options, timeline_from
from qtui.tui.debugger.scene import TIME_LAPSE

_OBJECTS_AT_START = 500_000  # imports leave no garbage, and looking for it is a tenth of the start
_EPILOG = "\b\nCommands, each with its own --help:\n" + "\n".join(
    f"  qtui {name:<9}{summary}" for name, summary in SUBCOMMANDS.items()
)


def parse_speed(text: str) -> float:
    if text.strip().lower() == "time-lapse":
        return TIME_LAPSE
    if text.strip().lower() in ("max", "full"):
        return math.inf
    with suppress(InputError):
        if speed := parse_count("speed", text):
            return speed
    raise InputError(f"speed must be max, or a whole number of steps a second from 1 up, not {text!r}.")


def _world_and_run(names: tuple[str, ...]) -> tuple[str | None, str | None]:
    worlds, runs = ([name for name in names if names_a_saved_run(name) == saved] for saved in (False, True))
    if len(worlds) > 1 or len(runs) > 1:
        raise InputError(f"Name one world or saved run, not {' and '.join(map(repr, names))}.")
    return next(iter(worlds), None), next(iter(runs), None)


def need_unix(what: str) -> None:
    if sys.platform == "win32":
        raise InputError(
            f"{what} needs Linux or macOS. On Windows, run it in WSL; guests can join from Windows."
        )


def app_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """How the app starts."""
    options = [
        click.option("--run", "running", is_flag=True, help="Start running."),
        click.option(
            "--speed",
            default="time-lapse",
            metavar="N|max",
            help="Hold this many steps a second. The default is a time-lapse.",
        ),
        break_option,
        click.option("--ascii", "ascii_only", is_flag=True, help="Use no characters beyond ASCII."),
        click.option("--light", is_flag=True, help="Start in the light theme."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command(epilog=_EPILOG)
@click.argument("names", nargs=-1, metavar="[WORLD | LESSON.toml] [RUN.qtui]")
@app_options
@load_option
@click.option("--last", is_flag=True, help="Bring back the run that was open when qtui last ended.")
@click.option("--guest", is_flag=True, help="For sshd's ForceCommand: no files, and a guest's limits.")
@setting_options
@click.version_option(package_name="qtui-rl", message="qtui %(version)s")
def command(
    names: tuple[str, ...],
    running: bool,
    speed: str,
    last: bool,
    guest: bool,
    ascii_only: bool,
    light: bool,
    **choices: Any,
) -> int:
    """Watch a tabular agent learn, step through its updates, and go back in time.

    WORLD is a built-in name (see `qtui list`), a Gymnasium id or a map file. A saved run holds its own
    world, unless that has no transition table.
    """
    steps_a_second = parse_speed(speed)
    world, saved = _world_and_run(names)
    if guest:
        need_unix("--guest")
        if saved or last:
            raise InputError("A guest starts a new run. Leave out --guest, or else the saved run.")
        from qtui.tui.serving.forced import host_one_guest
        from qtui.tui.serving.offer import Offer

        offer = Offer(
            partial(timeline_from, world, **choices), steps_a_second, running, ascii_only, not light
        )
        offer.debugger()  # a mistake in the options is reported plainly, before anything starts
        return host_one_guest(offer)

    gc.set_threshold(_OBJECTS_AT_START)  # until `launch` sets its own
    opened = resumed(saved, world, **choices) if saved or last else timeline_from(world, **choices)

    from qtui.tui.app.launch import launch, need_terminal
    from qtui.tui.debugger.debugger import Debugger

    need_terminal()
    fresh = not (saved or last)
    timeline = as_its_page_opens(opened) if isinstance(opened, Run) and fresh else opened
    debugger = Debugger(timeline, steps_a_second)
    if (rule := USER_RULES.get(opened.settings.algorithm)) and rule.note:
        debugger.say(rule.note)
    if running:
        debugger.run_or_pause()
    return launch(debugger, ascii_only=ascii_only, dark=not light)
