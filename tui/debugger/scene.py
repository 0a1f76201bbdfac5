"""What the panes are given to draw. None of it ever changes."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from qtui.agents.lessons.lesson import PageCaption
from qtui.agents.timeline.breakpoints import Breakpoint
from qtui.agents.timeline.effects import Transition
from qtui.agents.timeline.frame import Frame

if TYPE_CHECKING:
    from qtui.agents.scripts.timeline.account import Account

FULL_SPEED = math.inf
SPEEDS = (1, 2, 5, 10, 30, 100, 300, 1000, 10_000, 100_000, FULL_SPEED)
TIME_LAPSE = 0.0  # in place of a fixed speed
USUAL_SPEED = 10
_FASTEST_TO_FOLLOW = 100


class Activity(StrEnum):
    """What the debugger is doing, in the words of the control pane's title."""

    PAUSED = "paused"
    RUNNING = "running"
    CONTINUING = "running to a breakpoint"
    SEARCHING = "searching"
    TESTING = "testing"
    BY_HAND = "playing by hand"

    @property
    def moving(self) -> bool:
        return self in (Activity.RUNNING, Activity.CONTINUING)


class Notice(NamedTuple):
    """A message for the bottom line."""

    text: str = ""
    ink: str = "accent"


class PartialUpdate(NamedTuple):
    """An update of which only the first phases have been shown."""

    before: Frame
    phases: tuple[str, ...]  # those shown so far


class TestMove(NamedTuple):
    """A move of a test's episode."""

    number: int
    move: Transition


@dataclass(frozen=True)
class Scene:
    """A frame together with the debugger's state."""

    latest: Frame
    activity: Activity = Activity.PAUSED
    speed: float = USUAL_SPEED  # in a time-lapse, the one of the moment
    time_lapse: bool = False
    last_episode: int = 0  # the one that running will stop after, if any
    rate: float = 0.0  # measured, in steps a second
    inside: PartialUpdate | None = None
    test: tuple[TestMove, ...] = ()  # for each run, while a test is on show
    breakpoints: tuple[Breakpoint, ...] = ()
    notice: Notice = Notice()  # noqa: RUF009
    page: PageCaption | None = None
    unsaved: bool = False
    script: "Account | None" = None  # if the steps are those of someone's own

    @property
    def frame(self) -> Frame:
        """The one whose table is on show: nothing changes before the update's own phase."""
        return self.inside.before if self.inside else self.latest

    @property
    def moving(self) -> bool:
        return self.activity.moving

    @property
    def blurred(self) -> bool:
        """Whether steps pass too quickly for the eye to follow one."""
        return self.activity is Activity.CONTINUING or (self.moving and self.speed > _FASTEST_TO_FOLLOW)
