"""A `qtui serve` on a free loopback port, and the real OpenSSH client pointed at it and at nothing else."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from support.pseudo_terminal import GIVE_UP_AFTER, PseudoTerminal

STEP = r"step [\d,]+"

# No configuration, agent or key of the person who runs the tests is used.
_ISOLATED = (
    "IdentitiesOnly=yes",
    "GlobalKnownHostsFile=/dev/null",
    "StrictHostKeyChecking=accept-new",
    "LogLevel=INFO",
)
_PROGRAM = """
import functools
from qtui.tui.serving import limits
limits.Limits.__init__ = functools.partialmethod(limits.Limits.__init__, **{limits!r})
from qtui.tui.cli.main import main
raise SystemExit(main())
"""


def qtui_with(**limits):
    """The command, with limits low enough for a test to reach."""
    return [sys.executable, "-c", _PROGRAM.format(limits=limits)]


def user_folders(folder):
    return {f"XDG_{kind}_HOME": str(folder / kind.lower()) for kind in ("STATE", "CONFIG", "DATA")}


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return Path(f"{path}.pub").read_text()


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            found += [process] if process.is_running() and process.status() != psutil.STATUS_ZOMBIE else []
    return found


def step_on(terminal):
    return int(terminal.until(r"step ([\d,]+)")[1].replace(",", ""))


class Server:
    """`console` is the host's terminal. All that it writes stays in `folder`."""

    def __init__(self, folder, *arguments, size=(120, 36), env=None, **limits):
        self.folder, self._opened = Path(folder), ExitStack()
        self.folder.mkdir(exist_ok=True)
        command = *qtui_with(**limits), "serve", "--port", "0", *arguments
        env = user_folders(self.folder) | (env or {})
        self.console = PseudoTerminal(*command, size=size, env=env, cwd=folder)
        pattern = rb"Join with: +(ssh -p (\d+) guest@127\.0\.0\.1)\s+Password: +(\S+).*\s+Host key: +(\S+)\s"
        try:
            found = self.console.until(
                lambda: re.search(pattern, bytes(self.console.output)), 3 * GIVE_UP_AFTER
            )
        except BaseException:
            self.close()
            raise
        self.join_line, self.port, self.password, self.fingerprint = map(bytes.decode, found.groups())
        self.process = psutil.Process(self.console.process.pid)
        self.template = self.console.until(self._find_template)
        self._askpass = self.folder / "askpass"
        self._askpass.write_text('#!/bin/sh\necho "$PASSWORD"\n')
        self._askpass.chmod(0o700)

    def _find_template(self):
        children = self.process.children(recursive=True)
        return next((child for child in children if "supervisor" in "".join(child.cmdline()[-1:])), None)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def close(self):
        self._opened.close()
        self.console.close()

    def empty(self):
        """Drop every guest's line, and wait until they have gone."""
        self._opened.close()
        self.console.until(lambda: not self.guests)

    @property
    def guests(self):
        return alive(self.template.children())

    @property
    def log(self):
        return "".join(path.read_text() for path in self.folder.rglob("serving.log"))

    def options(self, key=None, identity_agent="none"):
        own = (
            f"UserKnownHostsFile={self.folder}/known_hosts",
            f"IdentityFile={key or 'none'}",
            f"Port={self.port}",
            f"IdentityAgent={identity_agent}",
        )
        return ["-F", "none", *(f"-o{option}" for option in (*_ISOLATED, *own))]

    def _typing(self, password):
        asking = {"SSH_ASKPASS": str(self._askpass), "SSH_ASKPASS_REQUIRE": "force"}
        return asking | {"PASSWORD": password or self.password}

    def open(self, *command, **terminal):
        return self._opened.enter_context(PseudoTerminal(*command, **terminal))

    def connect(
        self, *options, password=None, key=None, env=None, through=(), identity_agent="none", **terminal
    ):
        command = *through, "ssh", *self.options(key, identity_agent), *options, "guest@127.0.0.1"
        return self.open(*command, env=self._typing(password) | (env or {}), **terminal)

    def join(self, *options, **terminal):
        """A guest's terminal, with the app on it."""
        guest = self.connect(*options, **terminal)
        guest.until(STEP)
        return guest

    def run(self, program, *arguments, password=None, key=None):
        """`ssh`, `sftp` or `scp` without a terminal."""
        return subprocess.run(
            [program, *self.options(key), *map(str, arguments)],
            env=os.environ | self._typing(password),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=GIVE_UP_AFTER,
        )
