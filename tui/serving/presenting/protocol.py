"""What passes between the presenter and a viewer.

Pickles go only from the presenter. A viewer sends back three integers and nothing else.
"""

import io
import pickle
import struct
from dataclasses import replace
from typing import Any, BinaryIO, NamedTuple
from weakref import WeakKeyDictionary

from qtui.envs.world import World
from qtui.tui.debugger.insight import Interest

_REQUEST = struct.Struct("ii?")
REQUEST_SIZE = _REQUEST.size


def encode_interest(interest: Interest) -> bytes:
    return _REQUEST.pack(*(interest.cell or (-1, -1)), interest.errors)


def decode_interest(request: bytes) -> Interest:
    state, action, errors = _REQUEST.unpack(request)
    return Interest((state, action) if min(state, action) >= 0 else None, errors)


class Pickled(NamedTuple):
    """An object pickled once for all viewers, with its worlds left out."""

    source: object
    data: bytes
    worlds: dict[int, World]


class _Pickler(pickle.Pickler):
    """A pickler that leaves worlds out, since they are large and seldom change."""

    worlds: dict[int, World]

    def persistent_id(self, obj: Any) -> int | None:
        return id(self.worlds.setdefault(id(obj), obj)) if type(obj) is World else None


def _pickle(source: object) -> Pickled:
    pickler = _Pickler(buffer := io.BytesIO())
    pickler.worlds = {}
    pickler.dump(source)
    return Pickled(source, buffer.getvalue(), pickler.worlds)


class Packer:
    """A cache of pickles, so that each thing is pickled once however many viewers get it."""

    def __init__(self) -> None:
        self._latest: dict[str, Pickled] = {}
        self._worlds: WeakKeyDictionary[World, bytes] = WeakKeyDictionary()

    def pickled(self, name: str, source: object) -> Pickled:
        if name not in self._latest or self._latest[name].source is not source:
            self._latest[name] = _pickle(source)
        return self._latest[name]

    def world(self, world: World) -> bytes:
        """A world for viewers, without the host's environment or the path and options that opened it."""
        if world not in self._worlds:
            self._worlds[world] = pickle.dumps(replace(world, live=None, name=world.title, options={}))
        return self._worlds[world]


class Sender:
    """The presenter's record of what one viewer has, so that only changes are sent."""

    def __init__(self, packer: Packer) -> None:
        self._packer = packer
        self._sent: dict[str, Pickled] = {}
        self._worlds: dict[int, World] = {}

    def changes(self, **sources: object) -> bytes:
        """What the viewer lacks of these; empty if nothing."""
        fresh = {
            name: self._packer.pickled(name, source)
            for name, source in sources.items()
            if name not in self._sent or self._sent[name].source is not source
        }
        if not fresh:
            return b""
        self._sent |= fresh
        known = self._worlds
        self._worlds = {
            key: world for pickled in self._sent.values() for key, world in pickled.worlds.items()
        }
        worlds = {
            key: None if key in known else self._packer.world(each) for key, each in self._worlds.items()
        }
        return pickle.dumps((worlds, {name: pickled.data for name, pickled in fresh.items()}))


class Receiver:
    """The viewer's end of the stream, with the latest of each thing that was sent."""

    def __init__(self, stream: BinaryIO) -> None:
        self.latest: dict[str, Any] = {}
        self._stream = stream
        self._worlds: dict[int, World] = {}

    def read(self) -> None:
        """Wait for the next message, and update `latest` from it."""
        try:
            sent, pickles = pickle.load(self._stream)
        except pickle.UnpicklingError:
            raise EOFError from None  # cut short
        self._worlds = {key: pickle.loads(data) if data else self._worlds[key] for key, data in sent.items()}
        self.latest |= {name: _Unpickler(data, self._worlds).load() for name, data in pickles.items()}


class _Unpickler(pickle.Unpickler):
    """An unpickler that puts back the worlds that `_Pickler` left out."""

    def __init__(self, data: bytes, worlds: dict[int, World]) -> None:
        super().__init__(io.BytesIO(data))
        self._worlds = worlds

    def persistent_load(self, pid: int) -> World:
        return self._worlds[pid]
