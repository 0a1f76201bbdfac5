"""One run at the moment on show: where its agent is, and which values are lit."""

import math
from dataclasses import dataclass
from functools import cached_property

from qtui.agents.debugging.trial import Transition
from qtui.agents.explain.explanation import ACT, CHOOSE, CHOOSE_NEXT, TARGET
from qtui.agents.explain.lines import Line
from qtui.agents.loop.records import NONE
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.timeline import Cell


@dataclass(frozen=True)
class Side:
    frame: Frame  # whose table is on show
    told: Frame  # whose update is: part way through one, that is the next frame
    phases: tuple[str, ...] | None = None  # those shown so far; None for the whole update
    test: Transition | None = None
    quiet: bool = False  # nothing is lit
    trail: tuple[int, ...] = ()
    unmarked: bool = False  # the values on show are not those that the update touched

    def reached(self, phase: str) -> bool:
        return self.told.update is not None and (self.phases is None or phase in self.phases)

    @property
    def lines(self) -> list[Line]:
        return (
            [line for line in self.told.explanation.lines if self.reached(line.label)]
            if self.told.explanation
            else []
        )

    @cached_property
    def agent(self) -> int:
        if self.test:
            return self.test.next_state
        if self.phases is None or ACT in self.phases or not self.told.update:
            return self.told.agent
        return self.told.update.experience.state

    @cached_property
    def stride(self) -> Transition | None:
        """The move just made."""
        if self.test or self.quiet or not (self.told.update and self.told.explanation and self.reached(ACT)):
            return self.test
        step, explanation = self.told.update.experience, self.told.explanation
        ending = step.terminated, step.truncated
        return Transition(
            step.state,
            step.choice.action,
            explanation.moved,
            step.next_state,
            step.reward,
            explanation.event,
            *ending,
        )

    @cached_property
    def updated(self) -> Cell | None:
        if self.quiet or self.unmarked or not self.told.update or not self.reached(CHOOSE):
            return None
        step, backup = self.told.update
        if self.reached(TARGET):
            return None if backup.state == NONE else (backup.state, backup.action)
        return step.state, step.choice.action

    @cached_property
    def sources(self) -> frozenset[Cell]:
        """The values bootstrapped from."""
        chosen = self.reached(TARGET) or self.reached(CHOOSE_NEXT)
        if self.quiet or self.unmarked or not self.told.update or not chosen:
            return frozenset()
        step, backup = self.told.update
        if step.terminated or backup.state == NONE or (self.told.script and math.isnan(backup.target)):
            return frozenset()
        everything = range(len(self.frame.world.actions_in(step.next_state)))
        actions = everything if backup.bootstrap_action == NONE else [backup.bootstrap_action]
        return frozenset((step.next_state, action) for action in actions)

    @cached_property
    def held(self) -> dict[Cell, float]:
        """The cells that the rule has in hand, with their weights."""
        marks = (
            self.frame.explanation.marks
            if self.frame.explanation and not (self.quiet or self.unmarked)
            else ()
        )
        return {(state, action): weight for state, action, weight in marks}

    @cached_property
    def focus(self) -> int:
        """The state whose row matters most."""
        return self.updated[0] if self.updated else self.agent
