"""The thread that owns a run, so that the interface's thread never waits for it."""

import queue
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from time import perf_counter, sleep, thread_time
from typing import Any

from qtui.agents.progress import Cancelled
from qtui.envs.errors import InputError
from qtui.tui.debugger.analyst import Analyst
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.playback import Result
from qtui.tui.debugger.scene import USUAL_SPEED, Activity, Notice
from qtui.tui.debugger.source import Order

_FRAME = 1 / 40  # so that every second turn at full speed ends in one
_FRAMES_A_STUDY = 30  # when frames are held apart, so are insights
_LONGEST_BATCH = 0.095  # seconds of steps that wait for such a frame; `Pace` makes up only a little more
_SHORT_JOB = 0.5  # seconds of a job, such as a step back, that are free of the duty cycle
_NOTICEABLE = 0.1  # seconds that a job takes before it shows progress, and can be cancelled
_LONGEST_GOODBYE = 10.0  # seconds; a user's environment may never come back from a step


def _work(debugger: Debugger) -> None:
    debugger.work()


class Player:
    """A `SceneSource` that runs a `Debugger` on a thread of its own."""

    on_change: Callable[[], object] = staticmethod(lambda: None)
    on_crash: Callable[[BaseException], object] = staticmethod(lambda error: None)
    on_broadcast: Callable[[], object] = staticmethod(lambda: None)  # like `on_change`, for an audience

    def __init__(
        self, debugger: Debugger, *, duty: float = 1.0, frame_seconds: Callable[[], float] = lambda: 0.0
    ) -> None:
        """`duty` is the share of a core that learning may take.

        `frame_seconds` holds apart the scenes of a run under way. An order's result is always shown at once.
        """
        self._debugger, self._duty, self.frame_seconds = debugger, duty, frame_seconds
        debugger.report = self._report
        self.scene = debugger.scene()
        self._orders: queue.SimpleQueue[tuple[Order, Future[Any] | None] | None] = queue.SimpleQueue()
        self._peeks: deque[tuple[Order, Future[Any]]] = deque()  # they are among the orders too
        self._cancelled = threading.Event()
        self._cancelled_up_to = 0  # how many orders had been given by then
        self._closing = False
        self._given = self._obeyed = 0
        self._shown_at = self._studied_at = self._job_began = self._rested_at = 0.0
        self._thread = threading.Thread(target=self._serve, name="player", daemon=True)
        self._analyst = Analyst(
            lambda: self.ask(lambda debugger: debugger.timeline.fork()),
            self._understood,
            lambda error: self.on_crash(error),
        )

    @property
    def insight(self) -> Insight:
        return self._analyst.insight

    @property
    def busy(self) -> bool:
        return self._given > self._obeyed

    def start(self) -> None:
        self._thread.start()
        self._analyst.start()
        self._analyst.consider(self.scene)

    def do(self, order: Order) -> None:
        if self.scene.activity is Activity.SEARCHING and self._debugger.gives_way:
            self.cancel()
        self._given += 1
        self._orders.put((order, None))

    def ask(self, question: Callable[[Debugger], Result]) -> Future[Result]:
        answer: Future[Result] = Future()
        self._orders.put((question, answer))
        if self._closing:
            answer.cancel()
        return answer

    def peek(self, question: Callable[[Debugger], Result]) -> Future[Result]:
        answer = self.ask(question)
        self._peeks.append((question, answer))
        return answer

    def set_interest(self, interest: Interest) -> None:
        self._analyst.set_interest(interest)

    def cancel(self) -> None:
        self._cancelled_up_to = self._given
        self._cancelled.set()

    def close(self) -> None:
        """After this, the run is the caller's again, unless it is `stuck`."""
        if not self._closing:
            self._closing = True
            self._analyst.close()
            self._orders.put(None)
            if self._thread.is_alive():
                self._thread.join(_LONGEST_GOODBYE)

    @property
    def stuck(self) -> bool:
        return self._closing and self._thread.is_alive()

    def wait_for_analyst(self) -> None:
        """Wait for the analyst after `close`.

        Python fails if it exits while a thread holds SciPy's factors.
        """
        self._analyst.join()

    def _serve(self) -> None:
        try:
            while self._take_turn():
                self._rest()
        except BaseException as error:
            self.on_crash(error)

    def _take_turn(self) -> bool:
        try:
            item = self._orders.get(timeout=self._time_to_work())
        except queue.Empty:
            self._carry_out(_work)
            if self._frame_is_due():
                self._publish()
            return True
        if item is None:
            return False
        order, answer = item
        if answer is None:
            self._debugger.notice = Notice()
            self._debugger.end_test()
            self._carry_out(order)
            self._publish()
            self._obeyed += 1
        else:
            self._answer(order, answer)
            while self._peeks and self._peeks[0][1].done():
                self._peeks.popleft()
        return True

    def _answer(self, question: Order, answer: Future[Any]) -> None:
        if not answer.done() and answer.set_running_or_notify_cancel():
            try:
                answer.set_result(question(self._debugger))
            except InputError as error:
                answer.set_exception(error)
            except BaseException as error:  # a crash, which whoever asked must not wait out
                answer.set_exception(error)
                raise

    def _time_to_work(self) -> float | None:
        """Steps that no frame would show are put off, and taken together: waking costs more than they do."""
        if not (wait := self._debugger.wait()):
            return wait
        return max(wait, self._shown_at + min(self.frame_seconds(), _LONGEST_BATCH) - perf_counter())

    def _frame_is_due(self) -> bool:
        wait = self._debugger.wait()
        if wait is None or self._debugger.activity is not self.scene.activity:
            return True
        gap = max(self.frame_seconds(), 0 if wait else _FRAME)
        return perf_counter() + wait / 2 - self._shown_at >= gap

    def _carry_out(self, order: Order) -> None:
        self._cancelled.clear()
        self._job_began = perf_counter()
        try:
            order(self._debugger)
        except Cancelled:
            self._debugger.say("Cancelled.")
        except InputError as error:
            if order is _work:
                self._debugger.pause()
            self._debugger.say(str(error), "bad")

    def _publish(self) -> None:
        self.scene, self._shown_at = self._debugger.scene(), perf_counter()
        if (
            not self.scene.moving
            or self._shown_at - self._studied_at >= _FRAMES_A_STUDY * self.frame_seconds()
        ):
            self._studied_at = self._shown_at
            self._analyst.consider(self.scene)
        self._changed()

    def _understood(self) -> None:
        if not (self.scene.moving and self.scene.speed >= USUAL_SPEED):  # else the next scene brings it
            self._changed()

    def _changed(self) -> None:
        self.on_change()
        self.on_broadcast()

    def _report(self, text: str) -> None:
        if self._closing:
            raise Cancelled
        if perf_counter() - self._job_began >= _NOTICEABLE:
            while self._peeks:
                self._answer(*self._peeks.popleft())
            if self._cancelled.is_set() or self._obeyed < self._cancelled_up_to:
                raise Cancelled
        if perf_counter() - max(self._job_began, self._shown_at) >= _NOTICEABLE:
            scene = self._debugger.during_job(self.scene)
            self.scene = replace(scene, activity=Activity.SEARCHING, notice=Notice(f"{text}. Esc cancels."))
            self._shown_at = perf_counter()
            self._changed()
        if perf_counter() - self._job_began < _SHORT_JOB:
            self._rested_at = thread_time()
        self._rest()

    def _rest(self) -> None:
        if self._duty < 1:
            wake_at = perf_counter() + (thread_time() - self._rested_at) * (1 / self._duty - 1)
            while (left := wake_at - perf_counter()) > 0 and self._orders.empty():
                sleep(min(left, _FRAME / 2))
            self._rested_at = thread_time()
