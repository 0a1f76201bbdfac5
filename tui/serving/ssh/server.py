"""Accepting connections, and letting in those with the password or a key."""

import asyncio
import signal
import socket
from contextlib import suppress
from typing import NamedTuple

import asyncssh

from qtui.tui.serving.guests.environment import ACCEPTED
from qtui.tui.serving.limits import VisitEnd
from qtui.tui.serving.ssh.passwords import WrongPasswords, matches
from qtui.tui.serving.ssh.room import Room
from qtui.tui.serving.ssh.session import Session

_KEEPALIVE = 15  # seconds; a line that misses three is dropped
_CLOSING_SECONDS = 1.0  # seconds for the last output to be sent
_WINDOW = 65_536  # bytes that a client may send ahead
_NAME_LENGTH = 32


class Credentials(NamedTuple):
    """The host's key, and either the join password or the public keys that may log in."""

    host_key: asyncssh.SSHKey
    password: str | None
    keys: asyncssh.SSHAuthorizedKeys | None


class _Connection(asyncssh.SSHServer):
    """One client's SSH connection, which checks its login. AsyncSSH refuses all forwarding by default."""

    def __init__(
        self,
        room: Room,
        credentials: Credentials,
        wrong_passwords: WrongPasswords,
        everyone: set[asyncssh.SSHServerConnection],
    ) -> None:
        self._room, self._password, self._wrong_passwords, self._everyone = (
            room,
            credentials.password,
            wrong_passwords,
            everyone,
        )
        self._wrong = 0
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection, self._address = conn, (conn.get_extra_info("peername") or "?")[0]
        self._everyone.add(conn)

    def connection_lost(self, exc: Exception | None) -> None:
        self._everyone.discard(self._connection)
        self._in_use(True)

    def password_auth_supported(self) -> bool:
        return self._password is not None

    async def validate_password(self, username: str, password: str) -> bool:
        limits = self._room.limits
        if self._wrong >= limits.wrong_passwords or self._wrong_passwords.too_many(self._address):
            self._turn_away("Too many wrong passwords came from your address. Wait a minute, and join again.")
            return False
        if self._password and matches(password, self._password):
            return True
        self._wrong += 1
        self._wrong_passwords.add(self._address)
        await asyncio.sleep(limits.wrong_password_delay)
        if self._wrong >= limits.wrong_passwords:
            self._turn_away("That is not the join password. Ask the host for it, and join again.")
        return False

    def auth_completed(self) -> None:
        self._in_use(False)

    def session_requested(self) -> Session:
        name = self._connection.get_extra_info("username")[:_NAME_LENGTH]
        return Session(self._room, f"{name}@{self._address}", self._in_use)

    def _in_use(self, used: bool) -> None:
        """A connection with no app on it, such as that of `ssh -N`, is soon closed."""
        if self._timer:
            self._timer.cancel()
        if not used and not self._connection.is_closed():
            self._timer = asyncio.get_running_loop().call_later(
                self._room.limits.session_seconds, self._turn_away, "Only the app is served here."
            )

    def _turn_away(self, why: str) -> None:
        self._connection.disconnect(asyncssh.DISC_BY_APPLICATION, f"qtui: {why}")


async def serve(
    listener: socket.socket, credentials: Credentials, room: Room, lifeline: socket.socket | None = None
) -> bool:
    """Serve until a signal comes or the `lifeline` closes. Returns false if the worker died first."""
    loop, limits = asyncio.get_running_loop(), room.limits
    wrong_passwords, everyone = (
        WrongPasswords(limits.wrong_passwords_a_minute),
        set[asyncssh.SSHServerConnection](),
    )
    stopped: asyncio.Future[bool] = loop.create_future()

    def stop(well: bool) -> None:
        for each in filter(None, (lifeline, room.worker.control)):
            loop.remove_reader(each)
        if not stopped.done():
            stopped.set_result(well)

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            loop.add_signal_handler(number, stop, True)
    loop.add_reader(room.worker.control, stop, False)
    if lifeline:
        loop.add_reader(lifeline, stop, True)

    acceptor = await asyncssh.listen(
        sock=listener,
        backlog=limits.pending_logins,
        server_factory=lambda: _Connection(room, credentials, wrong_passwords, everyone),
        config=None,
        server_host_keys=[credentials.host_key],
        authorized_client_keys=credentials.keys,
        kbdint_auth=False,
        host_based_auth=False,
        gss_host=None,
        x509_trusted_certs=None,
        agent_forwarding=False,
        x11_forwarding=False,
        accept_env=ACCEPTED,
        line_editor=False,
        encoding=None,
        window=_WINDOW,
        max_sessions=1,
        max_auth_tries=limits.offered_keys,
        max_startups=limits.pending_logins,
        per_source_max_startups=limits.pending_logins_by_address,
        login_timeout=limits.login_seconds,
        keepalive_interval=_KEEPALIVE,
    )
    well = await stopped
    acceptor.close()
    for visit in [*room.visits]:
        visit.end(VisitEnd.CLOSED)
    with suppress(TimeoutError):
        async with asyncio.timeout(_CLOSING_SECONDS):
            await asyncio.gather(*(connection.wait_closed() for connection in everyone))
    for connection in [*everyone]:
        connection.abort()
    return well
