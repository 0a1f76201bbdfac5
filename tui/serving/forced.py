"""`qtui --guest`: one guest on this terminal, as the forced command of a server such as OpenSSH."""

import asyncio
import fcntl
import os
import signal
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from platformdirs import user_state_path

from qtui.envs.errors import InputError
from qtui.tui.serving.guests.visit import Visit
from qtui.tui.serving.limits import Limits, VisitEnd
from qtui.tui.serving.log import log_to_file
from qtui.tui.serving.offer import Offer
from qtui.tui.serving.worker import TEMPLATE, Worker
from qtui.tui.terminal.messages import say

_KEYS, _SCREEN = 0, 1


def host_one_guest(offer: Offer) -> int:
    if "SSH_ORIGINAL_COMMAND" in os.environ:
        raise InputError(VisitEnd.COMMAND.message(offer.limits))
    if not (os.isatty(_KEYS) and os.isatty(_SCREEN)):
        raise InputError(VisitEnd.NO_TERMINAL.message(offer.limits))
    log_to_file()
    with _guest_slot(offer.limits), Worker(TEMPLATE, offer, crowd=False) as template, _raw():
        template.wait_until_ready()
        ending = asyncio.run(_relay(template, offer.limits))
    if ending is not VisitEnd.QUIT:
        with suppress(OSError):
            say(f"qtui: {ending.message(offer.limits)}")
    return int(ending is not VisitEnd.QUIT)


@contextmanager
def _guest_slot(limits: Limits) -> Iterator[None]:
    """Hold one of this account's places for guests, as a lock on one byte of a file.

    The system frees it however the guest ends.
    """
    path = user_state_path("qtui", appauthor=False) / "guests.lock"
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        file = path.open("ab")
    except OSError:
        raise InputError(
            "Guests cannot be counted: the host must give this account a writable home."
        ) from None
    with file:
        for place in range(limits.guests):
            with suppress(OSError):
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place)
                break
        else:
            raise InputError(VisitEnd.FULL.message(limits))
        yield


@contextmanager
def _raw() -> Iterator[None]:
    modes = termios.tcgetattr(_KEYS)
    tty.setraw(_KEYS, termios.TCSANOW)
    try:
        yield
    finally:
        with suppress(termios.error):
            termios.tcsetattr(_KEYS, termios.TCSAFLUSH, modes)


async def _relay(template: Worker, limits: Limits) -> VisitEnd:
    loop = asyncio.get_running_loop()
    ended: asyncio.Future[VisitEnd] = loop.create_future()

    def size() -> tuple[int, int]:
        return termios.tcgetwinsize(_SCREEN)[::-1]

    def show(data: bytes) -> None:
        with suppress(OSError):  # reading then finds that the terminal has gone
            while data:
                data = data[os.write(_SCREEN, data) :]

    def read() -> None:
        with suppress(OSError):
            if data := os.read(_KEYS, 4096):
                return visit.type(data)
        return visit.end(VisitEnd.CLOSED)

    visit = Visit(template, limits, size(), os.environ, show, ended.set_result)
    loop.add_reader(_KEYS, read)
    loop.add_signal_handler(signal.SIGWINCH, lambda: visit.resize(size()))
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, visit.end, VisitEnd.CLOSED)
    return await ended
