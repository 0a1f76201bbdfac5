"""Q-tables in files: CSV and `.npy`, and for reading also JSON and `.npz`."""

import csv
import io
import math
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from qtui.agents.saving.archive import HEADER, HEADER_FAULTS, require
from qtui.agents.saving.files import reading, replacing
from qtui.agents.saving.table_json import TABLE_NAMES, is_nested, nested_table
from qtui.agents.saving.table_labels import as_cell, word
from qtui.agents.saving.table_text import ACTION, PLACE, STATE, VALUE, table_in
from qtui.envs import blackjack
from qtui.envs.builtin.blackjack import as_observed
from qtui.envs.errors import InputError
from qtui.envs.options import brief
from qtui.envs.world import Floats, World

LARGEST_VALUE = 1e100  # far from overflowing in any update
_BYTES_A_CELL, _SPARE_BYTES = 200, 1_000_000
_MOST_AXES = 8
_PICKLE = re.compile(rb"\x80[\x02-\x05]|cnumpy[\w.]*\n|\([dl]p0\n")  # binary, or the text of protocol 0


def save_table(world: World, q: Floats, path: Path) -> None:
    """Write a table as `.npy` if that is the suffix, and else as CSV.

    An action that does not exist is NaN or empty.
    """
    path = Path(path)
    contents = io.BytesIO()
    if path.suffix.lower() == ".npy":
        np.save(contents, q, allow_pickle=False)
    else:
        contents.write(_as_csv(world, q).encode(errors="replace"))
    with replacing(path) as file:
        file.write(contents.getbuffer())


def _as_csv(world: World, q: Floats) -> str:
    """A row for each state; or, where states have different actions, for each state and action."""
    text, placed = io.StringIO(), bool(world.place(0))
    writer = csv.writer(text, lineterminator="\n")
    headings = [ACTION, VALUE] if world.own_actions else [as_cell(action.name) for action in world.actions]
    writer.writerow([STATE, *[PLACE] * placed, *headings])
    for state, row in enumerate(q):
        # In brackets, since a spreadsheet may take 2,3 for a number.
        labels = [state, f"({as_cell(_unbracketed(world.place(state)))})"] if placed else [state]
        if not world.own_actions:
            writer.writerow([*labels, *row.tolist()])
            continue
        for action, value in zip(world.actions_in(state), row.tolist(), strict=False):
            writer.writerow([*labels, as_cell(action.name), value])
    return text.getvalue()


def _unbracketed(name: str) -> str:
    return name[1:-1] if name.startswith("(") and name.endswith(")") else name


def load_table(path: Path, world: World) -> Floats:
    """A state in which no action is chosen may be left empty."""
    states, actions = world.shape
    limit = _SPARE_BYTES + _BYTES_A_CELL * states * (actions + 2)
    with reading(Path(path)) as file:
        data = file.read(limit + 1)
    try:
        if len(data) > limit:
            raise _too_large(limit, world)
        if data.startswith(b"PK\x03\x04"):
            data = _npz_member(data, limit, world)
        return _table_in(data, path, world)
    except InputError as error:
        raise InputError(f"Cannot load {path}: {error}") from None


def _table_in(data: bytes, path: Path, world: World) -> Floats:
    """Blackjack's may have a row for each of Gymnasium's observations, labelled by name or as a tuple."""
    try:
        return _checked(_shaped(_array_in(data, path, world), world), world)
    except InputError:
        if not blackjack.is_exact(world):
            raise
        observed = as_observed({})
        tuples = tuple(map(str, np.ndindex(blackjack.OBSERVATIONS)))
        for each in observed, replace(observed, state_names=tuples):
            with suppress(InputError):
                return blackjack.with_exact_states(_table_in(data, path, each), world)
        raise


def _array_in(data: bytes, path: Path, world: World) -> Floats:
    if data.startswith(npy.MAGIC_PREFIX):
        return _from_npy(data)
    if _PICKLE.match(data):
        raise InputError(
            "it is a pickle, which can run any code when it is loaded, so qtui never loads one. "
            f"If you trust it, convert it: np.save('q.npy', pickle.load(open({str(path)!r}, 'rb')))"
        )
    if b"\0" in data:
        raise InputError("it is neither UTF-8 text nor a .npy file. Save the table as CSV, or with np.save.")
    text = data.decode("utf-8-sig", errors="replace")
    return nested_table(text, world) if is_nested(text) else table_in(text, world)


def _npz_member(data: bytes, limit: int, world: World) -> bytes:
    """The only array, or the one that is named as a Q-table."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if HEADER in archive.namelist():
                raise InputError("it is a saved run. Open it, and export its table with ctrl+e or --csv.")
            names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
            if not names:
                raise InputError("it is a zip archive with no NumPy array. Save a spreadsheet as CSV.")
            chosen = [name for name in names if word(name) in TABLE_NAMES] or names
            if len(chosen) > 1:
                raise InputError(f"it has the arrays {brief(names)}. Name the table: np.savez(path, q=q).")
            with archive.open(f"{chosen[0]}.npy") as member:
                contents = member.read(limit + 1)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
        raise InputError("it is a damaged zip archive. Save it again with np.savez.") from None
    if len(contents) > limit:
        raise _too_large(limit, world)
    return contents


def _from_npy(data: bytes) -> Floats:
    file = io.BytesIO(data)
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
        shape, by_columns, kind = read_header(file)
        require(min(shape, default=1) > 0 and len(shape) <= _MOST_AXES, "the shape")
    except HEADER_FAULTS:
        raise InputError("its .npy header is damaged. Save it again with np.save.") from None
    if kind.kind not in "fiu":
        raise InputError(
            "it holds objects or text. Save an array of numbers: np.save(path, np.array(q, float))."
        )
    if len(data) - file.tell() < math.prod(shape) * kind.itemsize:
        raise InputError("it is cut short. Save it again with np.save.")
    values = np.frombuffer(data, kind, math.prod(shape), file.tell())
    return values.reshape(shape, order="F" if by_columns else "C").astype(np.float64)


def _shaped(q: Floats, world: World) -> Floats:
    """States × actions, from that or with an axis for the rows and columns, or for each binned dimension."""
    layout = world.layout
    grid = layout.states.shape[1:] if layout and len(layout.states) == 1 else world.shape[:1]
    grid, q = world.bins.shape if world.bins else grid, blackjack.with_exact_states(q, world)
    if q.shape not in (world.shape, (*grid, world.shape[1])):
        mend = " Transpose it." if q.shape[::-1] == world.shape else ""
        raise InputError(
            f"its shape is {q.shape}, and {world.title} needs {world.shape}: {_size(world)}.{mend}"
        )
    return _in_own_columns(q.reshape(world.shape), world)


def _in_own_columns(q: Floats, world: World) -> Floats:
    """Move each state's actions to its first columns, from an array with a column for every action."""
    if np.isnan(q[~world.legal]).all():  # they are there already
        return q
    moved = q.copy()
    for state, own in world.own_actions.items():
        if set(own) <= set(world.actions):
            moved[state, : len(own)] = q[state, [world.actions.index(action) for action in own]]
    return moved


def _too_large(limit: int, world: World) -> InputError:
    return InputError(f"it is over {limit / 1e6:,.0f} MB, too large for {_size(world)}.")


def _checked(q: Floats, world: World) -> Floats:
    q = np.where(world.legal, np.where(np.isnan(q) & ~world.acts[:, None], 0.0, q), np.nan)
    for state, action in np.argwhere(world.legal & ~(np.abs(q) <= LARGEST_VALUE))[:1].tolist():
        value = "empty or NaN" if np.isnan(q[state, action]) else f"{q[state, action]:g}"
        raise InputError(
            f"the value for state {state}, {world.actions_in(state)[action].name} is {value}. "
            f"Each must be a number within ±{LARGEST_VALUE:g}."
        )
    return np.ascontiguousarray(q)


def _size(world: World) -> str:
    return f"{world.shape[0]:,} states × {world.shape[1]} actions"
