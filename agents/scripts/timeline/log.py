"""A script's recorded past, within a budget of memory."""

from bisect import bisect_left
from dataclasses import replace
from typing import Any

import numpy as np

from qtui.agents.greedy import best_actions
from qtui.agents.loop.episode_stats import new_episode_stats
from qtui.agents.loop.records import Records
from qtui.agents.scripts.probe.steps import Changes, Steps, changes_between
from qtui.agents.scripts.timeline.execution import StepBatch
from qtui.agents.scripts.timeline.segment import CHANGE, STEP, Moment, Segment, grown, joined
from qtui.envs.world import Bools, Floats, World

BUDGET = 100_000_000  # bytes
_CHAPTER = 100_000  # bytes of steps, at least


class Log:
    """A shallow copy stays as it is, and can be read by another thread."""

    def __init__(self, budget: int = BUDGET) -> None:
        self.segments: tuple[Segment, ...] = ()
        self.worlds: dict[int, World] = {}  # by era
        self.sites: dict[tuple[str, int], int] = {}
        self._budget, self._bytes = budget, 0  # of all chapters but the latest
        self._table = np.zeros((0, 0))  # as the latest step left it
        self._sparse = False  # NaN stands for a missing entry, and not for a value that blew up

    @property
    def end(self) -> int:
        return self.segments[-1].end if self.segments else 0

    def segment_of(self, step: int) -> Segment:
        """The one with this step; for the earliest moment, the first."""
        return self.segments[bisect_left(self.segments, step, key=lambda segment: segment.end)]

    def add(self, batch: StepBatch) -> None:
        steps, world = batch.steps, batch.world
        goes_on = bool(self.segments) and self.segments[-1].era == batch.era
        if not goes_on or self._table.shape != world.shape or not steps.table_name:
            self._sparse = goes_on or bool(np.isnan(steps.before[0]).any())
        table = grown(self._table, world.shape) if goes_on else self._filled(steps.before[0]).copy()
        with np.errstate(all="ignore"):
            rows, changes = self._rows(batch), self._changes(steps, table)
        self._table = self._filled(steps.after[-1]).copy()
        if self.worlds.get(batch.era) is not world:
            self.worlds = self.worlds | {batch.era: world}
        if goes_on and (latest := self.segments[-1]).step_bytes < max(_CHAPTER, latest.start_bytes):
            self.segments = (*self.segments[:-1], latest.extended(rows, changes))
        else:
            self._begin(Segment(batch.era, self._start(table, goes_on), rows, changes))

    def end_episode(self) -> None:
        """With `observe`, only the next step may show that an episode is over."""
        if self.segments and not (latest := self.segments[-1]).steps[-1]["last"]:
            steps = latest.steps.copy()
            steps[-1]["last"] = True
            self.segments = (*self.segments[:-1], replace(latest, steps=steps))

    def _start(self, table: Floats, goes_on: bool) -> Moment:
        nothing = np.zeros(table.shape, np.int64)
        if not self.segments:
            return Moment(0, 0, table, nothing, nothing, new_episode_stats())
        latest = self.segments[-1]
        moment = latest.moment_at(latest.end, self.worlds[latest.era])
        if goes_on:
            return moment
        recent = moment.stats.recent.copy()
        recent["outcome"] = np.iinfo(np.int16).max  # none of the new world's
        return moment._replace(
            q=table, visits=nothing, written_at=nothing, stats=moment.stats._replace(recent=recent)
        )

    def _begin(self, segment: Segment) -> None:
        self._bytes += sum(map(_size, self.segments[-1:]))
        segments = (*self.segments, segment)
        while self._bytes + _size(segment) > self._budget and len(segments) > 2:
            self._bytes -= _size(segments[0])
            segments = segments[1:]
        self.segments = segments
        self.worlds = {era: world for era, world in self.worlds.items() if era >= segments[0].era}

    def _filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), 0.0, values) if self._sparse else values

    def _rows(self, batch: StepBatch) -> Records:
        steps = batch.steps
        rows, each = np.zeros(len(steps), STEP), np.arange(len(steps))
        for name in ("reward", "state", "next_state", "action", "terminated"):
            rows[name] = getattr(steps, name)
        # Actions come first: NumPy is many times faster along the long axis.
        before, after, onward = (
            np.ascontiguousarray(self._filled(tables[each, states]).T)
            for tables, states in (
                (steps.before, steps.state),
                (steps.after, steps.state),
                (steps.before, steps.next_state),
            )
        )
        best = _best(before)
        rows["old"], rows["new"] = before[steps.action, each], after[steps.action, each]
        rows["best_next"], rows["explored"] = onward.max(axis=0), ~best[steps.action, each]
        rows["flipped"] = (best != _best(after)).any(axis=0) | self._flipped_elsewhere(steps)
        rows["last"] = np.append(np.diff(steps.episode) != 0, batch.episode_over)
        rows["site"] = self._site_numbers(steps)
        self._count_episodes(rows)
        return rows

    def _flipped_elsewhere(self, steps: Steps) -> Bools:
        position, state = steps.changes[:2]
        elsewhere = state != steps.state[position]
        rows = position[elsewhere], state[elsewhere]
        before, after = (_best(self._filled(tables[rows]).T) for tables in (steps.before, steps.after))
        return np.bincount(rows[0][(before != after).any(axis=0)], minlength=len(steps)) > 0

    def _count_episodes(self, rows: Records) -> None:
        episode, length, total = 1, 0, 0.0
        if self.segments:
            previous = self.segments[-1].steps[-1]
            episode = previous["episode"] + previous["last"]
            if not previous["last"]:
                length, total = previous["episode_step"], previous["episode_return"]
        nth = np.cumsum(rows["last"]) - rows["last"]
        starts = np.append(0, np.flatnonzero(rows["last"]) + 1)
        rows["episode"] = episode + nth
        rows["episode_step"] = np.arange(1, len(rows) + 1) - starts[nth] + length * (nth == 0)
        # The wider floats keep earlier episodes' rounding out of the difference.
        totals = np.cumsum(np.append(total, rows["reward"]), dtype=np.longdouble)
        rows["episode_return"] = totals[1:] - np.where(nth == 0, 0, totals[starts[nth]])

    def _site_numbers(self, steps: Steps) -> Any:
        places = zip(steps.files, steps.lines, strict=True)
        if steps.lines.count(steps.lines[0]) == steps.files.count(steps.files[0]) == len(steps):
            return self.sites.setdefault(next(places), len(self.sites))
        return [self.sites.setdefault(place, len(self.sites)) for place in places]

    def _changes(self, steps: Steps, table: Floats) -> Records:
        changes = self._listed(changes_between(table[None], steps.before[:1]), steps.first, own=False)
        wiped = not np.may_share_memory(steps.after, steps.before)
        if wiped:
            between = changes_between(steps.after[:-1], steps.before[1:])
            changes = joined(changes, self._listed(between, steps.first + 1, own=False))
        changes = joined(changes, self._listed(steps.changes, steps.first, own=True))
        return changes[np.argsort(changes["step"], kind="stable")] if wiped else changes

    def _listed(self, changes: Changes, first: int, own: bool) -> Records:
        listed = np.zeros(len(changes.position), CHANGE)
        listed["step"], listed["own"] = first + changes.position, own
        listed["state"], listed["action"] = changes.state, changes.action
        listed["old"], listed["new"] = self._filled(changes.old), self._filled(changes.new)
        real = listed["old"] != listed["new"]
        return listed if real.all() else listed[real]


def _best(columns: Floats) -> Bools:
    return best_actions(columns.T).T


def _size(segment: Segment) -> int:
    return segment.start_bytes + segment.step_bytes
