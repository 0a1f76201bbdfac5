"""The debugger for someone's own script, which can be slow, ask questions and end."""

from dataclasses import replace

from qtui.agents.scripts.timeline.run import ScriptRun
from qtui.agents.timeline.breakpoints import Hit
from qtui.envs.errors import InputError
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.scene import TIME_LAPSE, Activity, Notice, Scene

_LISTEN_EVERY = 0.1  # seconds
_FLAT_OUT = 100_000  # steps a second, which few scripts reach
_FRAME_AT_FULL_SPEED = 0.25  # seconds; painting takes Python's lock from the recording


class ScriptDebugger(Debugger):
    """A `Debugger` that also waits for a script, and passes on its questions."""

    def __init__(self, script: ScriptRun, speed: float = TIME_LAPSE) -> None:
        super().__init__(script, speed)
        self.script, self.notice = script, Notice()
        self._interrupted = Activity.PAUSED  # by a question

    def frame_seconds(self) -> float:
        flat_out = self.activity.moving and self._pace.speed >= _FLAT_OUT
        return _FRAME_AT_FULL_SPEED if flat_out else 0.0

    def scene(self) -> Scene:
        if not self.activity.moving:
            self.script.judge()
        return replace(super().scene(), script=self.script.account())

    def during_job(self, shown: Scene) -> Scene:
        """What a slow script prints says what it is busy with."""
        assert shown.script
        account = replace(shown.script, output=self.script.transcript.lines())
        return replace(shown, script=account)

    def wait(self) -> float | None:
        wait = super().wait()
        return _LISTEN_EVERY if wait is None and self.script.awaited else wait

    def work(self) -> None:
        script = self.script
        if super().wait() is not None:
            earlier = self.notice if self.activity.moving else None
            try:
                super().work()
            except InputError:
                self._interrupted = self.activity if script.question else Activity.PAUSED
                raise
            if script.finished and self.notice is earlier:  # the script's end replaces it
                self.notice = Notice()
            return
        # Paused, while the script is still on its way to a step that was asked for.
        at_front = script.step == script.log.end > 0 and not self.inside
        script.listen(0)
        if at_front and script.log.end > script.step:
            script.go_to(script.step + 1)

    def answer(self, text: str) -> None:
        self.script.answer(text)
        if self._interrupted.moving:
            self._set_going(self._interrupted)
        self._interrupted = Activity.PAUSED

    def _stopped_by(self, hit: Hit) -> None:
        if hit.conditions:
            super()._stopped_by(hit)
        else:  # a wrong update, which the frame tells of
            self.activity, self.notice = Activity.PAUSED, Notice()
