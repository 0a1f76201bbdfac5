"""A script's recorded past, within a budget of memory."""

from bisect import bisect_left

import numpy as np

from qtui.agents.greedy import best_actions
from qtui.agents.loop.episode_stats import new_episode_stats
from qtui.agents.loop.records import Records
from qtui.agents.scripts.following.steps import OTHER, SET, RunFacts, Steps
from qtui.agents.scripts.timeline.segment import CHANGE, STEP, Moment, Segment, grown
from qtui.envs.world import Bools, Floats, World

BUDGET = 100_000_000  # bytes
_SEGMENT = 100_000  # bytes of steps, at least


class Log:
    """Segments of steps, each in one run's world. A shallow copy stays as it is, for another thread."""

    def __init__(self, budget: int = BUDGET) -> None:
        self.segments: tuple[Segment, ...] = ()
        self.worlds: dict[int, World] = {}  # by run
        self._budget, self._bytes = budget, 0  # of all segments but the latest
        self._tables: dict[int, Floats] = {}  # each open run's, as its latest step left it

    @property
    def end(self) -> int:
        return self.segments[-1].end if self.segments else 0

    def segment_of(self, step: int) -> Segment:
        """The one with this step; for the earliest moment, the first."""
        return self.segments[bisect_left(self.segments, step, key=lambda segment: segment.end)]

    def add(self, steps: Steps, world: World) -> None:
        run = steps.run.number
        goes_on = bool(self.segments) and self.segments[-1].run == run
        table = self._tables[run] if run in self._tables else _shown(steps.run.start)
        table = self._tables[run] = table if table.shape == world.shape else grown(table, world.shape)
        with np.errstate(all="ignore"):
            rows, changes = self._rows(steps), _changes(steps)
        numbers = b"".join(steps.numbers)
        if self.worlds.get(run) is not world:
            self.worlds = self.worlds | {run: world}
        if goes_on and (latest := self.segments[-1]).step_bytes < max(_SEGMENT, latest.start_bytes):
            self.segments = (*self.segments[:-1], latest.extended(rows, changes, numbers))
        else:
            self._begin(Segment(run, self._start(table.copy(), goes_on), rows, changes, numbers))
        table[changes["state"], changes["action"]] = changes["new"]

    def end_run(self, run: RunFacts) -> None:
        self._tables.pop(run.number, None)

    def _start(self, table: Floats, goes_on: bool) -> Moment:
        nothing = np.zeros(table.shape, np.int64)
        if not self.segments:
            return Moment(0, 0, table, nothing, nothing, new_episode_stats())
        latest = self.segments[-1]
        moment = latest.moment_at(latest.end, self.worlds[latest.run])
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
        if len(segments) <= len(self.segments):
            runs = {segment.run for segment in segments}
            self.worlds = {run: world for run, world in self.worlds.items() if run in runs}
        self.segments = segments

    def _rows(self, steps: Steps) -> Records:
        rows, each = np.zeros(len(steps), STEP), np.arange(len(steps))
        for name in ("state", "next_state", "action", "terminated", "last", "site", "shown_old", "shown_new"):
            rows[name] = getattr(steps, name)
        rows["reward"], rows["used"] = _shown(steps.paid), steps.reward
        rows["old"], rows["new"] = (
            _shown(steps.old),
            np.where(np.isnan(steps.old), _shown(steps.new), steps.new),
        )
        before = _shown(steps.row + steps.other_row if steps.run.double else steps.row)
        after, best = before.copy(), best_actions(before)
        after[each, steps.action] += rows["new"] - rows["old"]
        rows["best_next"], rows["explored"] = _shown(steps.next_row).max(axis=1), ~best[each, steps.action]
        rows["flipped"] = (best != best_actions(after)).any(axis=1) | self._flipped_elsewhere(steps)
        rows["number_bytes"] = np.fromiter(map(len, steps.numbers), np.int64, len(steps))
        self._count_episodes(rows)
        return rows

    def _flipped_elsewhere(self, steps: Steps) -> Bools:
        flipped, changes = np.zeros(len(steps), np.bool_), steps.changes
        if (changes["why"] == OTHER).any():
            table, listed = self._tables[steps.run.number].copy(), _changes(steps)
            starts = np.flatnonzero(np.diff(listed["step"], prepend=0))
            for made in np.split(listed, starts)[1:]:
                before = best_actions(table[made["state"]])
                table[made["state"], made["action"]] = made["new"]
                flipped[made["step"][0] - steps.step[0]] = (
                    before != best_actions(table[made["state"]])
                ).any()
        return flipped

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


def _shown(values: Floats) -> Floats:
    """A missing entry shows as 0."""
    return np.where(np.isnan(values), 0.0, values)


def _changes(steps: Steps) -> Records:
    made = steps.changes
    listed = np.zeros(len(made), CHANGE)
    listed["step"], listed["state"], listed["action"] = made["step"], made["state"], made["action"]
    listed["own"], listed["old"] = made["why"] != SET, _shown(made["old"])
    listed["new"] = np.where(listed["own"], made["new"], _shown(made["new"]))
    return listed.compress(listed["old"] != listed["new"])


def _size(segment: Segment) -> int:
    return segment.start_bytes + segment.step_bytes
