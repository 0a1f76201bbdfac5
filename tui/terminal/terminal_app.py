"""A Textual app that behaves on real terminals."""

import os
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from textual import events
from textual.app import App
from textual.driver import Driver
from textual.filter import LineFilter

from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.internals import crash
from qtui.tui.terminal.pacer import Pacer
from qtui.tui.terminal.screen_diff import ScreenDiff


class TerminalApp(App[None]):
    """An app that uses qtui's driver. `run` returns as usual after SIGTERM, SIGHUP or a lost terminal."""

    most_frames_per_second: float = 30
    urgent_rows: Collection[int] = (0,)  # sent first when a frame is too much for the link

    # The driver sets these. Textual's own, on Windows and in tests without a terminal, does not.
    screen_diff: ScreenDiff | None = None
    pacer: Pacer | None = None

    def __init__(self, abilities: Abilities) -> None:
        for name in ("COLUMNS", "LINES"):  # Textual would believe these over the terminal
            os.environ.pop(name, None)
        super().__init__()
        self.abilities = abilities

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from qtui.tui.terminal.driver import TerminalDriver

        return TerminalDriver

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Textual's filters recolour for the terminal. `ScreenDiff` does that, and keeps numbered colours."""
        return () if self.screen_diff else super().get_line_filters()

    @property
    def frames_are_dear(self) -> bool:
        """Whether animations should make do with few."""
        return bool(self.pacer and self.pacer.link.slow)

    def when_link_is_free(self, paint: Callable[[], None]) -> None:
        """Requests for the same `paint` that pile up meanwhile count as one."""
        if self.pacer:
            self.pacer.request(_CrashOnError(self, paint))
        else:
            paint()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste):
            if self.pacer and not isinstance(event, events.MouseMove):
                self.pacer.hurry()
        elif isinstance(event, events.Resize) and self.screen_diff:
            self.screen_diff.reset(*event.size)
            self.refresh()
        await super().on_event(event)


@dataclass(frozen=True)
class _CrashOnError:
    """A paint whose error ends the app. The event loop would only log it, and leave the screen frozen."""

    app: TerminalApp
    paint: Callable[[], None]

    def __call__(self) -> None:
        try:
            self.paint()
        except Exception as error:
            crash(self.app, error)
