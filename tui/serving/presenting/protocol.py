"""What passes between the presenter and the viewers' process.

Pickles go only from the presenter. What comes back is JSON of one fixed shape.
"""

import asyncio
import io
import pickle
import struct
from dataclasses import replace
from typing import Any, NamedTuple

import msgspec

from qtui.envs.world import World
from qtui.tui.debugger.insight import Interest

_LENGTH = struct.Struct("Q")


def write_message(writer: asyncio.StreamWriter, message: bytes) -> None:
    writer.write(_LENGTH.pack(len(message)) + message)


async def read_message(reader: asyncio.StreamReader) -> bytes:
    """Raises EOFError if the other end has gone."""
    return await reader.readexactly(*_LENGTH.unpack(await reader.readexactly(_LENGTH.size)))


class AudienceReport(NamedTuple):
    """All that the presenter is told of the viewers."""

    viewers: int = 0
    copies: int = 0
    interests: frozenset[Interest] = frozenset()  # of those who look around
    poll: int = 0  # the number of the question that these answer
    answers: tuple[float, ...] = ()  # in order of size, so that none says who sent it


def encode_report(report: AudienceReport) -> bytes:
    return msgspec.json.encode(report)


def decode_report(message: bytes) -> AudienceReport:
    return msgspec.json.decode(message, type=AudienceReport)


class Pickled(NamedTuple):
    """An object pickled with its worlds left out."""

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


def _for_viewers(world: World) -> bytes:
    """A world without the host's environment, or the path and options that opened it."""
    return pickle.dumps(replace(world, live=None, name=world.title, options={}))


class Sender:
    """The presenter's record of what the other end has, so that only changes are sent."""

    def __init__(self) -> None:
        self._sent: dict[str, Pickled] = {}
        self._worlds: dict[int, World] = {}

    def changes(self, **sources: object) -> bytes:
        """What the other end lacks of these; empty if nothing."""
        fresh = {
            name: _pickle(source)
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
        worlds = {key: None if key in known else _for_viewers(each) for key, each in self._worlds.items()}
        return pickle.dumps((worlds, {name: pickled.data for name, pickled in fresh.items()}))


class Receiver:
    """The other end of a `Sender`, with the latest of each thing that was sent."""

    def __init__(self) -> None:
        self.latest: dict[str, Any] = {}
        self._worlds: dict[int, World] = {}

    def take(self, message: bytes) -> None:
        sent, pickles = pickle.loads(message)
        self._worlds = {key: pickle.loads(data) if data else self._worlds[key] for key, data in sent.items()}
        self.latest |= {name: _Unpickler(data, self._worlds).load() for name, data in pickles.items()}


class _Unpickler(pickle.Unpickler):
    """An unpickler that puts back the worlds that `_Pickler` left out."""

    def __init__(self, data: bytes, worlds: dict[int, World]) -> None:
        super().__init__(io.BytesIO(data))
        self._worlds = worlds

    def persistent_load(self, pid: int) -> World:
        return self._worlds[pid]
