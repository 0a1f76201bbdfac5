"""The latest runs, kept in the user's state folder when the app ends."""

import os
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from weakref import WeakKeyDictionary

from platformdirs import user_state_path

from qtui.agents.run.duel import Duel
from qtui.agents.run.run import Run
from qtui.agents.saving.run_file import SUFFIX, open_run, save_run
from qtui.agents.timeline.editable import EditableTimeline
from qtui.envs.errors import InputError
from qtui.envs.world import World

KEPT = 5

_kept_at: WeakKeyDictionary[EditableTimeline, Path] = WeakKeyDictionary()


def folder() -> Path:
    return user_state_path("qtui", appauthor=False) / "runs"


def keep_last(run: EditableTimeline) -> None:
    """Each run has a file of its own, so two copies of qtui never write over each other."""
    if run.as_saved or not run.has_work:
        return
    with suppress(OSError):  # saving then says what is wrong
        folder().mkdir(0o700, parents=True, exist_ok=True)
    # After the latest even if the clock was put back.
    moment = max([time.time_ns(), *(_moment(path) + 1 for path in kept())])
    path = folder() / f"{moment}-{os.getpid()}{SUFFIX}"
    save_run(run, path)
    if earlier := _kept_at.get(run.sides[0]):
        earlier.unlink(missing_ok=True)
    _kept_at[run.sides[0]] = path
    for old in kept()[KEPT:]:
        old.unlink(missing_ok=True)


def open_last(named: World | None = None) -> Run | Duel:
    if not (paths := kept()):
        raise InputError("There is no last run yet. One is kept when you quit the app after taking a step.")
    return open_run(paths[0], named=named)


def kept() -> list[Path]:
    """The latest first."""
    paths = (path for path in folder().glob(f"*-*{SUFFIX}") if path.stem.replace("-", "", 1).isdecimal())
    return sorted(paths, key=_moment, reverse=True)


def kept_at(path: Path) -> datetime:
    return datetime.fromtimestamp(min(_moment(path), time.time_ns()) / 1e9)


def _moment(path: Path) -> int:
    return int(path.stem.partition("-")[0] or 0)
