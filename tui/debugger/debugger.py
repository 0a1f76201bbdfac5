"""What the keys that step and move through time do."""

from itertools import compress

from qtui.agents.debugging.values import source_of
from qtui.agents.explain.explanation import TARGET, UPDATE
from qtui.agents.run.duel import runs_in
from qtui.agents.settings import LARGEST
from qtui.agents.timeline.frame import Frame
from qtui.envs.errors import InputError
from qtui.tui.debugger.playback import Playback
from qtui.tui.debugger.scene import (
    Activity,
    PartialUpdate,
)


class Debugger(Playback):
    """A timeline under the user's control, which can also be stepped, rewound and searched."""

    def step_into(self) -> None:
        self.pause()
        if not self.inside and self.timeline.finished:
            return
        before, shown = self.inside or (self.timeline.frame(), ())
        self.timeline.go_to(before.step + 1, self._job(lambda: "Taking a step"))
        if self.timeline.step > before.step:
            self._show_phases(before, len(shown) + 1)

    def step_out(self) -> None:
        self.pause()
        if self.inside and len(self.inside.phases) == 1:
            self.settle()
        elif self.inside:
            self._show_phases(self.inside.before, len(self.inside.phases) - 1)
        else:
            self.previous()
            before = self.timeline.frame()
            self.timeline.go_to(before.step + 1)
            self._show_phases(before, len(_phases(self.timeline.frame())) - 1)
            if not self.inside:
                self.previous()

    def _show_phases(self, before: Frame, count: int) -> None:
        phases = _phases(self.timeline.frame())
        alike = self.timeline.world.shape == before.world.shape  # a script may move to another world
        self.inside = PartialUpdate(before, phases[:count]) if alike and count < len(phases) else None

    def next(self) -> None:
        self.stand_still()
        self._advance(1, LARGEST, self._job(lambda: "Taking a step"))

    def previous(self) -> None:
        self.pause()
        self._go_back(self.timeline.step - 1)

    def finish_episode(self) -> None:
        self.stand_still()
        self._advance(
            LARGEST, 1, self._job(lambda: f"{self.timeline.cursor.episode_step:,} steps into the episode")
        )

    def finish_stage(self) -> None:
        """Go to the end of policy iteration's present evaluation, or improvement."""
        self.stand_still()
        stages = [side.sweeps and side.sweeps.next_stage for side in self.timeline.frame().sides]
        if not (run := next(compress(runs_in(self.timeline), stages), None)):
            raise InputError("i is for policy iteration, until it has converged.")
        job = self._job(lambda: "Sweeping")
        self._advance(run.end_of_stage(job) - run.step, LARGEST, job)

    def previous_episode(self) -> None:
        self.stand_still()
        cursor = self.timeline.cursor
        if cursor.episode_step:
            self._go_back(cursor.step - cursor.episode_step)
        elif sweeps := self.timeline.frame().sweeps:
            self._go_back(cursor.step - sweeps.length)
        elif update := self.timeline.frame().update:
            self._go_back(cursor.step - update.experience.episode_step)
        else:
            self._go_back(-1)

    def _go_back(self, step: int) -> None:
        if self.timeline.step <= self.timeline.earliest:
            raise InputError(
                "This is the start." if self.timeline.step == 0 else "History holds nothing earlier."
            )
        self.gives_way = False  # a held key would leave it at the checkpoint that it replays from
        try:
            self.go_to(max(step, self.timeline.earliest))
        finally:
            self.gives_way = True

    def continue_to_breakpoint(self) -> None:
        self._set_going(Activity.CONTINUING)
        settles = (
            all(run.plans for run in runs_in(self.timeline)) and self.plans and not self.timeline.settled_at
        )
        if not (settles or any(point.enabled for point in self.timeline.breakpoints)):
            self.say("There is no breakpoint to stop at: b sets one, and space pauses.")

    def search_back(self) -> None:
        self.stand_still()
        if not any(point.enabled for point in self.timeline.breakpoints):
            raise InputError("There is no breakpoint to go back to: b sets one.")
        origin = self.timeline.step
        hit = self.timeline.search_back(
            self._job(lambda: f"Searching back: {1 - self.timeline.step / origin:.0%}")
        )
        if hit:
            self._stopped_by(hit)
        else:
            self.say("No earlier step hits a breakpoint.")

    def go_to(self, step: int) -> None:
        self.inside, self.activity = None, Activity.PAUSED
        if step < self.timeline.earliest:
            raise InputError(f"History goes back to step {self.timeline.earliest:,}.")
        self.timeline.go_to(step, self._job(lambda: f"Going to {step:,}: {self.timeline.step / step:.0%}"))

    def go_by(self, steps: int) -> None:
        self.settle()
        self.go_to(max(self.timeline.step + steps, 0))

    def go_to_episode(self, episode: int) -> None:
        self.inside, self.activity = None, Activity.PAUSED
        job = self._job(lambda: f"Going to episode {episode:,}: {self.timeline.episodes / episode:.0%}")
        self.timeline.go_to_episode(episode, job)
        if self.timeline.frame().episode > episode:
            self.say(f"History no longer holds episode {episode:,}.")

    def go_to_sweep(self, sweep: int) -> None:
        """Stand at its end, where the table holds the book's V for that k."""
        self.inside, self.activity = None, Activity.PAUSED
        self.timeline.go_to_end_of(
            sweep, self._job(lambda: f"Going to sweep {sweep:,}: {self.timeline.episodes:,}")
        )

    def follow_to_source(self) -> None:
        self.pause()
        (state, _), step = source_of(self.timeline.fork())
        self.go_to(step)
        self.say(f"This update wrote that value, in state {state}. y goes further back.")


def _phases(frame: Frame) -> tuple[str, ...]:
    """Side by side, those of either run."""
    ours, theirs = (
        side.explanation.phases if side and side.explanation else [] for side in (frame, frame.rival)
    )
    at = next((ours.index(phase) for phase in (TARGET, UPDATE) if phase in ours), len(ours))
    return (*ours[:at], *(phase for phase in theirs if phase not in ours), *ours[at:])
