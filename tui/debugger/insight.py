"""What takes longer to work out than a frame: the right answer, and the table's past."""

from dataclasses import dataclass
from typing import NamedTuple

from qtui.agents.loop.records import Records
from qtui.agents.timeline.timeline import Cell
from qtui.envs.world import Bools, Floats, World


class Interest(NamedTuple):
    """What the open tab needs beyond the usual insight: a cell's history, or the error over time."""

    cell: Cell | None = None
    errors: bool = False


class TargetValues(NamedTuple):
    """The values that the algorithm is heading for."""

    q: Floats
    optimal: Bools
    reachable: Bools
    epsilon: float  # above 0, these are the best ε-greedy policy's and not Q*
    v: Floats
    fixed_policy: bool  # these are the values of the `policy` setting

    @property
    def name(self) -> str:
        return "Qπ" if self.fixed_policy else "Qε" if self.epsilon else "Q*"

    @property
    def v_name(self) -> str:
        return self.name.replace("Q", "V")


class TimeSeries(NamedTuple):
    """A quantity sampled at some of a run's steps."""

    steps: Floats
    values: Floats


class ValueHistory(NamedTuple):
    """One cell's value over time, and the updates that wrote it."""

    cell: Cell
    past: TimeSeries
    writes: Records  # the latest first
    all_writes: bool


@dataclass(frozen=True)
class Insight:
    """What the analyst has worked out about a frame so far: Q*, errors, and a value's history."""

    world: World | None = None  # that all this is about
    answer: TargetValues | None = None
    obstacle: str = ""  # why there is no answer
    best: float | None = None  # the start's value under the best policy
    greedy: tuple[float, ...] = ()  # and under each run's greedy policy
    in_time: tuple[float, ...] = ()  # the same, if the time limit ends the episodes
    wrong: Bools | None = None  # by state
    error: float | None = None
    diagnosis: str = ""
    errors: TimeSeries | None = None
    value_history: ValueHistory | None = None
    rival: "Insight | None" = None  # side by side: the second run's answer, arrows and error
