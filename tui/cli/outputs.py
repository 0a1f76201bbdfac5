"""Files that a command will write: checked before any learning, and saved as it goes."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic

import click

from qtui.agents.saving.files import check_writable, is_stream
from qtui.agents.saving.kinds import PICTURE, FileKind
from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path
from qtui.tui.drawing.chart_image import check_picture
from qtui.tui.terminal.messages import say

INTERIM_SECONDS = 20.0  # between saves while the work goes on, so that even a kill loses little

plot_option = click.option("--plot", metavar="FILE", help="Draw a .png, .svg or .pdf file.")


class Outputs:
    """A command's files, each with the function that writes it. A path of None was not asked for."""

    def __init__(self, writers: Mapping[Path | None, Callable[[Path], object]]) -> None:
        self._writers = {path: write for path, write in writers.items() if path}
        self._written_at = monotonic()

    def write_if_due(self) -> None:
        """Call it often. A failure is left for the last write to tell of, and a pipe is written only then."""
        if monotonic() - self._written_at >= INTERIM_SECONDS:
            for path, write in self._writers.items():
                with suppress(InputError):
                    if not is_stream(path):
                        write(path)
            self._written_at = monotonic()

    def write(self, *, aloud: Callable[[], object]) -> None:
        """Try each file, even if another fails. Each is announced if `aloud` is then true."""

        def write_one(path: Path) -> None:
            self._writers[path](path)
            if aloud():
                say(f"Saved {path}")

        with ExitStack() as each:
            for path in reversed(self._writers):
                each.callback(write_one, path)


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


def picture_path(name: str | None, kept: Mapping[Path | None, str] | None = None) -> Path | None:
    """The file of `--plot`."""
    if path := output_path("--plot", name, PICTURE, kept):
        check_picture(path)
    return path
