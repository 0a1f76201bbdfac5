"""Who is here, and what the host is told about them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from qtui.tui.serving.guests.visit import Visit
from qtui.tui.serving.limits import Limits, VisitEnd
from qtui.tui.serving.log import log_path
from qtui.tui.serving.worker import Worker

_REASONS = {
    VisitEnd.MEMORY: "used too much memory",
    VisitEnd.IDLE: "was idle for too long",
    VisitEnd.FLOOD: "sent too much input",
    VisitEnd.FULL: "was refused: the room is full, and --max-guests makes it larger",
    VisitEnd.NO_ROOM: "was refused: this computer is out of terminals or processes",
    VisitEnd.NO_TERMINAL: "was refused: it asked for no terminal",
    VisitEnd.COMMAND: "was refused: it asked to run a command",
}


@dataclass
class Room:
    """The visits under way. Each arrival and departure is reported to the host."""

    worker: Worker
    limits: Limits
    report: Callable[[str], object]
    visits: set[Visit] = field(default_factory=set)

    def enter(self, visit: Visit, who: str) -> None:
        self.visits.add(visit)
        self.report(f"{who} joined ({len(self.visits)} here)")

    def leave(self, visit: Visit | None, who: str, ending: VisitEnd) -> None:
        self.visits -= {visit}
        what = f"crashed: see {log_path()}" if ending is VisitEnd.CRASH else _REASONS.get(ending, "left")
        self.report(f"{who} {what} ({len(self.visits)} here)")
