"""Viewers' History and Error tabs. They need the run's past, which only the presenter has."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from time import thread_time

from qtui.agents.progress import Cancelled
from qtui.envs.errors import InputError
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.player import Player
from qtui.tui.debugger.scene import Scene

_REST = 5  # times as long as the work took, so that all viewers together get a sixth of a core
_SHORTEST_REST = 0.02  # seconds
_NOTHING = Insight()


class ViewerAnalysis:
    """The thread that works out viewers' tabs, one interest at a time. Equal interests share a result."""

    def __init__(self, player: Player, on_result: Callable[[], object]) -> None:
        self._player, self._on_result = player, on_result
        self._interests: frozenset[Interest] = frozenset()
        self._results: dict[Interest, tuple[Scene, Insight]] = {}  # the oldest first
        self.studies: dict[Interest, Insight] = {}  # replaced, and never changed
        self._stale, self._closed = threading.Event(), threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._serve, name="viewer analysis", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        self._stale.set()

    def consider(self, interests: frozenset[Interest]) -> None:
        self._interests = interests
        if interests:
            self._stale.set()

    def _serve(self) -> None:
        from qtui.tui.debugger.analysis import Analysis

        analysis = Analysis(lambda: self._player.ask(lambda debugger: debugger.timeline.fork()).result())
        while self._stale.wait() and not self._closed.is_set():
            self._stale.clear()
            scene, wanted, began = self._player.scene, self._interests, thread_time()
            results = {each: result for each, result in self._results.items() if each in wanted}
            waiting = [
                *(wanted - results.keys()),
                *(each for each in results if results[each][0] is not scene),
            ]
            if not waiting:
                continue
            interest, found = waiting[0], _NOTHING
            try:
                with suppress(Cancelled, CancelledError, InputError):
                    *_, found = analysis.insights(scene.frame, interest, _NOTHING, self._check)
            except Exception:  # no viewer's question may end the lecture
                logging.exception("A viewer's question could not be answered")
            results.pop(interest, None)
            study = Insight(found.world, errors=found.errors, value_history=found.value_history)
            self._results = results | {interest: (scene, study)}
            self.studies = {each: result[1] for each, result in self._results.items()}
            self._on_result()
            self._stale.set()
            self._closed.wait(max(_REST * (thread_time() - began), _SHORTEST_REST))

    def _check(self, minding_interest: bool) -> None:
        if self._closed.is_set():
            raise Cancelled
