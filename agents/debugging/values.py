"""How the table came to be what it is. These move the timeline that they are given: pass a fork."""

from collections.abc import Iterator
from operator import attrgetter
from time import perf_counter

import numpy as np

from qtui.agents.loop.records import NONE, Records
from qtui.agents.loop.rows import highest, nth_best
from qtui.agents.progress import Progress, carry_on
from qtui.agents.settings import LARGEST
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.sweeps import SweepStatus
from qtui.agents.timeline.timeline import Cell, Timeline
from qtui.envs.errors import InputError
from qtui.envs.world import Floats

_REPLAY_SECONDS = 0.2  # after these, samples come from checkpoints alone


def tables_over_time(
    timeline: Timeline, count: int, progress: Progress = carry_on, *, of_states: bool = False
) -> Iterator[tuple[int, Floats]]:
    """About `count` evenly spread steps up to the present one, each with its table: Q, or else V."""
    table = attrgetter("v" if of_states else "q")
    present, began, latest = (timeline.step, table(timeline)), perf_counter(), -1
    spacing = (timeline.step - timeline.earliest) / count
    for step in np.unique(
        np.linspace(timeline.earliest, timeline.step, count, endpoint=False, dtype=int)
    ).tolist():
        timeline.leap(step)
        if step - timeline.step > spacing / 2 and perf_counter() - began < _REPLAY_SECONDS:
            timeline.go_to(step, progress)
        if latest < timeline.step < present[0]:
            latest = timeline.step
            yield latest, table(timeline)
        progress()
    yield present


def writes_to(timeline: Timeline, cell: Cell, progress: Progress = carry_on) -> Iterator[Records]:
    """The records of the steps that wrote a value, in batches, the latest first."""
    while (end := timeline.last_write(cell)) > timeline.earliest:
        timeline.leap(end - 1)
        start = timeline.step
        batches = [
            records[~np.isnan(records["watched"])]
            for records in timeline.slices(end, LARGEST, cell, progress)
        ]
        yield np.concatenate(batches)[::-1]
        timeline.go_to(start)


def source_of(timeline: Timeline) -> tuple[Cell, int]:
    """The value that the latest update bootstrapped from, and the step that had last written it."""
    frame = timeline.frame()
    if frame.sweeps and frame.sweeps.backup:
        return _source_of_backup(timeline, frame, frame.sweeps)
    update = frame.update
    if not update or update.backup.state == NONE:
        raise InputError("There is no update here to follow back.")
    if update.experience.terminated:
        raise InputError("This is the source: the episode ended here, so the reward came with no bootstrap.")
    if timeline.step == timeline.earliest:
        raise InputError("History holds no earlier step.")
    timeline.go_to(timeline.step - 1)
    state, action = update.experience.next_state, update.backup.bootstrap_action
    row = timeline.q[state]
    cell = state, nth_best(row, highest(row), 0) if action == NONE else action
    return _last_written(timeline, cell)


def _source_of_backup(timeline: Timeline, frame: Frame, sweeps: SweepStatus) -> tuple[Cell, int]:
    """Of all the values that a backup rests on, the one that added most to it."""
    assert sweeps.backup
    shares = [
        (abs(chance * term.probability * term.value), term.state)
        for chance, terms in zip(sweeps.backup.policy, sweeps.backup.successors, strict=True)
        for term in terms
        if chance and not term.ends
    ]
    if not shares:
        raise InputError("This is the source: the episode ends here, so the value is the reward alone.")
    timeline.go_to(timeline.step - (1 if frame.settings.backups == "in-place" else sweeps.done))
    return _last_written(timeline, (max(shares)[1], 0))


def _last_written(timeline: Timeline, cell: Cell) -> tuple[Cell, int]:
    if not (step := timeline.last_write(cell)):
        raise InputError("This is the source: the value that it bootstrapped from had never been written.")
    if step < timeline.earliest:
        raise InputError(f"That value was written on step {step:,}, which history no longer holds.")
    return cell, step
