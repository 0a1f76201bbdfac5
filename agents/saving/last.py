"""The latest runs, kept in the user's state folder for `qtui --last`."""

import os
import re
import time
import zlib
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from qtui.agents.run.duel import runs_in
from qtui.agents.saving.run_file import SUFFIX, open_run, save_run
from qtui.agents.timeline.editable import EditableTimeline
from qtui.envs.errors import InputError
from qtui.envs.shell import shell_line
from qtui.envs.world import World

KEPT = 5
KEPT_BY_HAND = 50  # more runs, for different drawings; and as many again for different moves by hand

_SHARING_VIOLATION = 32
_NAME = re.compile(rf"(\d+)-\d+(?:-(drawn|played)-(\w+))?{re.escape(SUFFIX)}")


class KeptRun(NamedTuple):
    """A file in the state folder. Its name says all this, so listing them opens none."""

    moment: int  # nanoseconds since 1970
    path: Path
    by_hand: str  # "drawn" or "played", if it holds work that a seed cannot redo
    digest: str  # of that work

    @property
    def when(self) -> str:
        return f"{datetime.fromtimestamp(min(self.moment, time.time_ns()) / 1e9):%d %b %H:%M}"

    @property
    def summary(self) -> str:
        return {"drawn": "with a map you drew", "played": "with moves by hand"}.get(self.by_hand, "")


def folder() -> Path:
    return user_state_path("qtui", appauthor=False) / "runs"


def kept() -> list[KeptRun]:
    """The latest first."""
    names = ((path, _NAME.fullmatch(path.name)) for path in folder().glob(f"*{SUFFIX}"))
    runs = (KeptRun(int(name[1]), path, name[2] or "", name[3] or "") for path, name in names if name)
    return sorted(runs, reverse=True)


def keep_last(run: EditableTimeline, instead_of: Path | None = None) -> Path:
    """Each save is a new file, so two copies of qtui never write over each other."""
    with suppress(OSError):  # saving then says what is wrong
        folder().mkdir(0o700, parents=True, exist_ok=True)
    # After the latest even if the clock was put back.
    moment = max([time.time_ns(), *(other.moment + 1 for other in kept())])
    path = folder() / f"{moment}-{os.getpid()}{_label(run)}{SUFFIX}"
    save_run(run, path)
    if instead_of:
        discard(instead_of)
    _discard_the_oldest()
    return path


def discard(path: Path) -> None:
    """Windows refuses while the file is being read, as by a virus scanner, so this tries for a second."""
    for _ in range(20):
        try:
            path.unlink()
            return
        except OSError as error:
            if getattr(error, "winerror", None) != _SHARING_VIOLATION:
                return
            time.sleep(0.05)


def _label(run: EditableTimeline) -> str:
    moves = [sorted(one.history.moves.items()) for one in runs_in(run) if one.history.moves]
    by_hand, work = ("drawn", sorted(run.drawings)) if run.drawings else ("played", moves)
    return f"-{by_hand}-{zlib.crc32(ascii(work).encode()):08x}" if work else ""


def _discard_the_oldest() -> None:
    """Work that a seed cannot redo outlives work that it can: the latest run with each such work stays."""
    seen: dict[str, set[str]] = {}
    for place, run in enumerate(kept()):
        digests = seen.setdefault(run.by_hand, set())
        if run.by_hand and run.digest not in digests and len(digests) < KEPT_BY_HAND:
            digests.add(run.digest)
        elif place >= KEPT:
            discard(run.path)


def open_kept(run: KeptRun, named: World | None = None) -> EditableTimeline:
    opened = open_run(run.path, named=named)
    opened.file = None  # the state folder is no place to save to
    return opened


def open_last(named: World | None = None) -> EditableTimeline:
    """If the latest cannot be opened, the error lists the others."""
    if not (runs := kept()):
        raise InputError("There is no last run yet. One is kept once you take a step in the app.")
    try:
        return open_kept(runs[0], named)
    except InputError as error:
        others = [
            f"  qtui {shell_line([str(run.path)])}  # {run.when} {run.summary}".rstrip()
            for run in runs[1:KEPT]
        ]
        if not others:
            raise
        raise InputError("\n".join([str(error), "Earlier runs were kept too:", *others])) from None
