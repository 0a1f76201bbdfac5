"""The app on someone's own script."""

from typing import Any

from qtui.tui.app.app import QtuiApp
from qtui.tui.commands.catalog import GROUPS
from qtui.tui.debugger.script_debugger import ScriptDebugger
from qtui.tui.debugger.source import SceneSource
from qtui.tui.screens.command import Power
from qtui.tui.screens.dialogs.prompt import Prompt
from qtui.tui.screens.main import MainScreen

POWERS = Power.STEER | Power.FILES


class ScriptScreen(MainScreen):
    """The main screen for a script. It opens the tab with a mistake or a crash, and asks for input."""

    def __init__(self, source: SceneSource, debugger: ScriptDebugger) -> None:
        super().__init__(source, POWERS, GROUPS)
        self._debugger = debugger
        self._turned_to, self._asked = "", 0

    async def on_main_screen_scene_changed(self) -> None:  # type: ignore[override]
        """Textual calls the base class's handler next, which draws."""
        scene = self.source.scene
        script = scene.script
        assert script
        crashed = script.at_end and script.ending and script.ending.traceback
        tab = "" if scene.moving else "Update" if script.finding else "Output" if crashed else ""
        if tab and tab != self._turned_to:
            self.view_state.tab, self.view_state.row = tab, 0
        self._turned_to = tab
        if script.question and script.question.asked != self._asked and self.app.screen is self:
            self._asked = script.question.asked
            prompt = Prompt(f"{script.name} asks", script.question.prompt or "It called input().", str)
            await self.ask(prompt, lambda text: self.source.do(lambda _: self._debugger.answer(text)))


class ScriptApp(QtuiApp):
    """The app for `qtui debug`."""

    def __init__(self, debugger: ScriptDebugger, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._debugger = debugger

    def get_default_screen(self) -> MainScreen:
        self.main = ScriptScreen(self._source, self._debugger)
        return self.main
