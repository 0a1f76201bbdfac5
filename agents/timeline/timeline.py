"""Moving through steps, wherever they come from: forwards, backwards, and to a breakpoint."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Self

import numpy as np

from qtui.agents.loop.records import Cursor, Records
from qtui.agents.progress import Progress, carry_on
from qtui.agents.settings import LARGEST, parse_count
from qtui.agents.timeline.breakpoints import Breakpoint, Hit, Search, with_breakpoint
from qtui.agents.timeline.frame import Frame
from qtui.envs.errors import InputError
from qtui.envs.world import Floats, World

Cell = tuple[int, int]  # a state and an action


def _whole(name: str, count: int) -> int:
    """A count as an `int`, which the compiled loop needs, even if it was written as 1e6."""
    return min(count, LARGEST) if type(count) is int else parse_count(name, count)


class Timeline(ABC):
    """Anything that can be stepped, rewound and searched: a run, a duel, or a user's script.

    A subclass says how to `leap` to a remembered step and how to take a slice of further ones. Every other
    way of moving is made from those two.
    """

    breakpoints: tuple[Breakpoint, ...] = ()

    @property
    @abstractmethod
    def world(self) -> World: ...

    @property
    @abstractmethod
    def cursor(self) -> Cursor: ...

    @property
    @abstractmethod
    def q(self) -> Floats:
        """A copy of the table."""

    @property
    @abstractmethod
    def earliest(self) -> int:
        """The first step that can still be reached."""

    @abstractmethod
    def frame(self) -> Frame: ...

    @abstractmethod
    def last_write(self, cell: Cell) -> int:
        """The step that last wrote this value, or 0."""

    @abstractmethod
    def fork(self) -> Self:
        """A twin that another thread may take through the past."""

    @abstractmethod
    def take_slice(self, stop_step: int, stop_episodes: int, watched: Cell | None) -> Records:
        """Go some way towards the nearer stop. With a cell to watch, return a RECORD for each step."""

    @abstractmethod
    def leap(self, step: int, episodes: int = LARGEST) -> None:
        """Get, at once, as near as can be to `step` without passing it or completing `episodes`."""

    @property
    def finished(self) -> bool:
        """Whether there is no next step."""
        return False

    @property
    def v(self) -> Floats:
        """Each state's value: that of its best action, unless the algorithm keeps a V of its own."""
        return np.where(self.world.acts, np.fmax.reduce(self.q, axis=1), 0.0)

    @property
    def settled_at(self) -> int:
        """The step at which its sweeps converged, or were seen not to. It is 0 until then."""
        return 0

    @property
    def step(self) -> int:
        """How many steps are completed."""
        return self.cursor.step

    @property
    def episodes(self) -> int:
        """How many episodes are completed."""
        return self.cursor.episodes

    def slices(
        self, stop_step: int, stop_episodes: int, watched: Cell | None, progress: Progress
    ) -> Iterator[Records]:
        while self.step < stop_step and self.episodes < stop_episodes and not self.finished:
            yield self.take_slice(stop_step, stop_episodes, watched)
            progress()

    def advance(
        self,
        *,
        steps: int = LARGEST,
        episodes: int = LARGEST,
        until_settled: bool = False,
        progress: Progress = carry_on,
    ) -> Hit | None:
        """Take this many more steps or end this many more episodes, unless a breakpoint comes first.

        With `until_settled`, a planner also stops where its sweeps settle.
        """
        steps, episodes = _whole("steps", steps), _whole("episodes", episodes)
        if min(steps, episodes) < 0:
            raise InputError("A run advances by 0 or more. To go back, use go_to.")
        search = Search(self.breakpoints, self.world)
        stops = min(self.step + steps, LARGEST), min(self.episodes + episodes, LARGEST)
        settles = until_settled and not self.settled_at
        for records in self.slices(*stops, (0, 0) if search else None, progress):
            end = (settles and self.settled_at) or LARGEST
            if (hit := search.first(records)) and hit.step <= end:
                return self._stop_at(hit)
            if end <= self.step:
                self.go_to(end)
                break
        return None

    def break_on(self, condition: str) -> None:
        self.breakpoints = with_breakpoint(self.breakpoints, condition, self.world)

    def search_back(self, progress: Progress = carry_on) -> Hit | None:
        """Go to the latest earlier step that hits a breakpoint. If there is none, stay."""
        search, origin, hit = Search(self.breakpoints, self.world), self.step, None
        end = origin - 1
        try:
            while search and not hit and end > self.earliest:
                self.leap(end - 1)
                start = self.step
                for records in self.slices(end, LARGEST, (0, 0), progress):
                    hit = search.last(records) or hit
                end = start
        except BaseException:
            self.go_to(origin)
            raise
        if hit:
            return self._stop_at(hit)
        self.go_to(origin)
        return None

    def _stop_at(self, hit: Hit) -> Hit:
        self.go_to(hit.step)
        self.breakpoints = tuple(
            point._replace(hits=point.hits + (point.text in hit.conditions)) for point in self.breakpoints
        )
        return hit

    def go_to(self, step: int, progress: Progress = carry_on) -> None:
        """Stand just after `step`, past or future, whatever the breakpoints; or at the earliest, if later."""
        step = _whole("step", step)
        self.leap(step)
        for _ in self.slices(step, LARGEST, None, progress):
            pass

    def go_to_end_of(self, episode: int, progress: Progress = carry_on) -> None:
        episode = _whole("episode", episode)
        self.leap(LARGEST, episode)
        for _ in self.slices(LARGEST, episode, None, progress):
            pass

    def go_to_episode(self, episode: int, progress: Progress = carry_on) -> None:
        """Stand just after this episode's first step."""
        self.go_to_end_of(_whole("episode", episode) - 1, progress)
        self.go_to(self.step + 1)
