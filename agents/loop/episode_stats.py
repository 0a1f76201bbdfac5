"""The learning curve and the latest episodes, in fixed memory however many there are."""

from typing import NamedTuple

import numpy as np

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import Experience, Records
from qtui.envs.world import Floats, Ints

BUCKETS = 512
RECENT = 128
RETURN, STEPS = range(2)

EPISODE = np.dtype(
    [
        ("episode", np.int64),
        ("episode_return", np.float64),
        ("steps", np.int64),
        ("state", np.int32),  # with `action` and `outcome`, its last step
        ("action", np.int16),
        ("outcome", np.int16),
        ("terminated", np.bool_),
    ],
    align=True,
)


class EpisodeStats(NamedTuple):
    """The returns and lengths of a run's episodes: all of them in buckets, and the latest one by one."""

    sums: Floats  # [bucket, RETURN or STEPS]
    doublings: Ints  # one number: a bucket holds 2**doublings episodes
    recent: Records  # a ring of EPISODE


def new_episode_stats(buckets: int = BUCKETS) -> EpisodeStats:
    return EpisodeStats(np.zeros((buckets, 2)), np.zeros(1, np.int64), np.zeros(RECENT, EPISODE))


@kernel
def count_episode(stats: EpisodeStats, last: Experience) -> None:
    index = last.episode - 1
    if index >> stats.doublings[0] == len(stats.sums):
        _merge_pairs(stats.sums)
        stats.doublings[0] += 1
    bucket = index >> stats.doublings[0]
    stats.sums[bucket, RETURN] += last.episode_return
    stats.sums[bucket, STEPS] += last.episode_step

    entry = stats.recent[index % RECENT]
    entry["episode"] = last.episode
    entry["episode_return"] = last.episode_return
    entry["steps"] = last.episode_step
    entry["state"] = last.state
    entry["action"] = last.choice.action
    entry["outcome"] = last.outcome
    entry["terminated"] = last.terminated


@kernel
def _merge_pairs(sums: Floats) -> None:
    for bucket in range(len(sums)):
        for column in range(2):
            value = sums[bucket, column]
            sums[bucket, column] = 0.0
            sums[bucket // 2, column] += value
