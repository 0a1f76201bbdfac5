"""An SSH session: the app in a terminal, or a refusal."""

from collections.abc import Callable
from contextlib import suppress

import asyncssh

from qtui.tui.serving.guests.visit import Visit
from qtui.tui.serving.limits import VisitEnd
from qtui.tui.serving.ssh.room import Room


class Session(asyncssh.SSHServerSession[bytes]):
    """The SSH channel that carries one visit. AsyncSSH refuses subsystems, such as SFTP, by default."""

    def __init__(self, room: Room, who: str, in_use: Callable[[bool], object]) -> None:
        self._room, self._who, self._in_use = room, who, in_use
        self._visit: Visit | None = None

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        return True  # only to say why not

    def session_started(self) -> None:
        terminal, limits = self._channel.get_terminal_type(), self._room.limits
        if self._channel.get_command() is not None:
            self._end(VisitEnd.COMMAND)
        elif terminal is None:
            self._end(VisitEnd.NO_TERMINAL)
        elif len(self._room.visits) >= limits.guests:
            self._end(VisitEnd.FULL)
        else:
            self._begin(terminal)

    def _begin(self, terminal: str) -> None:
        room, size = self._room, self._channel.get_terminal_size()[:2]
        sent = self._channel.get_environment_bytes().items()
        variables = {name.decode("latin-1"): value.decode("latin-1") for name, value in sent}
        try:
            self._visit = Visit(
                room.worker, room.limits, size, variables | {"TERM": terminal}, self._show, self._end
            )
        except OSError:
            self._end(VisitEnd.NO_ROOM)
        else:
            self._in_use(True)
            room.enter(self._visit, self._who)

    def _show(self, data: bytes) -> None:
        with suppress(OSError):  # the guest has gone
            self._channel.write(data)

    def _end(self, ending: VisitEnd) -> None:
        if self._visit:
            self._in_use(False)
        self._room.leave(self._visit, self._who, ending)
        if message := ending.message(self._room.limits):
            newline = "\n" if self._channel.get_terminal_type() is None else "\r\n"
            with suppress(OSError):
                self._channel.write_stderr(f"qtui: {message}{newline}".encode())
        self._channel.exit(0 if ending in (VisitEnd.QUIT, VisitEnd.CLOSED) else 1)

    def data_received(self, data: bytes, datatype: asyncssh.DataType) -> None:
        if self._visit:
            self._visit.type(data)

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        if self._visit:
            self._visit.resize((width, height))

    def pause_writing(self) -> None:
        if self._visit:
            self._visit.pause()

    def resume_writing(self) -> None:
        if self._visit:
            self._visit.resume()

    def eof_received(self) -> bool:
        self.connection_lost(None)  # no key could ever end it
        return False

    def connection_lost(self, exc: Exception | None) -> None:
        if self._visit:
            self._visit.end(VisitEnd.CLOSED)
