"""Keeping track of a thread's step calls, and of the episode that each of its environments is in."""

from collections import deque
from typing import Any

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.following.runs import RunAssembler, StepCall
from qtui.agents.scripts.following.sites import CallSite, reset_observation
from qtui.agents.scripts.following.tables import MOST_ACTIONS

MOST_WAITING = 100_000  # steps of an episode that has had no update yet
MOST_ENVIRONMENTS = 64


class Episode:
    """Where one environment stands."""

    def __init__(self, environment: int, observation: Any) -> None:
        self.environment, self.observation = environment, observation
        self.begun = self.over = False
        self.from_reset = True  # nothing has moved the agent since
        self.calls: list[StepCall] = []  # that are not yet steps of a run
        self.runs: list[RunAssembler] = []  # those that it has updated


class CallTracker:
    """A call becomes a step of a run when an update of that run follows it, or another in its episode."""

    def __init__(self) -> None:
        self.idle = 0  # steps of test games, and of episodes that updated nothing
        self.episode: Episode | None = None  # that of `call`
        self.call: StepCall | None = None  # the latest
        self.stepped: list[RunAssembler] = []  # the runs in which that is a step already
        self.tried: deque[StepCall] = deque(
            maxlen=MOST_ACTIONS
        )  # the latest, for a script that plans by calls
        self._episodes: dict[int, Episode] = {}  # by environment

    def called(self, site: CallSite, environment: int, arguments: tuple[Any, ...], results: Any) -> None:
        episode = self._episodes.get(environment)
        if not site.is_step or type(results) is not tuple:
            if site.resets:
                self._begin(environment, reset_observation(site, results))
            elif episode and site.results and site.function == "step" and type(results) is tuple:
                episode.observation, episode.from_reset = site.observation(results), False
            self.idle += site.plays
            return
        assert site.results
        _, paid, ended, cut, info = site.results
        try:
            reward, after = float(results[paid]), site.observation(results)
            terminated = ended is not None and bool(results[ended])
            truncated = cut is not None and bool(results[cut]) and not terminated
            # One line may step several environments, and not all of them need have their info there.
            extra = results[info] if terminated and info is not None and cut is None else None
            if type(extra) is dict and extra["truncated"]:
                terminated, truncated = False, True
        except (TypeError, ValueError, IndexError):
            return
        if episode is None or episode.over:
            episode = self._begin(environment, None)
        before = None if site.derives_state and not episode.begun else episode.observation
        ends = terminated, truncated, ended is not None, not episode.begun, episode.from_reset
        self._next(episode, StepCall(site.number, arguments, before, after, reward, *ends))

    def observed(self, site: int, state: Any, action: Any, reward: float, after: Any, *ends: bool) -> None:
        episode = self._episodes.get(0)
        if episode is None or episode.over or episode.observation != state:
            episode = self._begin(0, state)
        flags = ends[0], ends[1] and not ends[0], True, not episode.begun, False
        self._next(episode, StepCall(site, (action,), state, after, reward, *flags))

    def join(self, run: RunAssembler) -> None:
        """At the episode's first update of a run. Its earlier steps become the run's."""
        assert self.episode
        self.episode.runs.append(run)
        for call in self.episode.calls:
            run.add_step(call, None, NONE)
        self.episode.calls = []

    def take_tried(self) -> list[StepCall]:
        """The calls since this was last asked. They only looked ahead, and were no steps."""
        tried = list(self.tried)
        self.tried.clear()
        self._episodes.clear()
        self.episode = self.call = None
        return tried

    def forget(self, run: RunAssembler) -> None:
        for episode in (*self._episodes.values(), self.episode):
            if episode and run in episode.runs:
                episode.runs.remove(run)

    def close(self) -> None:
        if self.episode and self.call and (self.call.terminated or self.call.truncated):
            for run in self.episode.runs:
                if run not in self.stepped:
                    run.add_step(self.call, None, NONE)

    def _next(self, episode: Episode, call: StepCall) -> None:
        if (earlier := self.episode) and self.call:
            if not earlier.runs and len(earlier.calls) < MOST_WAITING:
                earlier.calls.append(self.call)
            elif earlier.runs and not self.stepped:
                earlier.runs[-1].add_step(self.call, None, NONE)
            if earlier is not episode and earlier is not self._episodes.get(earlier.environment):
                self.idle += len(earlier.calls)
        episode.observation, episode.begun, episode.over = call.after, True, call.terminated or call.truncated
        self.episode, self.call, self.stepped = episode, call, []
        self.tried.append(call)

    def _begin(self, environment: int, observation: Any) -> Episode:
        if (earlier := self._episodes.pop(environment, None)) and earlier is not self.episode:
            self.idle += len(earlier.calls)
        if len(self._episodes) > MOST_ENVIRONMENTS:
            del self._episodes[next(iter(self._episodes))]
        episode = self._episodes[environment] = Episode(environment, observation)
        return episode
