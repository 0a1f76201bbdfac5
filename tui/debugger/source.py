"""What the screen needs of whatever feeds it, such as a `Player`."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.playback import Result
from qtui.tui.debugger.scene import Scene

Order = Callable[[Debugger], Any]


class SceneSource(Protocol):
    """Anything that feeds the screen with scenes and takes its commands."""

    scene: Scene
    on_change: Callable[[], object]  # these two may be called from any thread
    on_crash: Callable[[BaseException], object]

    @property
    def insight(self) -> Insight: ...

    @property
    def busy(self) -> bool:
        """Whether `scene` has yet to show an order's result."""

    def start(self) -> None: ...

    def do(self, order: Order) -> None:
        """Carry out a user's command, cancelling a long job. An InputError becomes the notice."""

    def ask(self, question: Callable[[Debugger], Result]) -> Future[Result]:
        """Get an answer from the run's thread, without disturbing what is shown."""

    def peek(self, question: Callable[[Debugger], Result]) -> Future[Result]:
        """Like `ask`, but answered in the middle of a long job too. The question must move nothing."""

    def set_interest(self, interest: Interest) -> None: ...

    def cancel(self) -> None:
        """End a long job."""

    def close(self) -> None: ...
