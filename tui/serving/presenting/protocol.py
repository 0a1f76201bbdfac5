"""What passes between the presenter and a viewer.

News is pickled, and goes only from the presenter. A viewer sends back three integers and nothing else.
"""

import io
import pickle
import struct
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple
from weakref import WeakKeyDictionary

from qtui.envs.world import World
from qtui.tui.debugger.insight import Interest

_WISH = struct.Struct("ii?")
WISH_SIZE = _WISH.size


def wish_for(interest: Interest) -> bytes:
    return _WISH.pack(*(interest.cell or (-1, -1)), interest.errors)


def interest_in(wish: bytes) -> Interest:
    state, action, errors = _WISH.unpack(wish)
    return Interest((state, action) if min(state, action) >= 0 else None, errors)


class Parcel(NamedTuple):
    """An object pickled once for all viewers, with its worlds left out."""

    source: object
    data: bytes
    worlds: dict[int, World]


class _Pickler(pickle.Pickler):
    worlds: dict[int, World]

    def persistent_id(self, obj: Any) -> int | None:
        return id(self.worlds.setdefault(id(obj), obj)) if type(obj) is World else None


def parcel_of(source: object) -> Parcel:
    pickler = _Pickler(buffer := io.BytesIO())
    pickler.worlds = {}
    pickler.dump(source)
    return Parcel(source, buffer.getvalue(), pickler.worlds)


class Packer:
    """Pickles each thing once, however many viewers get it."""

    def __init__(self) -> None:
        self._latest: dict[str, Parcel] = {}
        self._worlds: WeakKeyDictionary[World, bytes] = WeakKeyDictionary()

    def parcel(self, name: str, source: object) -> Parcel:
        if name not in self._latest or self._latest[name].source is not source:
            self._latest[name] = parcel_of(source)
        return self._latest[name]

    def world(self, world: World) -> bytes:
        """Only what is drawn: not the host's environment, nor the path and options that opened it."""
        if world not in self._worlds:
            self._worlds[world] = pickle.dumps(replace(world, live=None, name=world.title, options={}))
        return self._worlds[world]


class Sender:
    """Remembers what one viewer has."""

    def __init__(self, packer: Packer) -> None:
        self._packer = packer
        self._sent: dict[str, Parcel] = {}
        self._worlds: dict[int, World] = {}

    def news(self, **sources: object) -> bytes:
        """What the viewer lacks of these; empty if nothing."""
        fresh = {
            name: self._packer.parcel(name, source)
            for name, source in sources.items()
            if name not in self._sent or self._sent[name].source is not source
        }
        if not fresh:
            return b""
        self._sent |= fresh
        known = self._worlds
        self._worlds = {key: world for parcel in self._sent.values() for key, world in parcel.worlds.items()}
        worlds = {
            key: None if key in known else self._packer.world(each) for key, each in self._worlds.items()
        }
        return pickle.dumps((worlds, {name: parcel.data for name, parcel in fresh.items()}))


class Receiver:
    def __init__(self, stream: BinaryIO) -> None:
        self.latest: dict[str, Any] = {}
        self._stream = stream
        self._worlds: dict[int, World] = {}

    def read(self) -> None:
        """Wait for the next news."""
        try:
            sent, parcels = pickle.load(self._stream)
        except pickle.UnpicklingError:
            raise EOFError from None  # cut short
        self._worlds = {key: pickle.loads(data) if data else self._worlds[key] for key, data in sent.items()}
        self.latest |= {name: _Unpickler(data, self._worlds).load() for name, data in parcels.items()}


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, worlds: dict[int, World]) -> None:
        super().__init__(io.BytesIO(data))
        self._worlds = worlds

    def persistent_load(self, pid: int) -> World:
        return self._worlds[pid]
