"""`qtui serve`."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from qtui.agents.saving.kinds import names_a_saved_run
from qtui.envs.errors import InputError
from qtui.tui.cli.options import load_option, resumed, setting_options, timeline_from
from qtui.tui.cli.watch import app_options, need_unix, parse_speed
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.serving.limits import MOST_VIEWERS, Limits
from qtui.tui.serving.offer import Offer

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("world", required=False)
@click.option("--present", is_flag=True, help="Run the app here, and let guests follow it.")
@click.option("--host", default="127.0.0.1", metavar="H", help="Where to listen; 0.0.0.0 lets others join.")
@click.option(
    "--port", default=2222, type=click.IntRange(0, 65535), metavar="P", help="Default 2222; 0 for any."
)
@click.option("--authorized-keys", type=_FILE, metavar="FILE", help="Let in these keys, and no password.")
@click.option("--host-key", type=_FILE, metavar="FILE", help="The server's key; it is made if missing.")
@click.option(
    "--max-guests",
    type=click.IntRange(1, 1000),
    metavar="N",
    help=f"Default {Limits.guests}, or {MOST_VIEWERS} with --present.",
)
@app_options
@load_option
@setting_options
def command(
    world: str | None,
    present: bool,
    host: str,
    port: int,
    authorized_keys: Path | None,
    host_key: Path | None,
    max_guests: int | None,
    running: bool,
    speed: str,
    ascii_only: bool,
    light: bool,
    **choices: Any,
) -> int:
    """Let a class join over SSH. Each guest gets a qtui of their own, or with --present follows yours.

    WORLD and the settings are what everyone starts with.
    """
    need_unix("qtui serve")
    offer = Offer(
        partial(timeline_from, world, **choices),
        parse_speed(speed),
        running,
        ascii_only,
        not light,
        Limits(guests=max_guests or (MOST_VIEWERS if present else Limits.guests)),
    )
    saved = world is not None and names_a_saved_run(world)
    if saved and not present:
        raise InputError("Guests start a new run. To show them a saved one, add --present.")
    debugger = Debugger(resumed(world, None, **choices), offer.speed) if saved else offer.debugger()

    from qtui.tui.serving.hosting import host_guests, open_endpoint

    if not present:
        return host_guests(offer, open_endpoint(host, port, authorized_keys, host_key))

    from qtui.tui.app.launch import need_terminal
    from qtui.tui.serving.presenting import presenter

    need_terminal("--present shows the app here, so it needs a terminal. Over SSH, use `ssh -t`.")
    return presenter.present(offer, debugger, open_endpoint(host, port, authorized_keys, host_key))
