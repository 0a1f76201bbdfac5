"""The thread that works out insights, a little behind the frames and never in their way."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from time import perf_counter

from qtui.agents.progress import Cancelled
from qtui.agents.timeline.timeline import Timeline
from qtui.envs.errors import InputError
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.scene import Scene

_AFTER_THE_PAINT = 0.03  # seconds
_WHILE_RUNNING = 0.3
_LONGEST_QUIET = 0.7
LONGEST_WAIT_AT_EXIT = 2.0
_REST, _QUIET = 8, 3  # times as long as the work took: between studies, and since the last key


class Analyst:
    """A thread that keeps `insight` up to date with the latest scene, and gives way to keys."""

    def __init__(
        self,
        fork: Callable[[], Future[Timeline]],
        on_change: Callable[[], object],
        on_crash: Callable[[BaseException], object],
    ) -> None:
        self.insight = Insight()
        self._fork, self._on_change, self._on_crash = fork, on_change, on_crash
        self._scene: Scene | None = None
        self._interest = Interest()
        self._stale, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._serve, name="analyst", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def consider(self, scene: Scene) -> None:
        self._scene = scene
        self._stale.set()

    def set_interest(self, interest: Interest) -> None:
        if interest != self._interest:
            self._interest = interest
            self._stale.set()

    def close(self) -> None:
        self._closed.set()
        self._stale.set()

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join(LONGEST_WAIT_AT_EXIT)

    def _serve(self) -> None:
        try:
            self._closed.wait(_AFTER_THE_PAINT)
            from qtui.tui.debugger.analysis import Analysis

            analysis = Analysis(lambda: self._fork().result())
            took = 0.0
            while self._stale.wait() and self._rest(took):
                began = perf_counter()
                self._study(analysis.insights)
                # Solving happens once, and says nothing of how long the next study will take.
                took = perf_counter() - max(began, analysis.solved_at)
        except BaseException as error:
            self._on_crash(error)

    def _rest(self, took: float) -> bool:
        """Slow work competes with keys for Python's lock, so it waits until they stop. False if closed."""
        began = changed = perf_counter()
        while not self._closed.is_set():
            now = perf_counter()
            if self._stale.is_set():
                self._stale.clear()
                changed = now
            running = self._scene and self._scene.moving
            if now - began >= max(_WHILE_RUNNING, _REST * took) or (
                not running and now - changed >= min(max(_AFTER_THE_PAINT, _QUIET * took), _LONGEST_QUIET)
            ):
                return True
            self._closed.wait(_AFTER_THE_PAINT)
        return False

    def _study(self, insights: Callable[..., Iterator[Insight]]) -> None:
        scene, interest = self._scene, self._interest
        assert scene

        def check(minding_interest: bool) -> None:
            now = self._scene.frame if self._scene else scene.frame
            moved_on = now.world is not scene.frame.world or now.settings != scene.frame.settings
            if self._closed.is_set() or moved_on or (minding_interest and interest != self._interest):
                self._stale.set()
                raise Cancelled

        with suppress(Cancelled, CancelledError, InputError):  # the last: a past that cannot be replayed
            for insight in insights(scene.frame, interest, self.insight, check):
                self.insight = insight
                self._on_change()
