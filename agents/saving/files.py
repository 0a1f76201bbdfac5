"""Reading and writing whole files: a failure is one plain message, and leaves the old file as it was."""

import errno
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from qtui.envs.errors import InputError

_ABANDONED_AFTER = 600  # seconds for which nothing has been written to a draft


@contextmanager
def reading(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {_reason(error)}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file, which takes the place of `path` once it is whole."""
    with _explained(path):
        if is_stream(path):
            with path.open("wb") as file:
                yield file
            return
        with _draft_of(path) as (target, draft):
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # there is no old file, or no modes on this disk
                shutil.copymode(target, draft)
            draft.replace(target)
        _remove_abandoned_drafts(target.parent)


def _remove_abandoned_drafts(folder: Path) -> None:
    """A process that is killed in mid-save leaves one."""
    for draft in folder.glob(f".qtui-{'[0-9a-f]' * 16}.part"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                draft.unlink()


def check_writable(path: Path) -> None:
    """Raise now what `replacing` would raise after the work is done."""
    with _explained(path):
        if not is_stream(path):
            with _draft_of(path):
                pass


def is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


@contextmanager
def _draft_of(path: Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OSError(errno.EISDIR, "it is a folder; add a file's name")
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, f"there is no folder {path.parent}")
    with suppress(FileNotFoundError):
        os.close(os.open(target, os.O_WRONLY))  # renaming would pass over a read-only file
    draft = target.with_name(f".qtui-{secrets.token_hex(8)}.part")
    draft.touch(exist_ok=False)
    try:
        yield target, draft
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        locked = sys.platform == "win32" and isinstance(error, PermissionError)
        advice = " If another program has it open, close it there." if locked else ""
        raise InputError(f"Cannot write {path}: {_reason(error)}.{advice}") from None


def _reason(error: OSError) -> str:
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]
