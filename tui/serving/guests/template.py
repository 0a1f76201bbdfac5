"""The handle on the template: the process that guests' processes are forked from.

It is a new interpreter, so it has no threads to upset a fork, and never holds the password or the host key.
"""

import json
import pickle
import socket
import subprocess
import sys
from collections.abc import Mapping
from typing import NamedTuple, Self

from qtui.envs.errors import InputError
from qtui.tui.serving.guests.environment import filtered, for_template
from qtui.tui.serving.log import log_path
from qtui.tui.serving.offer import Offer


class TemplateConfig(NamedTuple):
    """What the server tells the template process when it starts."""

    offer: Offer
    control: int  # brings each guest's terminal and line; when it closes, everything ends
    join_socket: int | None  # to the presenter, if guests are viewers
    crowd: bool  # whether many will come, so that warming up pays


class Template:
    """The server's handle on the template process, through which it starts guests."""

    def __init__(self, offer: Offer, *, join_socket: socket.socket | None = None, crowd: bool = True) -> None:
        self.control, far_end = socket.socketpair()
        config = TemplateConfig(offer, far_end.fileno(), join_socket.fileno() if join_socket else None, crowd)
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "qtui.tui.serving.guests.supervisor"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[fd for fd in (config.control, config.join_socket) if fd is not None],
                env=for_template(),
                start_new_session=True,
            )
        assert self._process.stdin
        with self._process.stdin as pipe:
            pickle.dump(config, pipe)
        self._ready = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.control.close()
        if not self._ready:
            self._process.kill()
        self._process.wait()

    def wait_until_ready(self) -> None:
        if not self.control.recv(1):
            raise InputError(f"Guests' sessions cannot start. The host will find why in {log_path().name}.")
        self._ready = True

    def admit(self, terminal: int, variables: Mapping[str, str]) -> socket.socket:
        """Start the app on a terminal. The line brings its `VisitEnd`; closing the line ends it."""
        line, far_end = socket.socketpair()
        with far_end:
            line.sendall(json.dumps(filtered(variables)).encode())
            socket.send_fds(self.control, [b"+"], [terminal, far_end.fileno()])
        return line
