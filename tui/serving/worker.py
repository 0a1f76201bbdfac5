"""The handle on a worker: a process that is sent terminals, and shows qtui on them.

It is a new interpreter, so it has no threads to upset a fork, and never holds the password or the host key.
"""

import json
import pickle
import socket
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, Self

from qtui.envs.errors import InputError
from qtui.tui.serving.guests.environment import filtered, for_worker
from qtui.tui.serving.limits import VisitEnd
from qtui.tui.serving.log import log_path
from qtui.tui.serving.offer import Offer

TEMPLATE = "qtui.tui.serving.guests.supervisor"  # forks a process for each guest
AUDIENCE = "qtui.tui.serving.viewers.audience"  # draws for all viewers itself


class WorkerConfig(NamedTuple):
    """What a worker is told when it starts. The integers are sockets."""

    offer: Offer
    control: int  # brings each terminal and its line; when it closes, everything ends
    feed: int | None  # brings the presenter's scenes
    copies: int | None  # asks the presenter for a copy of the run
    crowd: bool  # whether many will come, so that warming up pays


class Arrival(NamedTuple):
    """A terminal that a worker has been sent. Its line closes when its user has gone."""

    terminal: int
    line: socket.socket
    variables: dict[str, str]


def next_arrival(control: socket.socket) -> Arrival | None:
    """None once the server has gone."""
    if not (fds := socket.recv_fds(control, 1, 2)[1]):
        return None
    line = socket.socket(fileno=fds[1])
    return Arrival(fds[0], line, json.loads(line.recv(4096)))


def end_visit(line: socket.socket, ending: VisitEnd) -> None:
    with line, suppress(OSError):
        line.send(bytes([ending]))


class Worker:
    """The handle on a worker process. `program` is `TEMPLATE` or `AUDIENCE`."""

    def __init__(
        self,
        program: str,
        offer: Offer,
        *,
        feed: int | None = None,
        copies: int | None = None,
        crowd: bool = True,
    ) -> None:
        self.control, far_end = socket.socketpair()
        config = WorkerConfig(offer, far_end.fileno(), feed, copies, crowd)
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", program],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[fd for fd in (config.control, feed, copies) if fd is not None],
                env=for_worker(),
                start_new_session=True,
            )
        assert self._process.stdin
        with self._process.stdin as pipe:
            pickle.dump(config, pipe)
        self.ready = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.control.close()
        if not self.ready:
            self._process.kill()
        self._process.wait()

    def wait_until_ready(self) -> None:
        if not self.control.recv(1):
            raise InputError(f"Guests' sessions cannot start. The host will find why in {log_path().name}.")
        self.ready = True

    def admit(self, terminal: int, variables: Mapping[str, str]) -> socket.socket:
        """Start the app on a terminal. The line brings its `VisitEnd`; closing the line ends it."""
        line, far_end = socket.socketpair()
        with far_end:
            line.sendall(json.dumps(filtered(variables)).encode())
            socket.send_fds(self.control, [b"+"], [terminal, far_end.fileno()])
        return line
