"""The containers that may be tables, and the places in them that the script has used.

Nothing here calls a method that the script could have defined, or adds an entry to a defaultdict.
"""

from __future__ import annotations

import itertools
import math
import sys
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

from . import events
from .channel import LOG, note, share
from .labels import is_array, is_number, label_of, number_of

MOST_TABLES = 24
MOST_CELLS = 20_000_000  # of an array
MOST_LISTED = 50_000  # cells of any other table that are sent before the script uses them
MOST_FLAT = 1000  # tables of one name with a single index; so many are scratch space

Path = tuple[Any, ...]
PLACES: dict[int, KeyPlace] = {}  # by the id of a table or of one of its rows
_tables: list[KeyPlace] = []
_numbers = itertools.count(1)
_flat: Counter[str] = Counter()
_views: deque[Any] = deque()  # the latest rows of arrays, each a new object


class KeyPlace:
    """A path of keys into a table. The empty path is the table itself."""

    __slots__ = ("cell", "children", "held", "kind", "name", "number", "path", "reads", "root", "rows")

    def __init__(self, root: KeyPlace | None, path: Path, cell: bool) -> None:
        self.number, self.root, self.path, self.cell = next(_numbers), root or self, path, cell
        self.children: dict[Any, KeyPlace] = {}
        self.held: Any = None  # the container here, kept so that its id stays its own
        self.name = self.kind = ""  # of a table: "array", "frame" or "nested"
        self.reads: deque[int] = (
            root.reads if root else deque(maxlen=12)
        )  # of the table, since its last update
        self.rows: set[KeyPlace] = set() if root is None else root.rows

    def hold(self, container: Any) -> None:
        if PLACES.get(id(self.held)) is self:
            del PLACES[id(self.held)]
        self.held = container
        if container is not None:
            PLACES[id(container)] = self
            self.rows.add(self)

    def child(self, container: Any, key: Any, value: Any) -> KeyPlace:
        """The place of `container[key]`, which holds `value`."""
        spread = isinstance(key, tuple) and (is_array(container) or not self.path)
        return self.along(label_of(key) if spread else (label_of(key),), key, value)

    def along(self, labels: Path, key: Any, value: Any) -> KeyPlace:
        if (place := self.children.get(_Labels(labels))) is None:
            path, root = self.path + labels, self.root
            while self.path[-1:] == (None,) and None in path[:-1] and len(path) > _axes(root):
                gap = path.index(None)  # as in Q[s, :][a]
                path = (*path[:gap], path[len(self.path)], *path[gap + 1 : len(self.path)])
            whole = len(path) == _axes(root) if root.kind != "nested" else value is None or is_number(value)
            place = self.children[_Labels(labels)] = KeyPlace(root, path, whole and None not in path)
            share(events.PLACE, place.number, root.number, path)
            if root.kind != "array" and None not in path and (cells := cells_of(value, path, 256)):
                LOG.events.append((events.SEEN, root.number, cells))
        if _is_key(key):
            self.children[key] = place
        return place


class _Labels(tuple):  # type: ignore[type-arg]
    """A child's labels, told apart from a key that happens to be equal."""

    def __eq__(self, other: object) -> bool:
        return type(other) is _Labels and tuple.__eq__(self, other)

    __hash__ = tuple.__hash__


def _is_key(key: Any) -> bool:
    try:
        hash(key)
    except TypeError:
        return False
    return key is not None


def _axes(root: KeyPlace) -> int:
    return sys.maxsize if root.kind == "nested" else int(root.held.ndim)


def is_frame(value: Any) -> bool:
    return type(value).__name__ == "DataFrame"


def cells_of(value: Any, path: Path, most: int) -> list[tuple[Path, float]]:
    return list(itertools.islice(_walk(value, path), most))


def _walk(value: Any, path: Path) -> Iterator[tuple[Path, float]]:
    if is_number(value):
        yield path, number_of(value)
    elif len(path) > 12:
        return
    elif isinstance(value, dict):
        for key, inner in list(dict.items(value)):
            label = label_of(key)
            yield from _walk(inner, path + (label if isinstance(key, tuple) and not path else (label,)))
    elif isinstance(value, list) or is_array(value):
        for index, inner in enumerate(value.tolist() if is_array(value) else list.copy(value)):
            yield from _walk(inner, (*path, index))
    elif is_frame(value):
        columns = [label_of(column) for column in value.columns]
        for state, row in zip(value.index, value.to_numpy().tolist()):
            for column, inner in zip(columns, row):
                yield from _walk(inner, (label_of(state), column))


def floats_of(array: Any) -> Any:
    return array.__array__().astype("float64", subok=False)


def follow(container: Any, name: str) -> KeyPlace | None:
    """Begin to follow a container, unless it cannot be a table."""
    if is_array(container) and container.ndim and container.dtype.kind in "fiu":
        if row := row_of_known_array(container):
            return row
        kind, flat = "array", container.ndim == 1
        if container.size > MOST_CELLS:
            note(f"{name} was not followed: it has more than {MOST_CELLS:,} cells.")
            return None
    elif isinstance(container, (dict, list)):
        first: Any = next(
            iter(dict.items(container) if isinstance(container, dict) else enumerate(container)), ()
        )
        kind, flat = "nested", bool(first) and is_number(first[1]) and not isinstance(first[0], tuple)
    elif is_frame(container):
        kind, flat = "frame", False
    else:
        return None
    _flat[name] += flat
    if flat and _flat[name] > MOST_FLAT:
        return None
    _forget_unused()
    root = KeyPlace(None, (), False)
    root.name, root.kind = name, kind
    root.hold(container)
    _tables.append(root)
    share(events.TABLE, root.number, name, *_described(container, kind))
    return root


def _described(container: Any, kind: str) -> tuple[dict[str, Any], Any]:
    if kind == "array":
        facts = {"shape": tuple(container.shape), "integer": container.dtype.kind != "f"}
        return facts, floats_of(container).tobytes()
    rows = list(dict.values(container) if isinstance(container, dict) else container)[:2]
    rows = [row for row in rows if not is_number(row)] if kind == "nested" else []
    facts = {
        "one_row": len(rows) == 2 and rows[0] is rows[1] is not None,
        "integer": bool(rows) and is_array(rows[0]) and rows[0].dtype.kind in "iu",
    }
    return facts, cells_of(container, (), MOST_LISTED)


def hold_view(view: Any, place: KeyPlace) -> None:
    PLACES[id(view)] = place
    _views.append(view)
    if len(_views) > 16:
        PLACES.pop(id(_views.popleft()), None)


def release_views() -> None:
    while _views:
        PLACES.pop(id(_views.popleft()), None)


def row_of_known_array(view: Any) -> KeyPlace | None:
    """For a row that the script has kept for longer than the probe has."""
    root = PLACES.get(id(getattr(view, "base", None))) if is_array(view) else None
    if root is None or root.kind != "array" or not root.held.flags.c_contiguous:
        return None
    array, depth = root.held, root.held.ndim - view.ndim
    if depth <= 0 or view.strides != array.strides[depth:] or view.shape != array.shape[depth:]:
        return None
    offset = view.__array_interface__["data"][0] - array.__array_interface__["data"][0]
    path = tuple(offset // stride % size for stride, size in zip(array.strides[:depth], array.shape))
    place = root.along(path, None, view)
    hold_view(view, place)
    return place


def forget(root: KeyPlace) -> None:
    release_views()
    for place in list(root.rows):
        place.hold(None)
    root.rows.clear()
    root.children.clear()
    if root in _tables:
        _tables.remove(root)
        LOG.events.append((events.FORGOTTEN, root.number))


def _forget_unused() -> None:
    for root in list(_tables):
        views = sum(view.base is root.held for view in list(_views))
        if sys.getrefcount(root.held) <= 2 + views or len(_tables) >= MOST_TABLES:
            forget(root)


def frame_place(root: KeyPlace, how: str, key: Any, value: Any) -> KeyPlace:
    """The place of `frame.loc[key]` and the like, by the frame's labels."""
    frame = root.held
    keys: Path = key if isinstance(key, tuple) and len(key) == 2 else (key, slice(None))
    if how == "columns":
        keys = slice(None), key
    elif how in ("iloc", "iat"):
        axes = frame.index, frame.columns
        keys = tuple(axis[at] if is_number(at) else slice(None) for axis, at in zip(axes, keys))
    return root.along(label_of(keys), None, value)


def frame_value(place: KeyPlace) -> float:
    frame = place.root.held
    try:
        return number_of(frame.at[place.path])
    except (LookupError, TypeError, ValueError):
        return math.nan
