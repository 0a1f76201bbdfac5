"""The host's key, and the keys of those who may join."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

import asyncssh
from platformdirs import user_state_path

from qtui.agents.saving.files import reading
from qtui.envs.errors import InputError

_LARGEST_FILE = 4_000_000  # bytes: thousands of keys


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


def authorized_keys(path: Path) -> tuple[asyncssh.SSHAuthorizedKeys, list[int]]:
    """The keys, and the numbers of the lines that hold none."""
    keys, skipped = asyncssh.SSHAuthorizedKeys(), []
    lines = _contents(path).decode("utf-8-sig", "replace").splitlines()
    entries = {number: line for number, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")}
    for number, line in entries.items():
        try:
            asyncssh.import_authorized_keys(line)  # on its own, a bad line is an error and not passed over
            keys.load(line)
        except ValueError:
            skipped.append(number)
    if len(skipped) == len(entries):
        raise InputError(
            f"{path} holds no public key. It needs one on each line, as in a .pub file, in UTF-8: "
            "ssh-ed25519 AAAA... name"
        )
    return keys, skipped


def _contents(path: Path) -> bytes:
    with reading(path) as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE:
        raise InputError(f"{path} is too large for a key file: the most is {_LARGEST_FILE:,} bytes.")
    return data
