"""What happens inside a guest's process."""

import io
import logging
import os
import resource
import socket
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from rich.text import Text

from qtui.tui.app.launch import make_app
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.player import Player
from qtui.tui.screens.command import Power
from qtui.tui.serving.guests.guest_app import CopyApp, GuestApp
from qtui.tui.serving.limits import VisitEnd
from qtui.tui.serving.offer import Offer
from qtui.tui.serving.presenting.copies import COPY_KEY, fetch_copy

_NICENESS = 5  # the server and the presenter go first


class GuestContext(NamedTuple):
    """What a guest's process inherits from the template."""

    offer: Offer
    debugger: Debugger | None  # None if guests take copies of a presenter's run
    copies: int | None  # the socket to ask for one
    frame_seconds: Callable[[], float]


def run_guest(context: GuestContext, terminal: int, variables: Mapping[str, str]) -> VisitEnd:
    sys.stderr = complaints = io.StringIO()  # Textual's traceback is for the host
    try:
        os.login_tty(terminal)
        os.environ.update(variables)
        os.nice(_NICENESS)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ending = _learn(context)
    except MemoryError:
        return VisitEnd.MEMORY
    except BaseException:
        logging.exception("A guest's session crashed")
        return VisitEnd.CRASH
    if ending is VisitEnd.CRASH:
        logging.error("A guest's app crashed\n%s", Text.from_ansi(complaints.getvalue()).plain)
    return ending


def _learn(context: GuestContext) -> VisitEnd:
    offer, debugger = context.offer, context.debugger
    if not debugger:
        if not (timeline := fetch_copy(socket.socket(fileno=context.copies))):
            return VisitEnd.NO_COPY
        debugger = Debugger(timeline, offer.speed)
        debugger.say(f"This run is yours to steer. {COPY_KEY} drops it, and rejoins the show.")
    elif offer.running:
        debugger.run_or_pause()
    player = Player(debugger, duty=offer.limits.learning_share, frame_seconds=context.frame_seconds)
    kind = partial(GuestApp if context.debugger else CopyApp, frame_seconds=context.frame_seconds)
    app = make_app(player, Power.STEER | Power.TUNE, ascii_only=offer.ascii_only, dark=offer.dark, kind=kind)
    app.run()
    if app.return_code == VisitEnd.REJOINED:
        return VisitEnd.REJOINED
    return VisitEnd.CRASH if app.return_code else VisitEnd.QUIT
