"""The host's key, and the keys of those who may join."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import asyncssh
from platformdirs import user_state_path

from qtui.agents.saving.files import reading
from qtui.envs.errors import InputError, unknown

_LARGEST_FILE = 4_000_000  # bytes: thousands of keys
_OPTION = re.compile(r"""([^\s,="]+)(?:=(?:"(?:\\.|[^"\\])*+"|[^\s,"]*))?(,?)""")
# Those of sshd(8). AsyncSSH passes over any other, so that a mistyped restriction would restrict nothing.
_FLAGS = (
    "agent-forwarding", "port-forwarding", "pty", "touch-required", "user-rc", "verify-required",
    "x11-forwarding",
)  # fmt: skip
_SSHD_OPTIONS = {
    "cert-authority", "command", "environment", "expiry-time", "from", "permitlisten", "permitopen",
    "principals", "restrict", "tunnel", *_FLAGS, *(f"no-{flag}" for flag in _FLAGS),
}  # fmt: skip


def usual_host_key() -> Path:
    return user_state_path("qtui", appauthor=False) / "host_key"


def host_key(path: Path) -> asyncssh.SSHKey:
    """The private key in this file, which is made if it does not exist."""
    if not os.path.lexists(path):
        _make_key(path)
    try:
        key = asyncssh.import_private_key(_contents(path))
    except (asyncssh.KeyImportError, asyncssh.KeyEncryptionError):
        raise InputError(
            f"{path} is not a private key without a passphrase. "
            "Give --host-key the name of a new file, and qtui makes one."
        ) from None
    if path.stat().st_mode & 0o077:
        raise InputError(f"Others can read or change the host key. Make it private: chmod 600 {path}")
    return key


def _make_key(path: Path) -> None:
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft:  # private from the start
            draft.write(asyncssh.generate_private_key("ssh-ed25519").export_private_key())
            draft.flush()
            with suppress(FileExistsError):  # another server was quicker
                os.link(draft.name, path)
    except OSError as error:
        raise InputError(
            f"Cannot make the host key {path}: {error.strerror}. Name another file with --host-key."
        ) from None


def authorized_keys(path: Path) -> tuple[asyncssh.SSHAuthorizedKeys, list[str]]:
    """The keys, and a sentence about each line that lets nobody in."""
    keys, faults = asyncssh.SSHAuthorizedKeys(), []
    lines = _contents(path).decode("utf-8-sig", "replace").splitlines()
    entries = {number: line for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")}
    for number, line in entries.items():
        if fault := _fault_in(line.strip()):
            faults.append(f"Line {number} of {path} {fault}")
        else:
            keys.load(line)
    if len(faults) == len(entries):
        raise InputError(
            f"{path} holds no public key that can join. It needs one on each line, as in a .pub file, in "
            f"UTF-8: ssh-ed25519 AAAA... name\n{''.join(faults[:1])}".strip()
        )
    return keys, faults


def _fault_in(line: str) -> str:
    """Why a line lets nobody in; empty if it is sound."""
    try:
        asyncssh.import_authorized_keys(line)  # on its own, a bad line is an error and not passed over
    except ValueError:
        return "is not a public key, and lets nobody in."
    has_terminal = True
    for name in _option_names(line):
        if name not in _SSHD_OPTIONS:
            return f"lets nobody in. {unknown('option', name[:80], sorted(_SSHD_OPTIONS))}"
        if name == "command":
            return "lets nobody in: it forces a command, and only the app is served here. Delete command=."
        has_terminal = name == "pty" or (has_terminal and name not in ("restrict", "no-pty"))
    return "" if has_terminal else "lets nobody in: it forbids a terminal. End its options with ,pty."


def _option_names(line: str) -> Iterator[str]:
    with suppress(asyncssh.KeyImportError):
        asyncssh.import_public_key(line)
        return
    for option in _OPTION.finditer(line):
        yield option[1].lower()
        if not option[2]:
            return


def _contents(path: Path) -> bytes:
    with reading(path) as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise InputError(f"{path} is too large for a key file: the most is {_LARGEST_FILE:,} bytes.")
    return data
