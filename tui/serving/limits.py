"""What guests may use, and what they are told when a visit ends."""

from dataclasses import dataclass
from enum import IntEnum
from time import monotonic

SMOOTH_FRAME = 1 / 20  # seconds between frames; with more, motions are drawn as on a slow link
MOST_VIEWERS = 200  # in place of `Limits.guests`, since those who follow cost far less


@dataclass(frozen=True)
class Limits:
    """The limits on guests and on logging in."""

    guests: int = 60
    copies: int = 40  # of the presenter's run at once; each is a guest's process
    idle_minutes: float = 30
    viewer_idle_minutes: float = 240  # watching needs no keys
    columns: int = 400
    rows: int = 150
    typing_rate: int = 8_000  # bytes a second; a moving mouse sends about 2,000
    typing_burst: int = 64_000
    megabytes: int = 600  # resident, of which about 200 are shared by all guests
    history_bytes: int = 1_000_000
    core_share: float = 0.25  # for the whole process
    core_burst: float = 3.0  # seconds of CPU that can be saved up
    learning_share: float = 0.06  # of a core, so that full speed alone never meets `core_share`
    pending_logins: int = 480
    pending_logins_by_address: int = 240
    login_seconds: float = 120
    session_seconds: float = 10  # from logging in to asking for the app
    offered_keys: int = 20  # an SSH agent tries all that it holds
    wrong_passwords: int = 3  # on one connection
    wrong_password_delay: float = 1.0  # so that one typist cannot use up the address's allowance
    wrong_passwords_a_minute: int = 120  # from one address


class VisitEnd(IntEnum):
    """Why a visit ended. It is also the exit status of the guest's process."""

    QUIT = 0
    CRASH = 1
    MEMORY = 10
    IDLE = 11
    FLOOD = 12
    CLOSED = 13
    FULL = 14
    NO_ROOM = 15
    NO_TERMINAL = 16
    COMMAND = 17
    REJOINED = 18  # these two end only a viewer's copy
    NO_COPY = 19

    def message(self, limits: Limits) -> str:
        return _MESSAGES[self].format_map(vars(limits))


_MESSAGES = {
    VisitEnd.QUIT: "",
    VisitEnd.CRASH: "Something went wrong, and your session has ended. Join again for a new one.",
    VisitEnd.MEMORY: "Your session needed more than a guest's {megabytes} MB. Join again, and try less.",
    VisitEnd.IDLE: "No key was pressed for {idle_minutes:g} minutes, so your session has ended. Join again.",
    VisitEnd.FLOOD: "Your terminal sent more than {typing_rate:,} bytes a second, so your session has ended.",
    VisitEnd.CLOSED: "The host has stopped serving.",
    VisitEnd.FULL: "Every place is taken (there are {guests}). Try again when someone has left.",
    VisitEnd.NO_ROOM: "The host's computer cannot start another session. Try again when someone has left.",
    VisitEnd.NO_TERMINAL: "The app needs a terminal. Join from one, with `ssh -t`.",
    VisitEnd.COMMAND: "Only the app is served here. Join again without a command.",
}


class TokenBucket:
    """A rate limiter: a balance that refills at `rate` a second, up to `most`."""

    def __init__(self, rate: float, most: float) -> None:
        self._rate, self._most = rate, most
        self._balance, self._at = most, monotonic()

    def spend(self, amount: float = 0) -> float:
        """Returns what is left, which may be below 0."""
        now = monotonic()
        self._balance = min(self._balance + (now - self._at) * self._rate, self._most) - amount
        self._at = now
        return self._balance
