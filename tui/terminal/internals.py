"""Every private name of Textual's that qtui relies on. A test fails when one of them changes."""

import signal
from typing import Any

from rich.color import ColorSystem
from textual._ansi_sequences import SYNC_END, SYNC_START
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.widget import Widget

__all__ = [
    "SYNC_END",
    "SYNC_START",
    "XTermParser",
    "bind_keys",
    "crash",
    "forget_rendering",
    "repaint_now",
    "resume_only_after_suspending",
    "write_in_full_colour",
]


def repaint_now(widget: Widget) -> None:
    """Show what `refresh` has marked, without waiting up to 16 ms for the screen's timer."""
    if widget.screen.is_active:
        widget._repaint_required = False
        widget.screen._dirty_widgets.add(widget)
        widget.screen._on_timer_update()
        widget.screen.check_idle()  # if the screen could not paint yet, its timer will


def forget_rendering(widget: Widget) -> None:
    """Have Textual render the widget anew whenever it next needs it, without asking for a repaint."""
    widget._styles_cache.clear()


def bind_keys(widget: Widget, actions: dict[str, str]) -> None:
    """Bind keys on one widget. They are handled strictly in the order typed, even as a dialog opens."""
    for key, action in actions.items():
        widget._bindings.bind(key, action, show=False, priority=True)


def write_in_full_colour(app: App[Any]) -> None:
    app.console._color_system = ColorSystem.TRUECOLOR


def crash(app: App[Any], error: Exception) -> None:
    """End the app as an error in one of its handlers would."""
    app._handle_exception(error)


def resume_only_after_suspending(driver: Any) -> None:
    """Textual starts its threads anew at every SIGCONT, even when no SIGTSTP has ended the old ones."""

    def on_continue(*_: object) -> None:
        if driver._must_signal_resume:
            driver._sigcont_application()

    signal.signal(signal.SIGCONT, on_continue)
