"""A viewer's own copy of the presenter's run, from the presenter's process to the guest's."""

import pickle
import socket

from qtui.agents.run.duel import Duel, runs_in
from qtui.agents.run.history import History
from qtui.agents.run.run import Run
from qtui.agents.timeline.timeline import Timeline
from qtui.tui.serving.presenting.protocol import Receiver, Sender

COPY_KEY = "o"  # takes a copy, and in the copy rejoins the show


def packed_copy(fork: Timeline, step: int, budget: int) -> bytes:
    """A fork of the run as far as `step`, with `budget` bytes of history. Empty if it cannot be copied."""
    runs = runs_in(fork)
    if not (runs and fork.world.model):
        return b""
    histories = [_cut(run, step, budget) for run in runs]
    try:
        return Sender().changes(copy=(histories, step, fork.breakpoints, runs[0].page))
    except (pickle.PicklingError, TypeError, AttributeError):  # a user's rule may keep anything
        return b""


def _cut(run: Run, step: int, budget: int) -> History:
    run.go_to(step)
    run.history.forget_after(step)
    run.checkpoint()
    history = run.history
    history.budget = budget
    while history.size > budget and len(history.checkpoints) > 2:
        del history.checkpoints[1:-1:2]
    return history


def fetch_copy(copies: socket.socket) -> Timeline | None:
    """Ask the presenter. The socket is closed afterwards, so that a guest can ask for nothing more."""
    ours, theirs = socket.socketpair()
    with copies, theirs:
        socket.send_fds(copies, [b"+"], [theirs.fileno()])
    with ours, ours.makefile("rb") as stream:
        data = stream.read()
    return unpacked_copy(data) if data else None


def unpacked_copy(data: bytes) -> Timeline:
    (receiver := Receiver()).take(data)
    histories, step, breakpoints, page = receiver.latest["copy"]
    runs = [Run(history, step) for history in histories]
    runs[0].page = page
    timeline = Duel(*runs) if len(runs) > 1 else runs[0]
    timeline.breakpoints = breakpoints
    return timeline
