"""The template's own program: it forks guests, and holds each to its memory and CPU from outside."""

import logging
import mmap
import os
import pickle
import selectors
import signal
import socket
import sys
from contextlib import suppress
from time import monotonic

import psutil

from qtui.tui.serving.guests.guest import GuestContext, run_guest
from qtui.tui.serving.guests.warming import warmed
from qtui.tui.serving.limits import SMOOTH_FRAME, Limits, TokenBucket, VisitEnd
from qtui.tui.serving.log import log_to_file
from qtui.tui.serving.worker import Arrival, WorkerConfig, end_visit, next_arrival

_SOONEST, _USUAL = 0.04, 0.5  # seconds between checks on a guest
# Seconds between frames: the fewest, at which a guest stays within their share of a core; those that are
# given up only when the cores are nearly full; and the most.
_SHORTEST_FRAME, _FAIR_FRAME, _LONGEST_FRAME = SMOOTH_FRAME, 1 / 11, 1 / 2
_EASY_SHARE, _FULL_SHARE = 0.5, 0.8  # of all cores: the rest is for SSH, and keeps keys from queueing


class GuestProcess:
    """One guest's process. It is reaped only here, so its id is never another's."""

    def __init__(self, pid: int, line: socket.socket, limits: Limits) -> None:
        self.pid, self.line, self._limits = pid, line, limits
        self.check_at = monotonic() + _USUAL
        self._process = psutil.Process(pid)
        self._cpu_budget = TokenBucket(limits.core_share, limits.core_burst)
        self._used, self._held = 0.0, False
        self._ending: VisitEnd | None = None

    def check_usage(self) -> float:
        """Hold the guest to its memory and CPU limits. Returns the CPU time used since the last check."""
        try:
            used, resident = sum(self._process.cpu_times()[:2]), self._process.memory_info().rss
        except psutil.Error:  # it has just ended
            used, resident = self._used, 0
        if resident > self._limits.megabytes * 1e6:
            self.end(VisitEnd.MEMORY)
        spent, self._used = used - self._used, used
        left = self._cpu_budget.spend(spent)
        if self._held != (left < 0):
            self._held = left < 0
            os.kill(self.pid, signal.SIGSTOP if self._held else signal.SIGCONT)
        wait = -left / self._limits.core_share if self._held else left / 2
        self.check_at = monotonic() + min(max(wait, _SOONEST), _USUAL)
        return spent

    def end(self, ending: VisitEnd) -> None:
        self._ending = self._ending or ending
        os.kill(self.pid, signal.SIGKILL)

    def ended(self, status: int) -> None:
        ending = self._ending or {int(each): each for each in VisitEnd}.get(status)
        if ending is None:
            logging.error("A guest's process ended with status %d", status)
        end_visit(self.line, VisitEnd.CRASH if ending is None else ending)


class Supervisor:
    """The template's main loop. It forks a guest for each terminal that it is sent, and enforces limits."""

    def __init__(self, config: WorkerConfig) -> None:
        self._control, self._limits = socket.socket(fileno=config.control), config.offer.limits
        # The one thing that guests share: the more they are, the fewer frames each draws.
        self._frame_seconds = memoryview(mmap.mmap(-1, 8)).cast("d")
        self._frame_seconds[0] = _SHORTEST_FRAME
        self._context = GuestContext(
            config.offer, warmed(config), config.copies, lambda: self._frame_seconds[0]
        )
        self._cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        self._spent, self._paced_at = 0.0, monotonic()
        self._guests: dict[int, GuestProcess] = {}
        self._wakeup_reader, self._wakeup_writer = socket.socketpair()
        self._events = selectors.PollSelector()  # epoll would be shared with every fork

    def serve(self) -> None:
        self._wakeup_writer.setblocking(False)
        signal.set_wakeup_fd(self._wakeup_writer.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for each in (self._control, self._wakeup_reader):
            self._events.register(each, selectors.EVENT_READ)
        try:
            self._control.send(b"+")
            while self._handle_events():
                self._reap()
                self._enforce_limits()
        finally:
            for guest in self._guests.values():
                guest.end(VisitEnd.CLOSED)
            while self._guests:
                self._reap(wait=True)

    def _handle_events(self) -> bool:
        """Returns false once the server has gone."""
        next_check = min((guest.check_at - monotonic() for guest in self._guests.values()), default=None)
        for key, _ in self._events.select(next_check):
            if key.data:  # the guest has left
                self._events.unregister(key.fd)
                key.data.end(VisitEnd.CLOSED)
            elif key.fileobj is self._wakeup_reader:
                self._wakeup_reader.recv(4096)
            elif arrival := next_arrival(self._control):
                self._admit(arrival)
            else:
                return False
        return True

    def _admit(self, arrival: Arrival) -> None:
        terminal, line, variables = arrival
        try:
            pid = os.fork()
        except OSError:
            end_visit(line, VisitEnd.NO_ROOM)
        else:
            if not pid:
                self._become_guest(terminal, line, variables)
            self._guests[pid] = GuestProcess(pid, line, self._limits)
            self._events.register(line, selectors.EVENT_READ, self._guests[pid])
        os.close(terminal)

    def _become_guest(self, terminal: int, line: socket.socket, variables: dict[str, str]) -> None:
        ending = VisitEnd.CRASH
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            lines = [guest.line for guest in self._guests.values()]
            for each in (self._control, self._wakeup_reader, self._wakeup_writer, line, *lines):
                each.close()
            ending = run_guest(self._context, terminal, variables)
        finally:
            os._exit(ending)

    def _reap(self, *, wait: bool = False) -> None:
        while self._guests and (child := os.waitpid(-1, 0 if wait else os.WNOHANG))[0]:
            if guest := self._guests.pop(child[0], None):
                with suppress(KeyError):
                    self._events.unregister(guest.line)
                guest.ended(os.waitstatus_to_exitcode(child[1]))

    def _enforce_limits(self) -> None:
        now = monotonic()
        self._spent += sum(
            guest.check_usage() for guest in self._guests.values() if guest.check_at <= now + _SOONEST / 2
        )
        if now - self._paced_at >= 2 * _USUAL:
            load = self._spent / (now - self._paced_at) / self._cores
            self._frame_seconds[0] = paced(self._frame_seconds[0], load)
            self._spent, self._paced_at = 0.0, now


def paced(frame_seconds: float, load: float) -> float:
    """The next time between frames, when guests now take the share `load` of all cores."""
    easy, full = (frame_seconds * load / share for share in (_EASY_SHARE, _FULL_SHARE))
    wanted = min(max(min(easy, _FAIR_FRAME), full, 0.7 * frame_seconds), 2 * frame_seconds)
    return min(max(wanted, _SHORTEST_FRAME), _LONGEST_FRAME)


if __name__ == "__main__":
    log_to_file()
    try:
        Supervisor(pickle.load(sys.stdin.buffer)).serve()
    except Exception:
        logging.exception("The template process crashed")
