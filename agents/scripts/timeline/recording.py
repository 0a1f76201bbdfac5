"""A timeline over the steps that a log holds."""

import copy
import math
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import Self

import numpy as np

from qtui.agents.loop.backup import td_target
from qtui.agents.loop.episode_stats import new_episode_stats
from qtui.agents.loop.records import NO_CHOICE, NO_RECORDS, RECORD, Cursor, Records
from qtui.agents.scripts.checker.findings import RULES, Learning
from qtui.agents.scripts.following.sites import Site
from qtui.agents.scripts.timeline.explanation import Witnessed, explained
from qtui.agents.scripts.timeline.log import Log
from qtui.agents.scripts.timeline.segment import STEP, Moment, Segment
from qtui.agents.settings import LARGEST, Settings
from qtui.agents.timeline.effects import sampled_effects
from qtui.agents.timeline.frame import Frame, curve_of, recent_of
from qtui.agents.timeline.timeline import Cell, Timeline
from qtui.envs.world import Action, Floats, World

_AS_LOGGED = set(RECORD.names or ()) & set(STEP.names or ())


class Recording(Timeline):
    """A timeline that only replays."""

    def __init__(self, log: Log, title: str, sites: Mapping[int, Site]) -> None:
        self.log, self._step, self._sites = log, 0, sites
        self._nowhere = World(title, title, (Action("0"),), np.ones(1, np.bool_), 1)

    @property
    def world(self) -> World:
        return self.log.worlds[self._segment.run] if self.log.segments else self._nowhere

    @property
    def step(self) -> int:
        return max(self._step, self.earliest)

    @property
    def earliest(self) -> int:
        return self.log.segments[0].start.step if self.log.segments else 0

    @property
    def finished(self) -> bool:
        return self.step == self.log.end

    @property
    def learning(self) -> Learning:
        """What explains the updates."""
        return Learning()

    @property
    def furthest(self) -> int:
        return self.log.end

    @property
    def _segment(self) -> Segment:
        return self.log.segment_of(self.step)

    @property
    def cursor(self) -> Cursor:
        if not self.log.segments:
            return Cursor(0, 0, 0, 0, 0.0, NO_CHOICE)
        step, segment = self.step, self._segment
        row = segment.steps[max(step - segment.start.step - 1, 0)]
        episodes, length, total = (
            int(row["episode"]) - 1,
            int(row["episode_step"]),
            float(row["episode_return"]),
        )
        if step == segment.start.step:
            return Cursor(step, episodes, int(row["state"]), length - 1, total - row["reward"], NO_CHOICE)
        if row["last"]:
            episodes, length, total = episodes + 1, 0, 0.0
        return Cursor(step, episodes, int(row["next_state"]), length, total, NO_CHOICE)

    @property
    def q(self) -> Floats:
        return self._segment.table_at(self.step, self.world.shape) if self.log.segments else np.zeros((1, 1))

    def _moment(self) -> Moment:
        if self.log.segments:
            return self._segment.moment_at(self.step, self.world)
        nothing = np.zeros((1, 1), np.int64)
        return Moment(0, 0, self.q, nothing, nothing, new_episode_stats())

    def last_write(self, cell: Cell) -> int:
        return int(self._moment().written_at[cell])

    def frame(self) -> Frame:
        moment, update, explanation = self._moment(), None, None
        if (step := self.step) > self.earliest:
            segment = self._segment
            steps, changes = (
                segment.steps[step - segment.start.step - 1 :][:1],
                segment.changes_in(step - 1, step),
            )
            site, numbers = self._sites[int(steps[0]["site"])], segment.numbers_of(step)
            with np.errstate(all="ignore"):
                seen = Witnessed(self.world, step, steps, changes[changes["own"]], moment.q, site, numbers)
                update, explanation = explained(seen, self.learning)
        return Frame(
            world=self.world,
            settings=Settings(max_steps=self.world.time_limit),
            algorithm=RULES.get(self.learning.rule or "", "rule unknown"),
            cursor=self.cursor,
            earliest=self.earliest,
            furthest=self.furthest,
            q=moment.q,
            visits=moment.visits,
            effects=sampled_effects(self.world, self.cursor, update, explanation),
            update=update,
            explanation=explanation,
            curve=curve_of(moment.stats, moment.episodes),
            recent=recent_of(moment.stats, moment.episodes),
        )

    def fork(self) -> Self:
        """It stays in the present world, where its tables can be compared."""
        twin = copy.copy(self)
        twin.log = copy.copy(self.log)
        if self.log.segments:
            run = self._segment.run
            twin.log.segments = tuple(segment for segment in self.log.segments if segment.run == run)
        return twin

    def leap(self, step: int, episodes: int = LARGEST) -> None:
        if segments := self.log.segments:
            reach = min(
                bisect_right(segments, step, key=lambda segment: segment.start.step),
                bisect_left(segments, episodes, key=lambda segment: segment.start.episodes),
            )
            start = segments[max(reach - 1, 0)].start.step
            if not (start <= self.step <= step and self.episodes < episodes):
                self._step = start

    def take_slice(self, stop_step: int, stop_episodes: int, watched: Cell | None) -> Records:
        if (start := self.step) == self.log.end:
            return NO_RECORDS
        segment = self.log.segment_of(start + 1)
        steps = segment.steps[start - segment.start.step : stop_step - segment.start.step]
        steps = steps[: np.searchsorted(steps["episode"], stop_episodes, side="right")]
        self._step = start + len(steps)
        return self._records(steps, segment.changes_in(start, self._step), watched) if watched else NO_RECORDS

    def _records(self, steps: Records, changes: Records, watched: Cell) -> Records:
        records, first = np.zeros(len(steps), RECORD), self._step - len(steps) + 1
        for name in _AS_LOGGED:
            records[name] = steps[name]
        records["step"], records["first"] = first + np.arange(len(steps)), steps["episode_step"] == 1
        records["truncated"] = steps["last"] & ~steps["terminated"]
        writes = changes[(changes["state"] == watched[0]) & (changes["action"] == watched[1])]
        records["watched"] = math.nan
        records["watched"][writes["step"] - first] = writes["new"]
        with np.errstate(all="ignore"):
            records["target"] = self._targets(steps)
        return records

    def _targets(self, steps: Records) -> Floats:
        """A constant α gives away the script's own. Else they are Q-learning's."""
        alpha, gamma = self.learning.alpha, self.learning.gamma
        onward = np.where(steps["terminated"], 0.0, steps["best_next"])
        usual: Floats = td_target(steps["used"], math.nan if gamma is None else gamma, onward)
        if not alpha or self.learning.alpha_decays:
            return usual
        own = steps["old"] + (steps["new"] - steps["old"]) / alpha
        return np.where(np.isclose(own, usual, rtol=1e-5, atol=0), usual, own)
