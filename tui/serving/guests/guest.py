"""What happens inside a guest's process."""

import io
import logging
import os
import resource
import socket
import sys
from collections.abc import Callable, Mapping
from typing import NamedTuple

from rich.text import Text

from qtui.tui.app.launch import make_app
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.player import Player
from qtui.tui.screens.command import Power
from qtui.tui.serving.limits import VisitEnd
from qtui.tui.serving.offer import Offer
from qtui.tui.serving.presenting.feed import PresenterFeed

_NICENESS = 5  # the server and the presenter go first


class GuestContext(NamedTuple):
    """What a guest's process inherits from the template."""

    offer: Offer
    debugger: Debugger | None
    join_socket: int | None
    frame_seconds: Callable[[], float]


def run_guest(context: GuestContext, terminal: int, variables: Mapping[str, str]) -> VisitEnd:
    sys.stderr = complaints = io.StringIO()  # Textual's traceback is for the host
    try:
        os.login_tty(terminal)
        os.environ.update(variables)
        os.nice(_NICENESS)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        ending = _learn(context, context.debugger) if context.debugger else _watch(context)
    except MemoryError:
        return VisitEnd.MEMORY
    except BaseException:
        logging.exception("A guest's session crashed")
        return VisitEnd.CRASH
    if ending is VisitEnd.CRASH:
        logging.error("A guest's app crashed\n%s", Text.from_ansi(complaints.getvalue()).plain)
    return ending


def _learn(context: GuestContext, debugger: Debugger) -> VisitEnd:
    offer = context.offer
    if offer.running:
        debugger.run_or_pause()
    player = Player(debugger, duty=offer.limits.learning_share, frame_seconds=context.frame_seconds)
    app = make_app(player, Power.STEER | Power.TUNE, ascii_only=offer.ascii_only, dark=offer.dark)
    app.run()
    return VisitEnd.CRASH if app.return_code else VisitEnd.QUIT


def _watch(context: GuestContext) -> VisitEnd:
    assert context.join_socket is not None
    try:
        feed = PresenterFeed.through(socket.socket(fileno=context.join_socket), context.frame_seconds)
    except (OSError, EOFError):
        return VisitEnd.CLOSED
    app = make_app(feed, Power.NONE, ascii_only=context.offer.ascii_only, dark=context.offer.dark)
    app.run()
    return VisitEnd.CRASH if app.return_code else VisitEnd.QUIT
