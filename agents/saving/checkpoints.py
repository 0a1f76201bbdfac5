"""A checkpoint in a saved run. Compiled code checks no bounds, so every index is checked here."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from qtui.agents.algorithms import RULES
from qtui.agents.loop.episode_stats import EpisodeStats, new_episode_stats
from qtui.agents.loop.pairs import Pairs
from qtui.agents.loop.priorities import QueuedModel, is_sound
from qtui.agents.loop.records import (
    LISTED_WRITES,
    NONE,
    WRITE,
    WRITTEN,
    Choice,
    Cursor,
    Reason,
    Table,
    Update,
)
from qtui.agents.planning.memory import SweepMemory
from qtui.agents.run.learner import Snapshot
from qtui.agents.run.sweeper import learner_from
from qtui.agents.saving.archive import Archive, Arrays, require, within
from qtui.agents.saving.worlds import Count
from qtui.agents.settings import LARGEST, Settings
from qtui.envs.world import Floats, World


class SavedCheckpoint(Struct):
    """A checkpoint's entry in the file's header. Its arrays are stored beside the header."""

    world: Count  # its place in the file's list
    settings: Settings
    cursor: Cursor
    last: Update | None


_STATS = "tally"  # the folder of `EpisodeStats` in the file


def pack_checkpoint(snapshot: Snapshot, world: int, folder: str, arrays: Arrays) -> SavedCheckpoint:
    for part, group in (("table", snapshot.table), ("memory", snapshot.memory), (_STATS, snapshot.stats)):
        arrays |= {f"{folder}/{part}/{name}": array for name, array in _named(group).items()}
    return SavedCheckpoint(world, snapshot.settings, snapshot.cursor, snapshot.last)


def unpack_checkpoint(
    saved: SavedCheckpoint, worlds: Sequence[World], folder: str, archive: Archive
) -> Snapshot:
    def like(group: Any, part: str) -> Any:
        read = {
            name: archive.array(f"{folder}/{part}/{name}", a.dtype, a.shape)
            for name, a in _named(group).items()
        }
        return group._replace(**read) if read else group

    world = worlds[saved.world]
    counts = archive.array(f"{folder}/table/counts", np.int64, (2,))
    require(within(counts, 0, LARGEST), "the count of writes")
    whole_numbers = np.empty(world.shape, np.int64)
    writes = np.empty(min(counts[WRITTEN], LISTED_WRITES), WRITE)
    table = like(Table(np.empty(world.shape), whole_numbers, whole_numbers, writes, counts), "table")
    memory = like(RULES[saved.settings.algorithm].new_memory(table.q, saved.settings), "memory")
    snapshot = Snapshot(
        world, saved.settings, saved.cursor, table, memory, like(new_episode_stats(), _STATS), saved.last
    )

    _check_cursor(world, saved.cursor)
    _check_table(world, table, saved.cursor.step)
    if isinstance(memory, SweepMemory):
        _check_sweeps(snapshot, memory)
        return snapshot
    _check_update(world, saved.cursor, saved.last)
    _check_memory(world, memory)
    # The latest episodes may have ended in a world from before an edit, which the file need not hold.
    _check_records(world, snapshot.stats.recent, "the list of episodes")
    _check_episode_stats(snapshot.stats, saved.cursor.episodes)
    if world.model:
        learner_from(snapshot).explanation()  # what cannot be explained fails now, and not on a rewind
    return snapshot


def _named(group: Any) -> Arrays:
    """A group's arrays that are in use. A user's variables are left out: loading them could run code."""
    named = zip(getattr(group, "_fields", ()), group, strict=True)
    return {name: array for name, array in named if isinstance(array, np.ndarray) and array.shape != (0, 0)}


def _has(world: World, state: int, action: int) -> bool:
    return 0 <= state < world.shape[0] and 0 <= action < len(world.actions_in(state))


def _is_choice(world: World, state: int, choice: Choice) -> bool:
    """Whether the state exists, and the choice is one of its actions or none."""
    return (
        _has(world, state, 0 if choice.action == NONE else choice.action)
        and choice.reason in tuple(Reason)
        and 0 <= choice.ties <= world.shape[1]
    )


def _check_cursor(world: World, cursor: Cursor) -> None:
    counted = 0 <= cursor.episodes <= cursor.step <= LARGEST and 0 <= cursor.episode_step <= cursor.step
    require(counted and _is_choice(world, cursor.state, cursor.pending), "the agent's position")


def _check_update(world: World, cursor: Cursor, last: Update | None) -> None:
    require((last is None) == (cursor.step == 0), "the latest update")
    if last:
        experience, backup = last
        outcomes = world.model.probability.shape[2] if world.model else 1
        require(
            experience.step == cursor.step
            and 0 < experience.episode <= cursor.episodes + 1
            and 0 < experience.episode_step <= cursor.step
            and experience.choice.action != NONE
            and _is_choice(world, experience.state, experience.choice)
            and _is_choice(world, experience.next_state, experience.next_choice)
            and 0 <= experience.outcome < outcomes
            and (backup.state == backup.action == NONE or _has(world, backup.state, backup.action))
            and (
                backup.bootstrap_action == NONE or _has(world, experience.next_state, backup.bootstrap_action)
            ),
            "the latest update",
        )


def _check_table(world: World, table: Table, step: int) -> None:
    _check_values(world, table.q, "the Q-table")
    require(within(table.visits, 0, step) and within(table.written_at, 0, step), "the count of visits")
    _check_records(world, table.writes, "the list of writes")


def _check_values(world: World, values: Floats, part: str) -> None:
    """NaN is what keeps the agent from an action that does not exist."""
    require(np.isnan(values[..., ~world.legal]).all(), part)


def _check_records(world: World, records: Any, part: str) -> None:
    states, actions = world.shape
    ends = {
        "state": states,
        "next_state": states,
        "action": actions,
        "outcome": LARGEST,
    }
    for name in records.dtype.names:
        if records.dtype[name] == np.bool_:
            require(within(records[name].view(np.uint8), 0, 1), part)
        elif records.dtype[name].kind != "f":
            require(within(records[name], 0, ends.get(name, LARGEST + 1) - 1), part)
    require(world.legal[records["state"], records["action"]].all(), part)


def _check_memory(world: World, memory: Any) -> None:
    """An algorithm's memory is made of tables, or of a list of records with its `size` and `slots`."""
    part = "the algorithm's memory"
    if isinstance(memory, QueuedModel):
        _check_records(world, memory.outcomes, part)
        require(within(memory.size, 0, len(memory.outcomes)) and is_sound(memory), part)
        return
    for name, array in _named(memory).items():
        if array.dtype.names:
            _check_records(world, array, part)
        elif array.dtype.kind == "f":
            _check_values(world, array, part)
        elif name == "repeats":
            require(within(array, 0, LARGEST), part)
        elif name == "missing":
            require(np.array_equal(array, np.flatnonzero(~world.legal)), part)
        elif name != "bits":
            require(within(array, 0, len(memory[0]) - {"size": 0, "slots": 1}[name]), part)
    if getattr(memory, "_fields", ())[:3] == Pairs._fields:
        # A pair that was listed twice would let the list outgrow its array.
        listed = memory.entries[: memory.size[0]]
        require(np.array_equal(memory.slots[listed["state"], listed["action"]], np.arange(len(listed))), part)


def _check_sweeps(snapshot: Snapshot, memory: SweepMemory) -> None:
    world, cursor, (phase,) = snapshot.world, snapshot.cursor, memory.phase
    states = np.r_[memory.recent["state"], phase["latest"], max(phase["endless"], 0)]
    numbers = np.r_[memory.v, memory.previous, memory.changes, memory.old_policy, memory.policy.ravel()]
    require(
        world.model
        and snapshot.last is None
        and within(states, 0, world.shape[0] - 1)
        and phase["endless"] >= NONE
        and 0 <= phase["settled_at"] <= cursor.step
        and (cursor.step == 0 or world.acts[[cursor.state, phase["latest"]]].all())
        and np.isfinite(np.r_[numbers, snapshot.table.q[world.legal]]).all()
        and not memory.policy[~world.legal].any(),
        "the planner's memory",
    )
    require(snapshot.stats.doublings[0] == 0, "the curve")  # a planner has no episodes to fill it
    learner_from(snapshot).explanation()


def _check_episode_stats(stats: EpisodeStats, episodes: int) -> None:
    doublings = int(stats.doublings[0])
    require(0 <= doublings <= LARGEST.bit_length() and episodes <= len(stats.sums) << doublings, "the curve")
