"""Running, pausing and testing a timeline. It has no thread and no screen of its own."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from time import perf_counter
from typing import TypeVar

from qtui.agents.algorithms import predicts
from qtui.agents.debugging.trial import try_greedy
from qtui.agents.lessons.lesson import PageCaption
from qtui.agents.progress import Cancelled, Progress
from qtui.agents.run.duel import runs_in
from qtui.agents.run.run import Run
from qtui.agents.settings import LARGEST
from qtui.agents.setups import episodes_for
from qtui.agents.timeline.breakpoints import Hit
from qtui.agents.timeline.editable import EditableTimeline
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.timeline import Timeline
from qtui.envs.errors import InputError
from qtui.tui.debugger.autosave import Autosave
from qtui.tui.debugger.pace import Pace
from qtui.tui.debugger.scene import (
    FULL_SPEED,
    SPEEDS,
    TIME_LAPSE,
    USUAL_SPEED,
    Activity,
    Notice,
    PartialUpdate,
    Scene,
    TestMove,
)
from qtui.tui.debugger.time_lapse import TimeLapse

_TURN = 0.012  # seconds of learning between looks at the keys
_WORTH_COMPILING = 2000  # steps a second, which a time-lapse may never reach
_TEST_SECONDS, _TEST_STEP_SECONDS = 2.5, 0.12  # at most, in all and for each step

Result = TypeVar("Result")


class Playback:
    """A timeline's running: whether it goes on by itself, how fast, and what there is to say."""

    # Called often with a long job's progress.
    report: Callable[[str], object] = staticmethod(lambda text: None)
    autosave: Autosave | None = None
    gives_way = True  # whether another command may cancel the job under way

    def __init__(
        self, timeline: Timeline, speed: float = TIME_LAPSE, clock: Callable[[], float] = perf_counter
    ) -> None:
        self.speed, self._clock = speed, clock
        self.activity = Activity.PAUSED
        self.notice = Notice(" ".join(timeline.world.notes))
        self.inside: PartialUpdate | None = None
        self._pace = Pace(USUAL_SPEED, clock())
        self._time_lapse: TimeLapse | None = None  # the one under way
        self._test: deque[tuple[TestMove, ...]] = deque()
        self._after_test = Activity.PAUSED, Notice()
        self._attempts = 0
        self._told_trouble = ""
        self._worker = ThreadPoolExecutor(1, "job")
        self.replaced: EditableTimeline | None = None  # the timeline whose place this one took, for undo
        self.take(timeline)

    def take(self, timeline: Timeline) -> None:
        """Control another timeline from now on."""
        self.timeline = timeline
        for run in runs_in(timeline):
            run.patient = False  # keys are answered while the compiler works

    @property
    def editable(self) -> EditableTimeline | None:
        """The timeline, unless it is one that can only be watched."""
        return self.timeline if isinstance(self.timeline, EditableTimeline) else None

    @property
    def run(self) -> Run | None:
        """The built-in learner behind the timeline, if there is one."""
        return next(iter(runs_in(self.timeline)), None)

    @property
    def plans(self) -> bool:
        return bool(self.run and self.run.plans)

    @property
    def page(self) -> PageCaption | None:
        return self.editable.caption if self.editable else None

    @property
    def unsaved(self) -> bool:
        return bool(self.editable and self.editable.unsaved)

    @property
    def shown_step(self) -> int:
        """An update that is only half shown has not happened."""
        return self.inside.before.step if self.inside else self.timeline.step

    @property
    def last_episode(self) -> int:
        """The one after which running stops for a test: a page's, or a time-lapse's. 0 if there is none."""
        if self.activity is Activity.RUNNING and self._time_lapse:
            last = self._time_lapse.last_episode
        else:
            last = self.page.episodes if self.page and not self.plans else 0
        return last if self.timeline.episodes < last else 0

    def _time_lapse_from_here(self) -> TimeLapse:
        """A run is paced to its default length. Anything else, or a run past that, begins slowly here."""
        run = self.run
        last = episodes_for(run.world, self.page, run.settings.algorithm) if run and not run.plans else 0
        return TimeLapse(0, last) if self.timeline.episodes < last else TimeLapse(self.timeline.step)

    def _speed_now(self) -> float:
        if self.speed != TIME_LAPSE:
            return self.speed
        under_way = self._time_lapse if self.activity is Activity.RUNNING else None
        return (under_way or self._time_lapse_from_here()).speed(self.timeline.step, self.timeline.episodes)

    def keep(self) -> None:
        """Have the timeline kept for `--last`, as it is shown."""
        if self.autosave and self.editable:
            self.autosave.keep(self.editable, self.shown_step)

    def scene(self) -> Scene:
        if self.autosave and self.autosave.trouble != self._told_trouble and not self.notice.text:
            self._told_trouble = self.autosave.trouble
            self.say(self._told_trouble, "bad")
        return Scene(
            latest=self.timeline.frame(),
            activity=self.activity,
            speed=self._speed_now(),
            time_lapse=self.speed == TIME_LAPSE,
            last_episode=self.last_episode,
            rate=self._pace.rate,
            inside=self.inside,
            test=self._test[0] if self._test else (),
            breakpoints=self.timeline.breakpoints,
            notice=self.notice,
            page=self.page,
            unsaved=self.unsaved,
        )

    def during_job(self, shown: Scene) -> Scene:
        """What to show while a long job goes on."""
        return shown

    def say(self, text: str, ink: str = "accent") -> None:
        self.notice = Notice(text, ink)

    # What goes on between commands

    def wait(self) -> float | None:
        """Seconds until there is `work`; None if there will be none."""
        busy = self.activity.moving or self.activity is Activity.TESTING
        return max(self._pace.next_at - self._clock(), 0) if busy else None

    def work(self) -> None:
        now = self._clock()
        steps = self._pace.due(now)
        if self.activity is Activity.TESTING:
            for _ in range(min(steps, len(self._test))):
                self._test.popleft()
            if not self._test:
                self.end_test()
            return

        def take_turns() -> None:
            if self._clock() - now > _TURN:
                raise Cancelled

        with suppress(Cancelled):
            self._advance(steps, LARGEST, take_turns)
        self._pace.reached(self.timeline.step, self._clock())
        if self._time_lapse and self.activity is Activity.RUNNING:
            before = self._pace.speed
            self._pace.change_to(self._speed_now())
            if self.editable and before < _WORTH_COMPILING <= self._pace.speed:
                self.editable.warm_up()

    def _advance(self, steps: int, episodes: int, progress: Progress) -> None:
        last, was_settled = self.last_episode or LARGEST, self.timeline.settled_at
        try:
            hit = self.timeline.advance(
                steps=steps,
                episodes=min(episodes, last - self.timeline.episodes),
                until_settled=True,
                progress=progress,
            )
        except Cancelled:
            if self.timeline.episodes < last:
                raise
            hit = None
        if hit:
            self._stopped_by(hit)
        elif self.timeline.episodes >= last:
            self.activity = Activity.PAUSED
            frame = self.timeline.frame()
            if can_be_tested(frame):
                self.test(f"{_episodes_done(frame, last)} Test")
                self.notice = self._after_test[1]
            else:
                self.notice = Notice(_episodes_done(frame, last), "accent")
        elif self.timeline.finished:
            self.activity = Activity.PAUSED
        elif self.timeline.settled_at and not was_settled:
            self.activity, self.notice = Activity.PAUSED, Notice()  # the frame says why

    def _stopped_by(self, hit: Hit) -> None:
        self.activity = Activity.PAUSED
        self.say(f"Breakpoint: {'; '.join(hit.conditions)}", "updated")

    def _job(self, describe: Callable[[], str]) -> Progress:
        return lambda: self.report(self._delay() + describe())

    def _delay(self) -> str:
        """What a job is held up by, if it is the compiler."""
        title = next(filter(None, (run.compiling for run in runs_in(self.timeline))), "")
        return title and f"Compiling {title} (a few seconds). "

    def _on_worker(self, text: str, work: Callable[[], Result]) -> Result:
        """A job that cannot report as it goes. It runs in another thread, so that it can be abandoned."""
        result = self._worker.submit(work)
        try:
            while not wait([result], _TURN).done:
                self.report(text)
        finally:
            result.cancel()
        return result.result()

    def _set_going(self, activity: Activity) -> None:
        self.activity, self.inside = activity, None
        lapses = activity is Activity.RUNNING and self.speed == TIME_LAPSE
        self._time_lapse = self._time_lapse_from_here() if lapses else None
        self._pace = Pace(FULL_SPEED if activity is Activity.CONTINUING else self._speed_now(), self._clock())
        if self.editable and self._pace.speed > (
            _WORTH_COMPILING if self.speed == TIME_LAPSE else USUAL_SPEED
        ):
            self.editable.warm_up()

    def settle(self) -> None:
        """Leave an update that is half shown: it has not happened, unless a person made the move."""
        if self.inside and self.activity is not Activity.BY_HAND:
            before = self.inside.before
            self.timeline.go_to(before.step)
            if self.editable and before.furthest == before.step:
                self.editable.forget_future()  # else it would count as a future for `u`
        self.inside = None

    def pause(self) -> None:
        if self.activity is Activity.BY_HAND:
            self.inside = None
        self.activity = Activity.PAUSED

    def stand_still(self) -> None:
        self.settle()
        self.pause()

    # Commands

    def run_or_pause(self) -> None:
        if self.activity.moving:
            self.pause()
        else:
            self.set_running()

    def set_running(self) -> None:
        self._set_going(Activity.RUNNING)

    def change_speed(self, direction: int) -> None:
        """Hold the next fixed speed, up or down."""
        now = self._speed_now()
        self.set_speed(next((speed for speed in SPEEDS[::direction] if (speed - now) * direction > 0), now))

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.activity is Activity.RUNNING:
            self._set_going(Activity.RUNNING)

    def test(self, title: str = "Test") -> None:
        """Animate one episode of the greedy policy, report, and go on as before."""
        self.settle()
        frame = self.timeline.frame()
        if not (frame.world.model or frame.world.live):
            raise InputError("A test needs an environment to act in, and qtui has none of this script's.")
        if not can_be_tested(frame):
            raise InputError("A policy that is only evaluated has no greedy policy to test.")
        attempt = self._attempts
        trials = self._on_worker(
            "Testing",
            lambda: [try_greedy(side.world, side.ranks, side.settings, attempt) for side in frame.sides],
        )
        names = [f"{side.algorithm} " if frame.rival else "" for side in frame.sides]
        results = [name + trial.result for name, trial in zip(names, trials, strict=True)]
        result = " ".join([*results, *{trial.benchmark: None for trial in trials}]).rstrip()
        self._attempts += 1
        self._after_test = self.activity, Notice(f"{title}: {result}", "accent")
        longest = max(len(trial.path) for trial in trials)
        for index in range(longest + 1):  # the last move stays a moment longer
            ends = [min(index, len(trial.path) - 1) for trial in trials]
            self._test.append(
                tuple(TestMove(at, trial.path[at]) for at, trial in zip(ends, trials, strict=True))
            )
        speed = max(1 / _TEST_STEP_SECONDS, len(self._test) / _TEST_SECONDS)
        self.activity, self._pace = Activity.TESTING, Pace(speed, self._clock() + 1 / speed)

    def end_test(self) -> None:
        if self.activity is Activity.TESTING:
            self._test.clear()
            activity, self.notice = self._after_test
            self._set_going(activity)


def can_be_tested(frame: Frame) -> bool:
    """A rule that learns only V has no greedy policy."""
    return not any(predicts(side.settings) and not side.sweeps for side in frame.sides)


def _episodes_done(frame: Frame, episodes: int) -> str:
    """Side by side the runs share their steps, so the second has done another number of episodes."""
    if not frame.rival:
        return f"All {episodes:,} episodes are done."
    theirs = f"{frame.rival.algorithm} {frame.rival.cursor.episodes:,}"
    return f"{frame.algorithm} has done its {episodes:,} episodes, and {theirs} in as many steps."
