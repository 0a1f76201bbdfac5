"""Files that a command will write, checked before any learning so that none is lost."""

from collections.abc import Callable, Mapping
from pathlib import Path

from qtui.agents.saving.files import check_writable
from qtui.agents.saving.kinds import FileKind
from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path
from qtui.tui.terminal.messages import say
from qtui.tui.terminal.signals import HeldSignals


def write_output(path: Path, write: Callable[[Path], object], signals: HeldSignals) -> None:
    """Write a file. Whoever has tried to stop the command is told that it is there."""
    write(path)
    if signals.stop:
        say(f"Saved {path}")


def output_path(
    flag: str, name: str | None, kind: FileKind, kept: Mapping[Path | None, str] | None = None
) -> Path | None:
    """It may replace only an earlier output of its `kind`. `kept` describes the command's other outputs."""
    if name is None:
        return None
    path = typed_path(name)
    check_writable(path)
    for other, what in (kept or {}).items():
        if other and other.resolve() == path.resolve():
            raise InputError(f"{flag} would write over {what}, {path}. Choose another file.")
    kind.check_replaceable(path)
    return path
