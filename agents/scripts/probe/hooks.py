"""The functions that rewritten code calls. Each does just what the original did, and logs it."""

from __future__ import annotations

import math
import struct
from typing import Any

from . import environments, hints, tables
from .channel import CHANNEL, LOG, send
from .events import CALL, COMPUTED, WRITE, WRITES
from .labels import PLAIN, is_array, is_number, label_of, number_of, plain
from .nodes import PREFIX
from .tables import PLACES, KeyPlace, follow

MUTED_CALLS: set[int] = set()


class StoreSite:
    """A statement that stores into a container."""

    __slots__ = ("learns", "muted", "name", "names_source", "pack")

    def __init__(self, name: str, learns: bool, names_source: int, numbers: int) -> None:
        self.name = name  # of the table, if the statement may be an update
        self.learns, self.names_source = learns, names_source
        self.muted = False
        self.pack = struct.Struct(f"<{numbers}d").pack


STORE_SITES: dict[int, StoreSite] = {}


def mute(site: int) -> None:
    """The store updates no table of values, and need not be logged."""
    STORE_SITES[site].muted = True


def read(container: Any, key: Any, name: str, source: int) -> Any:
    """`container[key]`. With a name, the container may be a table.

    `source` is 1 if an update's own lines read it, and -1 if they subtract it as another cell's old value.
    """
    value = container[key]
    parent = PLACES.get(id(container)) or (name and follow(container, name))
    if parent:
        try:
            place = parent.children[key]
        except (KeyError, TypeError):
            place = _child(parent, container, key, value)
        if not place.cell and place.held is not value:
            _hold(place, container, value)
        place.reads.append(place.number)
        if source:
            LOG.sources.append(source * place.number)
    return value


def glance(container: Any, key: Any, name: str, source: int) -> Any:
    """`read`, for a value that is only computed with. Not keeping hold of an array's row saves much time."""
    root = PLACES.get(id(container))
    if root is None or root.kind != "array":
        return read(container, key, name, source)
    value = container[key]
    try:
        number = root.children[key].number
    except (KeyError, TypeError):
        number = root.child(container, key, value).number
    root.reads.append(number)
    if source:
        LOG.sources.append(source * number)
    return value


def fetch(method: Any, name: str, source: int, *arguments: Any) -> Any:
    """`container.get(...)` or `container.setdefault(...)`."""
    value, container = method(*arguments), getattr(method, "__self__", None)
    if isinstance(container, dict) and (
        parent := PLACES.get(id(container)) or (name and follow(container, name))
    ):
        place = parent.children.get(arguments[0]) or parent.child(container, arguments[0], value)
        if not place.cell and place.held is not value:
            _hold(place, container, value)
        _log_read(place, source)
    return value


def read_frame(indexer: Any, key: Any, name: str, source: int) -> Any:
    """`frame.loc[key]` and the like."""
    value = indexer[key]
    if place := _indexed(indexer, key, name, value):
        if not place.cell:
            place.hold(value)
        _log_read(place, source)
    return value


def _log_read(place: KeyPlace, source: int) -> None:
    """The two hooks that run most often spell this out, since a call would cost as much again."""
    place.reads.append(place.number)
    if source:
        LOG.sources.append(source * place.number)


def _indexed(indexer: Any, key: Any, name: str, value: Any) -> KeyPlace | None:
    if not type(indexer).__module__.startswith("pandas"):
        return None
    frame = indexer.obj
    root = PLACES.get(id(frame)) or (name and follow(frame, name))
    if not root:
        return None
    if root.kind == "frame":
        return tables.frame_place(root, indexer.name, key, value)
    return root.child(frame, key, value) if indexer.name in ("loc", "at") else None


def _child(parent: KeyPlace, container: Any, key: Any, value: Any) -> KeyPlace:
    if parent.kind == "frame":
        return tables.frame_place(parent, "columns", key, value)
    if parent.root.kind == "frame" and parent.path[0] is None:  # a column, and then a row of it
        return parent.root.along((label_of(key), parent.path[1]), None, value)
    return parent.child(container, key, value)


def _hold(place: KeyPlace, container: Any, value: Any) -> None:
    """So that `row = Q[s]` and then `row[a]` is known for a cell of Q. A copy of a row is not held."""
    if place.root.kind == "array" or is_array(container):
        if type(value) is type(container) and value.base is not None and value.ndim < container.ndim:
            tables.hold_view(value, place)
        return
    if isinstance(container, list) and place.path[-1] is None:
        return
    if (known := PLACES.get(id(value))) is None or known.path:
        place.hold(value)


def write(value: Any, container: Any, key: Any, site: int, *numbers: Any) -> None:
    """`container[key] = value`."""
    about = STORE_SITES[site]
    parent = PLACES.get(id(container)) or (about.name and follow(container, about.name))
    if not parent and about.learns:
        parent = tables.row_of_known_array(container)
    if not parent or about.muted:
        container[key] = value
        return
    if parent.root.kind == "frame":
        _write_frame(value, container, key, _child(parent, container, key, None), site, numbers)
        return
    is_dict = isinstance(container, dict)
    try:
        old = dict.get(container, key) if is_dict else container[key]
    except (LookupError, TypeError):
        container[key] = value  # raises the script's own error
        return
    try:
        place = parent.children[key]
    except (KeyError, TypeError):
        place = parent.child(container, key, value if old is None and not is_number(value) else old)
    if not place.cell:
        _write_many(value, container, key, place, site, numbers)
        return
    container[key] = value
    new = value if is_dict else container[key]  # an array may have cut it to its own type
    try:
        old, new, packed = float(old), float(new), about.pack(*numbers)  # type: ignore[arg-type]
    except Exception:
        if old is None and not is_number(new) and math.isnan(number_of(new)):
            place.cell = False
            _write_many(value, None, key, place, site, numbers)
            return
        old, new, packed = number_of(old), number_of(new), _packed(about, numbers)
    pending = LOG.events
    pending.append((WRITE, site, place.number, old, new, _taken_reads(about, place), packed))
    if len(pending) >= CHANNEL.limit:
        CHANNEL.flush()


def _taken_reads(about: StoreSite, place: KeyPlace) -> tuple[int, ...]:
    if not about.learns:
        return ()
    reads, sources = place.reads, LOG.sources
    places = tuple(sources) if about.names_source else (*reads, *sources)
    reads.clear()
    sources.clear()
    return places


def _packed(about: StoreSite, numbers: tuple[Any, ...]) -> bytes:
    return about.pack(*map(number_of, numbers))


def write_frame(value: Any, indexer: Any, key: Any, site: int, *numbers: Any) -> None:
    """`frame.loc[key] = value` and the like."""
    try:
        place = _indexed(indexer, key, STORE_SITES[site].name, None)
    except LookupError:
        place = None
    if place is None:
        indexer[key] = value
    else:
        _write_frame(value, indexer, key, place, site, numbers)


def _write_frame(
    value: Any, target: Any, key: Any, place: KeyPlace, site: int, numbers: tuple[Any, ...]
) -> None:
    root, about = place.root, STORE_SITES[site]
    for row in root.rows - {root}:
        row.hold(None)  # or pandas would copy the frame before it writes
    root.rows.intersection_update({root})
    old = tables.frame_value(place) if place.cell else math.nan
    target[key] = value
    if place.cell:
        new = tables.frame_value(place)
        send(WRITE, site, place.number, old, new, _taken_reads(about, root), _packed(about, numbers))
    else:
        replaced(root.held)


def _write_many(
    value: Any, container: Any, key: Any, place: KeyPlace, site: int, numbers: tuple[Any, ...]
) -> None:
    """A store of a row, a slice or more. With no container, the store has been made."""
    root, about = place.root, STORE_SITES[site]
    prefix = place.path[: (*place.path, None).index(None)]
    if root.kind == "array" and (prefix or about.learns) and all(type(at) is int for at in prefix):
        array = root.held.__array__()
        before = None if about.learns else tables.floats_of(array[prefix])  # `+=` has changed it already
        container[key] = value
        first = sum(
            at % size * math.prod(array.shape[axis + 1 :])
            for axis, (at, size) in enumerate(zip(prefix, array.shape))
        )
        _send_differences(site, root, before, array[prefix], first, numbers)
        return
    if container is not None:
        container[key] = value
    if root.kind == "array" or not prefix:
        replaced(root.held)
        return
    if prefix != place.path:
        value = container
    elif is_array(container):
        value = container[key]
    else:
        _hold(place, container, value)
    cells = tables.cells_of(value, prefix, tables.MOST_LISTED)
    send(WRITES, site, root.number, cells, _taken_reads(about, root), _packed(about, numbers))


def _send_differences(site: int, root: KeyPlace, before: Any, after: Any, first: int, numbers: Any) -> None:
    about, after = STORE_SITES[site], tables.floats_of(after).ravel()
    changed = (after != (math.nan if before is None else before.ravel())).nonzero()[0]
    cells = (changed + first).astype("int64").tobytes(), after[changed].tobytes()
    send(WRITES, site, root.number, cells, _taken_reads(about, root), _packed(about, numbers))
    if len(changed) > 64 and len(LOG.events) * len(changed) > 64 * CHANNEL.limit:
        CHANNEL.flush()


def before_whole(array: Any, site: int) -> Any:
    """The value on the left of `Q += …` or of `Q = Q + …`."""
    LOG.before = None
    if is_array(array) and array.ndim:
        root = PLACES.get(id(array)) or follow(array, STORE_SITES[site].name)
        if root and root.kind == "array":
            LOG.before = site, root, tables.floats_of(array)
    elif tables.is_frame(array) and (root := PLACES.get(id(array)) or follow(array, STORE_SITES[site].name)):
        LOG.before = site, root, None
    return array


def after_whole(array: Any, site: int, *numbers: Any) -> Any:
    if LOG.before is not None and LOG.before[0] == site:
        (_, root, before), LOG.before = LOG.before, None
        if before is None and tables.is_frame(array):
            root.hold(array)
            about, cells = STORE_SITES[site], tables.cells_of(array, (), tables.MOST_LISTED)
            send(WRITES, site, root.number, cells, _taken_reads(about, root), _packed(about, numbers))
        elif before is not None and is_array(array) and array.shape == before.shape:
            if array is not root.held:
                tables.release_views()
                root.hold(array)
            _send_differences(site, root, before, array, 0, numbers)
    return array


def replaced(container: Any) -> None:
    """After a change such as `Q.fill(0)`, the container is described anew."""
    if place := PLACES.get(id(container)):
        root = place.root
        container = root.held
        tables.forget(root)
        follow(container, root.name)


def computed(value: Any, site: int, *numbers: Any) -> Any:
    """What a function returns, that works out a target or a new value for its caller."""
    send(COMPUTED, site, _packed(STORE_SITES[site], (value, *numbers)))
    return value


def before_step(receiver: Any, site: int) -> Any:
    """The object whose `step` is about to be called."""
    if hints.GIVEN.active:
        hints.GIVEN.compare(site)
    return receiver


def returned(result: Any, site: int, receiver: Any, *arguments: Any) -> Any:
    """What a call returned, that may be a step or a reset."""
    if site in MUTED_CALLS:
        return result
    if type(result) is tuple and len(result) < 9:
        results = tuple([part if type(part) in PLAIN else plain(part) for part in result])
    else:
        results = plain(result)
    for argument in arguments:
        if type(argument) not in PLAIN:
            arguments = tuple(map(plain, arguments))
            break
    pending = LOG.events
    environment = environments.NUMBERS.get(id(receiver)) or environments.introduce(receiver)
    pending.append((CALL, site, environment, arguments, results))
    if len(pending) >= CHANNEL.limit:
        CHANNEL.flush()
    return result


def with_first(results: Any, first: Any) -> Any:
    return (first, *results[1:]) if isinstance(results, (tuple, list)) else None


def own_names(names: Any) -> Any:
    """What `locals()` returned, without the rewritten code's temporaries."""
    return {name: value for name, value in names.items() if not name.startswith(PREFIX)}


BY_NAME = {
    hook.__name__: hook
    for hook in (
        read,
        glance,
        fetch,
        read_frame,
        write,
        write_frame,
        before_whole,
        after_whole,
        replaced,
        computed,
        before_step,
        returned,
        plain,
        own_names,
        with_first,
        environments.transitions,
        environments.edited,
    )
}
