"""The app on a viewer's own copy of the presenter's run."""

from qtui.tui.app.app import QtuiApp
from qtui.tui.commands.catalog import GROUPS
from qtui.tui.screens.command import Group
from qtui.tui.screens.editor.unsaved_maps import leave_drawing
from qtui.tui.screens.main import MainScreen
from qtui.tui.serving.limits import VisitEnd
from qtui.tui.serving.presenting.copies import COPY_KEY

_GROUP = Group("The show")


@_GROUP.command(COPY_KEY, "drop this copy, and rejoin", hint="rejoin", rank=-1)
def rejoin(screen: MainScreen) -> None:
    question = "The map you drew will be lost. Rejoin?"
    leave_drawing(screen, "Rejoin", question, lambda: screen.app.exit(return_code=VisitEnd.REJOINED))


class CopyApp(QtuiApp):
    """A guest's app with one more key, which goes back to the show."""

    def get_default_screen(self) -> MainScreen:
        self.main = MainScreen(self._source, self._powers, (_GROUP, *GROUPS))
        self.main.audience = "your copy"
        return self.main
