"""A viewer's own copy of the run: a guest's process, whose terminal is passed through."""

from collections.abc import Callable, Mapping

from qtui.tui.serving.guests.visit import Visit
from qtui.tui.serving.limits import Limits, VisitEnd
from qtui.tui.serving.viewers.port import Port, answers_in
from qtui.tui.serving.worker import Worker
from qtui.tui.terminal.link import QUESTION


class OwnCopy:
    """A guest's visit inside a viewer's. It can be hidden, and goes on meanwhile."""

    def __init__(
        self,
        template: Worker,
        limits: Limits,
        port: Port,
        variables: Mapping[str, str],
        on_end: Callable[[VisitEnd], object],
    ) -> None:
        self._port, self.shown = port, True
        self._unanswered = 0
        self.visit = Visit(template, limits, port.size, variables, self._pass_output, on_end)

    def type(self, data: bytes) -> None:
        self._unanswered = max(self._unanswered - answers_in(data), 0)
        self.visit.type(data)

    def hide(self) -> None:
        self.shown = False
        self.visit.resume()

    def show(self) -> None:
        """Answer the app's questions as a terminal would have, and report a resize, so that it draws anew."""
        self.shown, (columns, rows) = True, self._port.size
        self.type(b"\x1b[1;1R" * self._unanswered + f"\x1b[48;{rows};{columns};0;0t".encode())

    def _pass_output(self, data: bytes) -> None:
        self._unanswered += data.count(QUESTION)
        if self.shown:
            self._port.send(data)
            if self._port.busy:
                self.visit.pause()
