"""Running the app in this terminal."""

import asyncio
import gc
import sys
from collections.abc import Callable
from contextlib import suppress

from qtui.agents.run.duel import runs_in
from qtui.agents.run.precompile import likely_kinds, precompile
from qtui.envs.errors import InputError
from qtui.tui.app.app import QtuiApp
from qtui.tui.debugger.autosave import Autosave
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.player import Player
from qtui.tui.debugger.source import SceneSource
from qtui.tui.screens.command import Power
from qtui.tui.terminal.abilities import detect_abilities
from qtui.tui.terminal.messages import say
from qtui.tui.terminal.signals import HeldSignals, Stopped

_SWITCH_INTERVAL = 0.0003  # seconds that a key can wait for a busy thread
_NO_TERMINAL = "The app needs a terminal. Without one, use `qtui train`; over SSH, use `ssh -t`."

AppFactory = Callable[..., QtuiApp]  # takes what `QtuiApp` does


def need_terminal(message: str = _NO_TERMINAL) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(message)


def make_app(
    source: SceneSource, powers: Power, *, ascii_only: bool, dark: bool, kind: AppFactory = QtuiApp
) -> QtuiApp:
    sys.setswitchinterval(_SWITCH_INTERVAL)
    return kind(source, detect_abilities(ascii_only=ascii_only), powers, dark=dark)


def launch(
    debugger: Debugger,
    *,
    powers: Power = Power.ALL,
    ascii_only: bool = False,
    dark: bool = True,
    kind: AppFactory = QtuiApp,
    frame_seconds: Callable[[], float] = lambda: 0.0,
) -> int:
    """Returns the exit status. However the app ends, the run is kept for `--last`."""
    # A full collection takes a tenth of a second once Numba is loaded, so let it be rare.
    gc.freeze()
    gc.set_threshold(10_000, 10, 100)
    player = Player(debugger, frame_seconds=frame_seconds)
    app = make_app(player, powers, ascii_only=ascii_only, dark=dark, kind=kind)
    if runs := runs_in(debugger.timeline):
        app.after_first_paint = lambda: precompile(likely_kinds(runs))
    if Power.FILES in powers and debugger.editable:
        debugger.autosave = Autosave()
        debugger.autosave.start(lambda: player.peek(Debugger.keep))

    def leave(stop: Stopped) -> None:
        with suppress(RuntimeError):  # the app has ended already
            asyncio.get_running_loop().call_soon_threadsafe(app.exit, None, stop.status)

    with HeldSignals(leave) as signals:
        try:
            app.run()
        finally:
            player.close()
            if debugger.autosave and not player.stuck:
                debugger.settle()
                debugger.keep()
            if debugger.autosave:
                _finish(debugger.autosave, interrupted=lambda: bool(signals.stop))
            player.wait_for_analyst()
    gc.freeze()  # Python would search all of Numba's objects for garbage as it exits
    return app.return_code or 0


def _finish(autosave: Autosave, interrupted: Callable[[], bool]) -> None:
    autosave.close()
    if autosave.trouble:
        raise InputError(autosave.trouble)
    if autosave.has_kept and interrupted():
        say("The run is kept: `qtui --last` brings it back.")
