"""The Textual app that shows a run."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType

from qtui.tui.app.themes import theme_for
from qtui.tui.commands.catalog import GROUPS
from qtui.tui.debugger.source import SceneSource
from qtui.tui.screens.command import Power
from qtui.tui.screens.main import MainScreen
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.terminal_app import TerminalApp


class QtuiApp(TerminalApp):
    """The app: its themes, and a main screen that shows the scenes of `source`."""

    TITLE = "qtui"
    # Textual's own palette entries write files. The main screen opens a palette with qtui's alone.
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "quit", priority=True)]
    after_first_paint: Callable[[], object] = staticmethod(lambda: None)

    def __init__(
        self,
        source: SceneSource,
        abilities: Abilities | None = None,
        powers: Power = Power.ALL,
        *,
        dark: bool = True,
    ) -> None:
        super().__init__(abilities or Abilities())
        self.animation_level = "none"
        for shade in (True, False):
            self.register_theme(theme_for(shade, self.abilities.depth))
        self.theme = "dark" if dark else "light"
        self._source, self._powers = source, powers

    async def on_ready(self) -> None:
        self.after_first_paint()

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self._source, self._powers, GROUPS)
        return self.main
