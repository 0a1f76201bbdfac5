"""Q-tables in CSV and `.npy` files."""

import csv
import io
import math
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from qtui.agents.saving.archive import HEADER_FAULTS
from qtui.agents.saving.files import reading, replacing
from qtui.agents.saving.table_text import PLACE, STATE, as_cell, table_in
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, World

LARGEST_VALUE = 1e100  # far from overflowing in any update
_BYTES_A_CELL, _SPARE_BYTES = 200, 1_000_000


def save_table(world: World, q: Floats, path: Path) -> None:
    """As `.npy` if that is the suffix, and else as CSV. An action that does not exist is NaN or empty."""
    path = Path(path)
    contents = io.BytesIO()
    if path.suffix.lower() == ".npy":
        np.save(contents, q, allow_pickle=False)
    else:
        contents.write(_as_csv(world, q).encode(errors="replace"))
    with replacing(path) as file:
        file.write(contents.getbuffer())


def _as_csv(world: World, q: Floats) -> str:
    text, placed = io.StringIO(), bool(world.place(0))
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        [STATE, *([PLACE] if placed else []), *(as_cell(action.name) for action in world.actions)]
    )
    for state, row in enumerate(q.tolist()):
        # In brackets, since a spreadsheet may take 2,3 for a number.
        place = [f"({as_cell(world.place(state).strip('()'))})"] if placed else []
        count = len(world.actions_in(state))
        writer.writerow([state, *place, *row[:count], *[""] * (len(row) - count)])
    return text.getvalue()


def load_table(path: Path, world: World) -> Floats:
    """A state in which no action is chosen may be left empty."""
    states, actions = world.shape
    limit = _SPARE_BYTES + _BYTES_A_CELL * states * (actions + 2)
    with reading(Path(path)) as file:
        data = file.read(limit + 1)
    try:
        if len(data) > limit:
            raise InputError(f"it is over {limit / 1e6:,.0f} MB, too large for {_size(world)}.")
        q = _from_npy(data, world) if data.startswith(npy.MAGIC_PREFIX) else table_in(_text(data), world)
        return _checked(q, world)
    except InputError as error:
        raise InputError(f"Cannot load {path}: {error}") from None


def _text(data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\x80")) or b"\0" in data:
        raise InputError("it is neither UTF-8 text nor a .npy file. Save the table as CSV, or with np.save.")
    return data.decode("utf-8-sig", errors="replace")


def _from_npy(data: bytes, world: World) -> Floats:
    file = io.BytesIO(data)
    try:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
        shape, by_columns, kind = read_header(file)
    except HEADER_FAULTS:
        raise InputError("its .npy header is damaged. Save it again with np.save.") from None
    if kind.kind not in "fiu":
        raise InputError(
            "it holds objects or text. Save an array of numbers: np.save(path, np.array(q, float))."
        )
    grid = (
        world.layout.states.shape[1:] if world.layout and len(world.layout.states) == 1 else world.shape[:1]
    )
    if shape not in (world.shape, (*grid, world.shape[1])):
        mend = " Transpose it." if shape[::-1] == world.shape else ""
        raise InputError(
            f"its shape is {shape}, and {world.title} needs {world.shape}: {_size(world)}.{mend}"
        )
    if len(data) - file.tell() < math.prod(shape) * kind.itemsize:
        raise InputError("it is cut short. Save it again with np.save.")
    values = np.frombuffer(data, kind, math.prod(shape), file.tell())
    return values.reshape(shape, order="F" if by_columns else "C").reshape(world.shape).astype(np.float64)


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
