"""Saved runs: `.qtui` files."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import msgspec
from msgspec import Meta, Struct

from qtui.agents.algorithms import is_loaded
from qtui.agents.run.duel import Duel, runs_in
from qtui.agents.run.history import BUDGET
from qtui.agents.run.run import Run
from qtui.agents.saving import archive as container
from qtui.agents.saving.archive import (
    HEADER_FAULTS,
    Archive,
    Arrays,
    Damaged,
    as_json,
    fits,
    require,
    write_archive,
)
from qtui.agents.saving.files import reading, replacing
from qtui.agents.saving.histories import SavedRun, check_alike, pack_run, unpack_run
from qtui.agents.saving.worlds import SavedWorld, pack_world, plain_options, unpack_world
from qtui.agents.settings import file_of_rule, latest_version
from qtui.agents.timeline.editable import EditableTimeline
from qtui.envs import blackjack
from qtui.envs.builtin.blackjack import as_observed
from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError
from qtui.envs.shell import shell_line
from qtui.envs.world import World

SUFFIX = ".qtui"
VERSION = 1
_FORMAT = "qtui run"
_STALE = "Another release of qtui saved this run, and took other steps. History starts at the saved table."
_EDITED = "{} has changed since this run used it. History starts at the saved table."
_OBSERVED = (
    "This run has a state for each of Gymnasium's 704 observations, and no Q*. "
    "To go on with the exact model, export its table and load that with --load-q."
)
_OPENED_BY_NAME = "mountaincar", "cartpole"  # live, but built in

# What zipfile, json, NumPy and msgspec raise on bad bytes.
_FAULTS = zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ArithmeticError, *HEADER_FAULTS


class _Header(Struct):
    """The JSON part of a saved file."""

    format: str
    version: int
    worlds: Annotated[list[SavedWorld], Meta(min_length=1)]
    runs: Annotated[list[SavedRun], Meta(min_length=1, max_length=2)]


def save_run(run: EditableTimeline, path: Path) -> None:
    """Write a run to a `.qtui` file.

    If its whole history is more than a file may hold, the file's history starts at the present step.
    """
    for whole in (True, False):
        header, arrays = _packed(run, whole=whole)
        if fits(header, arrays):
            with replacing(Path(path)) as file:
                return write_archive(file, header, arrays)
    raise InputError(f"This run is too large to save: {_limits()} Export its table instead.")


def open_run(path: Path, *, named: World | None = None, budget: int = BUDGET) -> Run | Duel:
    """A live world must be `named`, unless it is built in with its bins: a file's say-so opens no other.

    Nor is a user's rule: it must have been loaded.
    """
    with reading(Path(path)) as file:
        archive, header = _header_of(file, path)
        edited = _edited_rules(header, path)
        with _refusing_damage(path):
            replays = header.worlds[0].live or all(saved.replays for saved in header.runs)
            notes = () if replays else (_EDITED.format(edited[0]) if edited else _STALE,)
            worlds = [
                unpack_world(saved, f"world-{i}", archive, notes) for i, saved in enumerate(header.worlds)
            ]
            check_alike(worlds)
        worlds = _with_named(worlds, named, path)
        with _refusing_damage(path):
            runs = [
                unpack_run(saved, worlds, f"run-{i}", archive, budget) for i, saved in enumerate(header.runs)
            ]
            require(runs[0].step == runs[-1].step, "the second run")
    for run in runs:
        if run.history.env_replay:
            run.restart_live(run.history.env_replay)
        if not is_loaded(run.settings.algorithm):
            run.change(algorithm=latest_version(run.settings.algorithm))
    opened = Duel(*runs) if len(runs) == 2 else runs[0]
    opened.breakpoints = runs[0].breakpoints
    opened.mark_opened(Path(path))
    return opened


def _edited_rules(header: _Header, path: Path) -> list[str]:
    """The files of users' rules that are loaded, but not as they were when the run used them."""
    absent = sorted({name for saved in header.runs for name in saved.algorithms if not is_loaded(name)})
    if files := sorted({file_of_rule(name) for name in absent if not latest_version(name)}):
        raise InputError(
            f"{path} was learned by a rule of someone's own, and qtui runs no code that a file names. "
            f"Name the rule yourself, as in --algorithm {','.join(files)[:200]}"
        )
    return list(map(file_of_rule, absent))


def _packed(run: EditableTimeline, *, whole: bool) -> tuple[bytes, Arrays]:
    arrays: Arrays = {}
    places: dict[World, int] = {}
    runs = [pack_run(one, places, f"run-{i}", arrays, whole=whole) for i, one in enumerate(runs_in(run))]
    runs[0].breakpoints = run.breakpoints
    worlds = [pack_world(world, f"world-{i}", arrays) for world, i in places.items()]
    return as_json(msgspec.to_builtins(_Header(_FORMAT, VERSION, worlds, runs), enc_hook=_item)), arrays


def _item(number: Any) -> Any:
    return number.item()


def _header_of(file: BinaryIO, path: Path) -> tuple[Archive, _Header]:
    foreign = InputError(f"{path} is not a saved run. Those are written by ctrl+s and `qtui train --save`.")
    if file.read(2) != b"PK":
        raise foreign
    with _refusing_damage(path):
        oversized = file.seek(0, 2) > container.LARGEST_CONTENTS or (archive := Archive(file)).oversized
    if oversized:
        raise InputError(f"{path} is too large to open: {_limits()}")
    with _refusing_damage(path):
        plain = archive.header()
    if not isinstance(plain, dict) or plain.get("format") != _FORMAT:
        raise foreign
    if isinstance(version := plain.get("version"), int) and version > VERSION:
        raise InputError(
            f"{path} was saved by a newer qtui (format {version}; this one reads {VERSION}). "
            "Upgrade to open it."
        )
    with _refusing_damage(path):
        require(version == VERSION, "the version")
        return archive, msgspec.convert(plain, _Header)


def _limits() -> str:
    contents, header = container.LARGEST_CONTENTS // 10**6, container.LARGEST_HEADER // 10**6
    return f"a saved run can unpack to {contents:,} MB, {header:,} MB of it text."


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        explained = isinstance(error, Damaged | InputError | msgspec.ValidationError)
        cause = str(error)[:200].rstrip(".") if explained else "it is cut short or altered"
        raise InputError(f"{path} is damaged: {cause}. Open another copy of it.") from None


def _with_named(worlds: Sequence[World], named: World | None, path: Path) -> list[World]:
    saved = worlds[0]
    if saved.model:
        if named and not any(_is_same(named, world) for world in worlds):
            raise InputError(f"{path} holds its own world, {_typed(saved)}. Leave out the world and --set.")
        return list(worlds)
    if not named and saved.name in _OPENED_BY_NAME:
        named = open_world(saved.name, saved.options)
    if not named or named.name != saved.name or plain_options(named) != saved.options:
        raise InputError(
            f"{path} was learned through env.step, and qtui runs no code that a file names. "
            f"In the same command, or first with w in the app, name the world yourself: {_typed(saved)}"
        )
    if blackjack.is_exact(named):
        named = replace(as_observed(named.options), notes=(_OBSERVED,))
    if named.shape != saved.shape:
        raise InputError(
            f"{named.title} now has {named.shape[0]:,} states × {named.shape[1]} actions, and the table in "
            f"{path} has {saved.shape[0]:,} × {saved.shape[1]}. Start a new run."
        )
    if named.model:
        raise InputError(
            f"{named.title} now has a transition table, and had none in {path}. Start a new run."
        )
    return [named]


def _is_same(named: World, saved: World) -> bool:
    same_options = plain_options(named).items() <= saved.options.items()
    return (named.name == saved.name or named.title == saved.title) and same_options


def _typed(world: World) -> str:
    """A world's name and options, as they are typed on the command line."""
    options = [("--set", f"{name}={as_json(value).decode()}") for name, value in world.options.items()]
    return shell_line([world.name, *(word for option in options for word in option)])[:300]
