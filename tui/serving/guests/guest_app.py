"""The app in a guest's process, on a run of their own or on a copy of the presenter's."""

from collections.abc import Callable
from typing import Any

from qtui.tui.app.app import QtuiApp
from qtui.tui.commands.catalog import GROUPS
from qtui.tui.screens.command import Group
from qtui.tui.screens.editor.unsaved_maps import leave_drawing
from qtui.tui.screens.main import MainScreen
from qtui.tui.serving.limits import SMOOTH_FRAME, VisitEnd
from qtui.tui.serving.presenting.copies import COPY_KEY

_GROUP = Group("The show")


@_GROUP.command(COPY_KEY, "drop this copy, and rejoin", hint="rejoin", rank=-1)
def rejoin(screen: MainScreen) -> None:
    question = "The map you drew will be lost. Rejoin?"
    leave_drawing(screen, "Rejoin", question, lambda: screen.app.exit(return_code=VisitEnd.REJOINED))


class GuestApp(QtuiApp):
    """An app that animates less as the cores fill."""

    def __init__(self, *arguments: Any, frame_seconds: Callable[[], float], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._frame_seconds = frame_seconds

    @property
    def frames_are_dear(self) -> bool:
        return super().frames_are_dear or self._frame_seconds() > SMOOTH_FRAME


class CopyApp(GuestApp):
    """A guest's app with one more key, which goes back to the show."""

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self._source, self._powers, (_GROUP, *GROUPS))
        self.main.audience = "your copy"
        return self.main
