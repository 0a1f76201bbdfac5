"""What the host's command line says that guests get."""

from collections.abc import Callable
from dataclasses import dataclass, field

from qtui.agents.run.history import BUDGET
from qtui.agents.run.run import Run
from qtui.agents.setups import as_its_page_opens
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.serving.limits import Limits


@dataclass(frozen=True)
class Offer:
    """The run, appearance and limits that each guest starts with."""

    new_run: Callable[..., Run]  # takes `budget`; it is pickled for the template
    speed: float
    running: bool = False
    ascii_only: bool = False
    dark: bool = True
    limits: Limits = field(default_factory=Limits)

    def debugger(self, budget: int = BUDGET) -> Debugger:
        """A new run. It may read files, since the host named them."""
        return Debugger(as_its_page_opens(self.new_run(budget=budget)), self.speed)
