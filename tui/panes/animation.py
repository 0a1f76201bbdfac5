"""When a viewer's world is in motion, and how far each motion has come.

Only the picture moves. A scene's numbers are final from its first frame, and the next step ends any motion.
"""

import math
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Literal, NamedTuple

from qtui.agents.explain.explanation import CHOOSE_NEXT
from qtui.envs.world import Event
from qtui.tui.panes.side import Side

_MOVE, _EVENTFUL_MOVE, _BACKUP = 0.25, 0.7, 0.55  # seconds
_FRAME, _FRAME_ON_A_SLOW_LINK = 1 / 30, 1 / 8
_FEWEST_FRAMES = 2
_SHARE_OF_A_STEP = 0.9  # that its motion may take, when steps follow each other

Kind = Literal["move", "backup"]


class Motion(NamedTuple):
    """The agent's move, or a value's journey from the cell that was read to the one that is written."""

    kind: Kind
    progress: float  # between 0 and 1


class _ShownSoFar(NamedTuple):
    """How far a run has been shown. Later moments are greater."""

    step: int
    phases: float  # infinite for a whole step
    test_move: int


class _Playing(NamedTuple):
    """A motion that is under way."""

    kind: Kind
    began: float
    seconds: float


class Animator:
    """The timer of one viewer's motions. It starts them by noticing that a run has moved forwards."""

    def __init__(self, clock: Callable[[], float] = monotonic, *, enabled: bool = True) -> None:
        self.enabled, self.slow_link = enabled, False
        self._clock = clock
        self._shown: dict[
            int, tuple[_ShownSoFar, bool, float]
        ] = {}  # by run: whether it had moved, and since when
        self._playing: dict[int, _Playing] = {}

    @property
    def next_frame_in(self) -> float | None:
        """Seconds until the picture is to be drawn again; None once it has settled."""
        return self._frame if self._playing else None

    @property
    def _frame(self) -> float:
        return _FRAME_ON_A_SLOW_LINK if self.slow_link else _FRAME

    def motions(self, sides: Sequence[Side]) -> list[Motion | None]:
        """Each run's motion at this instant."""
        now = self._clock()
        self._playing = {index: each for index, each in self._playing.items() if index < len(sides)}
        for index, side in enumerate(sides):
            self._notice(index, side, now)
        return [self._motion(index, now) for index in range(len(sides))]

    def _notice(self, index: int, side: Side, now: float) -> None:
        phases = math.inf if side.phases is None else len(side.phases)
        moment = _ShownSoFar(side.latest.step, phases, side.test.number if side.test else -1)
        before, had_moved, since = self._shown.get(index, (None, False, -math.inf))
        if moment == before:
            return
        self._shown[index] = moment, side.move is not None, now if before else since
        self._playing.pop(index, None)
        if not (self.enabled and before and moment > before and side.frame.world.layout):
            return
        same_move = had_moved and (moment.step, moment.test_move) == (before.step, before.test_move)
        kind: Kind = "move" if side.move and not same_move else "backup"
        if kind == "backup" and not _backs_up(side):
            return
        seconds = _BACKUP if kind == "backup" else _EVENTFUL_MOVE if has_finale(side) else _MOVE
        seconds = min(seconds, _SHARE_OF_A_STEP * (now - since))
        if seconds >= _FEWEST_FRAMES * self._frame:
            self._playing[index] = _Playing(kind, now, seconds)

    def _motion(self, index: int, now: float) -> Motion | None:
        if playing := self._playing.get(index):
            # A frame ahead, so that the first one already answers the key.
            progress = (now - playing.began + self._frame) / (playing.seconds + self._frame)
            if progress < 1:
                return Motion(playing.kind, progress)
            del self._playing[index]
        return None


def has_finale(side: Side) -> bool:
    """Whether the move ends in a fall or at a goal."""
    return side.move is not None and side.move.event in (Event.GOAL, Event.HOLE, Event.CLIFF)


def _backs_up(side: Side) -> bool:
    """Whether a target has just been made: on a step into an update, or in a step that has no move."""
    whole = side.latest.effects.whole
    if not whole.move:
        return bool(side.read and side.written)
    if not (side.phases and side.written) or side.phases[-1] == CHOOSE_NEXT:
        return False
    return side.latest.effects.after(side.phases) == whole
