"""All that can be shown of one moment. A frame never changes, so any thread may read it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qtui.agents.explain.explanation import Explanation
from qtui.agents.loop.episode_stats import RECENT, RETURN, STEPS, EpisodeStats
from qtui.agents.loop.records import Cursor, Records, Update
from qtui.agents.settings import Settings
from qtui.envs.world import Floats, Ints, World

if TYPE_CHECKING:
    from qtui.agents.scripts.timeline.account import Account


class Curve(NamedTuple):
    """Means over buckets of `width` episodes. The last bucket may hold fewer."""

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
    world: World
    settings: Settings
    algorithm: str  # its title
    cursor: Cursor
    earliest: int  # with `furthest`, the steps that history holds
    furthest: int
    q: Floats
    visits: Ints
    update: Update | None
    explanation: Explanation | None
    curve: Curve
    recent: Records
    tables: Mapping[str, Floats] = field(default_factory=dict)  # an algorithm's own
    rendering: str = ""  # a live world's own picture
    rival: "Frame | None" = None  # side by side
    script: "Account | None" = None  # if the steps are those of someone's own

    @property
    def step(self) -> int:
        return self.cursor.step

    @property
    def sides(self) -> list["Frame"]:
        """This one, and its rival if it has one."""
        return [self, self.rival] if self.rival else [self]

    @property
    def between_episodes(self) -> bool:
        """Whether the latest step ended an episode, which is then still the one on show."""
        last = self.update.experience if self.update else None
        return bool(last and (last.terminated or last.truncated) and not self.cursor.episode_step)

    @property
    def agent(self) -> int:
        """The state to draw the agent in."""
        return (
            self.update.experience.next_state if self.update and self.between_episodes else self.cursor.state
        )

    @property
    def episode(self) -> int:
        return self.cursor.episodes + (0 if self.between_episodes else 1)

    @property
    def episode_return(self) -> float:
        ended = self.update and self.between_episodes
        return self.update.experience.episode_return if self.update and ended else self.cursor.episode_return
