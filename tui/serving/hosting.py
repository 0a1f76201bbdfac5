"""`qtui serve`: from the options to a server that can be joined."""

import asyncio
import os
import resource
import socket
import time
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

import click

from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path
from qtui.tui.serving.log import log_path, log_to_file
from qtui.tui.serving.offer import Offer
from qtui.tui.serving.ssh import keys
from qtui.tui.serving.ssh.addresses import join_lines, listening
from qtui.tui.serving.ssh.passwords import new_password
from qtui.tui.serving.ssh.room import Room
from qtui.tui.serving.ssh.server import Credentials, serve
from qtui.tui.serving.worker import TEMPLATE, Worker
from qtui.tui.terminal.messages import say

_OPEN_FILES = 8192  # six for each viewer with a copy; macOS starts with 256
_LISTED_LINES = 10


class Endpoint(NamedTuple):
    """Where the server listens, and the credentials that it checks."""

    listener: socket.socket
    credentials: Credentials

    @property
    def join_lines(self) -> list[str]:
        return join_lines(*self.listener.getsockname()[:2])

    def announce(self) -> None:
        first, *others = self.join_lines
        rows = [("Join with:", first), *(("or:", line) for line in others)]
        rows += [("Password:", self.credentials.password or "none; a key from --authorized-keys is needed")]
        rows += [("Host key:", self.credentials.host_key.get_fingerprint())]
        click.echo("\n".join(f"{label:>10}  {text}" for label, text in rows))
        if ip_address(self.listener.getsockname()[0]).is_loopback:
            say("Only this computer can join. For others, add --host 0.0.0.0")


def open_endpoint(host: str, port: int, authorized: Path | None, host_key: Path | None) -> Endpoint:
    allowed = None
    if authorized:
        allowed, faults = keys.authorized_keys(typed_path(authorized))
        for fault in faults[:_LISTED_LINES]:
            say(fault)
        if more := faults[_LISTED_LINES:]:
            say(f"{len(more):,} more lines let nobody in.")
    key = keys.host_key(typed_path(host_key) if host_key else keys.usual_host_key())
    now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= now < _OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (most if 0 <= most < _OPEN_FILES else _OPEN_FILES, most))
    log_to_file()
    return Endpoint(listening(host, port), Credentials(key, None if allowed else new_password(), allowed))


def host_guests(offer: Offer, endpoint: Endpoint) -> int:
    say("Getting ready. The first time, this takes several seconds.")
    with Worker(TEMPLATE, offer) as template:
        template.wait_until_ready()
        endpoint.announce()
        say("Ctrl+C stops the server.")
        if not asyncio.run(serve(*endpoint, Room(template, offer.limits, _report))):
            raise InputError(f"The process that runs guests has ended. {log_path()} may say why.")
    return 0


def _report(event: str) -> None:
    with suppress(OSError):  # nobody is reading
        say(f"{time.strftime('%X')}  {' '.join(event.splitlines())}")


def serve_in_background(
    endpoint: Endpoint, room: Room, *unwanted: socket.socket
) -> tuple[int, socket.socket]:
    """Serve from a process that leaves this terminal alone. Returns its id and a line that it lives by."""
    lifeline, far_end = socket.socketpair()
    if pid := os.fork():
        for each in (far_end, endpoint.listener, room.worker.control):
            each.close()
        return pid, lifeline
    try:
        os.setsid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        for fd in (0, 1, 2):
            os.dup2(nowhere, fd)
        for each in (lifeline, *unwanted):
            each.close()
        asyncio.run(serve(*endpoint, room, far_end))
    finally:
        os._exit(0)
