"""All that can be shown of one moment. A frame never changes, so any thread may read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from qtui.agents.explain.explanation import Explanation
from qtui.agents.loop.episode_stats import RECENT, RETURN, STEPS, EpisodeStats
from qtui.agents.loop.records import Cursor, Records, Update
from qtui.agents.settings import Settings
from qtui.agents.timeline.effects import StepEffects
from qtui.agents.timeline.sweeps import SweepStatus
from qtui.envs.world import Floats, Ints, World

GammaOrigin = Literal["set", "stated", "inferred", "unknown"]


class Curve(NamedTuple):
    """A learning curve: means over buckets of `width` episodes. The last bucket may hold fewer."""

    returns: Floats
    steps: Floats
    width: int
    episodes: int

    @property
    def counts(self) -> Ints:
        return np.minimum(self.width, self.episodes - self.width * np.arange(len(self.returns)))


def curve_of(stats: EpisodeStats, episodes: int) -> Curve:
    width = 1 << int(stats.doublings[0])
    sums = stats.sums[: -(-episodes // width)]
    totals = Curve(sums[:, RETURN], sums[:, STEPS], width, episodes)
    return totals._replace(returns=totals.returns / totals.counts, steps=totals.steps / totals.counts)


def recent_of(stats: EpisodeStats, episodes: int) -> Records:
    """The latest episodes, the newest first."""
    return stats.recent[np.arange(episodes - 1, max(episodes - RECENT, 0) - 1, -1) % RECENT]


@dataclass(frozen=True, eq=False)
class Frame:
    """One moment of a timeline. Panes learn what its latest step did from `effects`, whatever kind it was."""

    world: World
    settings: Settings
    algorithm: str  # its title
    cursor: Cursor
    earliest: int  # with `furthest`, the steps that history holds
    furthest: int
    q: Floats
    visits: Ints
    effects: StepEffects
    explanation: Explanation | None
    curve: Curve
    recent: Records
    update: Update | None = None  # the latest step's numbers, if it was a sampled one
    tables: Mapping[str, Floats] = field(default_factory=dict)  # an algorithm's own
    rendering: str = ""  # a live world's own picture
    observations: tuple[
        tuple[float, ...], ...
    ] = ()  # binned: after the step, and at the next episode's start
    rival: "Frame | None" = None  # side by side
    gamma_origin: GammaOrigin = "set"  # a script's γ is not a setting
    v: Floats | None = None  # by state, if the algorithm keeps state values of its own
    arrows: Floats | None = None  # a table whose best actions are the policy, if those of `q` are not
    sweeps: SweepStatus | None = None  # a planner's

    @property
    def step(self) -> int:
        return self.cursor.step

    @property
    def ranks(self) -> Floats:
        """The table that the arrows, the route and a test follow."""
        return self.q if self.arrows is None else self.arrows

    @property
    def sides(self) -> list["Frame"]:
        """This one, and its rival if it has one."""
        return [self, self.rival] if self.rival else [self]

    @property
    def next_stage(self) -> str:
        """Whether policy iteration, on either side, goes on to "evaluate" or to "improve"; else empty."""
        return next(filter(None, (side.sweeps and side.sweeps.next_stage for side in self.sides)), "")

    @property
    def gamma_note(self) -> str:
        """Where γ comes from, such as `inferred γ 0.9`; empty if it is simply a setting."""
        notes = {"set": "", "unknown": "γ unknown"}
        return notes.get(self.gamma_origin, f"{self.gamma_origin} γ {self.settings.gamma:g}")

    @property
    def between_episodes(self) -> bool:
        """Whether the latest step ended an episode, which is then still the one on show."""
        move = self.effects.whole.move
        return bool(move and (move.terminated or move.truncated) and not self.cursor.episode_step)

    @property
    def agent(self) -> int | None:
        """The state to draw the agent in; None if there is no agent."""
        return self.effects.whole.agent

    @property
    def episode(self) -> int:
        if self.sweeps:
            return self.sweeps.sweep
        return self.cursor.episodes + (0 if self.between_episodes else 1)

    @property
    def episode_return(self) -> float:
        ended = self.update and self.between_episodes
        return self.update.experience.episode_return if self.update and ended else self.cursor.episode_return
