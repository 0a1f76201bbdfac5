"""A run's history in a saved file: some checkpoints, and all that the user did."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from qtui.agents.algorithms import PLANNERS, is_loaded
from qtui.agents.loop.records import NONE
from qtui.agents.run.env_replay import EnvReplay
from qtui.agents.run.history import Change, History, Move
from qtui.agents.run.learner import Snapshot
from qtui.agents.run.run import Run
from qtui.agents.saving.archive import Archive, Arrays, require
from qtui.agents.saving.checkpoints import SavedCheckpoint, pack_checkpoint, unpack_checkpoint
from qtui.agents.saving.fingerprint import fingerprint
from qtui.agents.saving.worlds import Count, are_alike
from qtui.agents.settings import LARGEST, Settings
from qtui.agents.timeline.breakpoints import MOST, Breakpoint, still_valid
from qtui.agents.user_rules.memory import has_changed_variables
from qtui.envs.world import World

MOST_CHECKPOINTS = 512
_CHECKPOINT_BYTES = 8_000_000  # unpacked; the first and the present one are kept whatever their size


class SavedChange(Struct):
    """A `Change` in the file's header, with its world as a place in the file's list."""

    step: Count
    world: Count
    settings: Settings


class SavedRun(Struct):
    """A run's entry in the file's header."""

    step: Count
    furthest: Count
    preset: str
    fingerprint: str
    breakpoints: Annotated[tuple[Breakpoint, ...], Meta(max_length=MOST)]
    checkpoints: Annotated[list[SavedCheckpoint], Meta(min_length=1, max_length=MOST_CHECKPOINTS)]
    changes: list[SavedChange]
    moves: list[tuple[Count, int, int]]  # the step, the action and the next action

    @property
    def replays(self) -> bool:
        """Whether this release takes the same steps from a checkpoint as the one that saved it."""
        same = self.fingerprint == _fingerprint_of(self.checkpoints, self.changes)
        return same and all(map(is_loaded, self.algorithms))

    @property
    def algorithms(self) -> set[str]:
        return {each.settings.algorithm for group in (self.checkpoints, self.changes) for each in group}


def _fingerprint_of(checkpoints: list[SavedCheckpoint], changes: list[SavedChange]) -> str:
    return fingerprint([kept.settings for kept in checkpoints] + [change.settings for change in changes])


def pack_run(run: Run, worlds: dict[World, int], folder: str, arrays: Arrays, *, whole: bool) -> SavedRun:
    """A run's entry in the header, with its arrays added to `arrays`.

    Unless `whole`, history begins and ends at the present step. `worlds` gains those that it needs.
    """

    def place(world: World) -> int:
        return worlds.setdefault(world, len(worlds))

    present, history = run.checkpoint(), run.history
    whole = (
        whole
        and not history.env_replay
        and not any(has_changed_variables(each.memory) for each in history.checkpoints)
    )
    snapshots = _thinned(history.checkpoints, present) if whole else [present]
    checkpoints = [
        pack_checkpoint(snapshot, place(snapshot.world), f"{folder}/step-{snapshot.cursor.step}", arrays)
        for snapshot in snapshots
    ]
    if whole:
        logged = [(step, change) for step, changes in sorted(history.changes.items()) for change in changes]
    else:
        logged = [(run.step, change) for change in history.changes.get(run.step, ())]
    changes = [SavedChange(step, place(change.world), change.settings) for step, change in logged]
    return SavedRun(
        step=run.step,
        furthest=history.furthest if whole else run.step,
        preset=run.preset,
        fingerprint=_fingerprint_of(checkpoints, changes),
        breakpoints=run.breakpoints,
        checkpoints=checkpoints,
        changes=changes,
        moves=[(step, *move) for step, move in sorted(history.moves.items()) if whole],
    )


def _thinned(checkpoints: Sequence[Snapshot], present: Snapshot) -> list[Snapshot]:
    """The present one, and others spread evenly from the first."""
    others = [snapshot for snapshot in checkpoints if snapshot.cursor.step != present.cursor.step]
    room = min(_CHECKPOINT_BYTES // max(s.whole_size for s in (*others, present)), MOST_CHECKPOINTS) - 1
    count = min(max(room, 1), len(others))
    kept = [others[index * len(others) // count].whole() for index in range(count)]
    return sorted([*kept, present], key=lambda snapshot: snapshot.cursor.step)


def unpack_run(saved: SavedRun, worlds: Sequence[World], folder: str, archive: Archive, budget: int) -> Run:
    steps = [checkpoint.cursor.step for checkpoint in saved.checkpoints]
    require(
        saved.step in steps and steps == sorted(set(steps)) and steps[-1] <= saved.furthest, "the history"
    )
    require(
        len({name in PLANNERS for name in saved.algorithms}) == 1, "the change between planning and learning"
    )
    live = worlds[0].model is None
    first, last = (steps[0], saved.furthest) if saved.replays and not live else (saved.step, saved.step)
    snapshots = [
        unpack_checkpoint(checkpoint, worlds, f"{folder}/step-{step}", archive)
        for step, checkpoint in zip(steps, saved.checkpoints, strict=True)
        if first <= step <= last
    ]
    env_replay = EnvReplay(worlds[0], snapshots[0].settings.seed, saved.step) if live else None
    history = History(snapshots[0], env_replay, budget)
    history.checkpoints, history.furthest = snapshots, last
    for change in sorted(saved.changes, key=lambda change: change.step):
        if first <= change.step <= last:
            history.log_change(change.step, Change(worlds[change.world], change.settings))
    for step, action, next_action in sorted(saved.moves):
        require(
            0 <= action < worlds[0].shape[1] and NONE <= next_action < worlds[0].shape[1], "a move by hand"
        )
        if first < step <= last:
            history.log_move(step, Move(action, next_action))

    run = Run(history, saved.step)
    require(all(0 <= point.hits <= LARGEST for point in saved.breakpoints), "a breakpoint")
    run.preset, run.breakpoints = saved.preset, still_valid(saved.breakpoints, run.world)
    return run


def check_alike(worlds: Sequence[World]) -> None:
    """One table serves all the worlds of a run."""
    for world in worlds[1:]:
        require(are_alike(world, worlds[0]), "an edited world")
