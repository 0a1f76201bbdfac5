"""Keeping the run for `--last` while the app goes on."""

import threading
from collections.abc import Callable, Hashable
from itertools import count
from pathlib import Path
from time import thread_time
from typing import NamedTuple

from qtui.agents.timeline.editable import EditableTimeline
from qtui.envs.world import World

PERIOD = 10.0  # seconds between saves of a run that keeps changing
_REST, _LONGEST_REST = 4, 2.0  # between writes: times as long as one took, and seconds at most
_DRAFT = -1  # the slot of a drawing that is still in the editor

Draft = Callable[[], World | None]  # makes a world of a drawing, which may be slow


class _Copy(NamedTuple):
    """A fork that waits to be written."""

    timeline: EditableTimeline
    step: int
    draft: Draft | None = None


class Autosave:
    """A thread that writes forks of the timeline, so that neither keys nor learning wait for the disk.

    Each save replaces the last one in its slot. A new slot begins when a run is left or loses a drawing.
    `keep`, `leave` and `keep_draft` belong to the thread that owns the timeline.
    """

    def __init__(self) -> None:
        self.trouble = ""  # why the latest save failed
        self._new_slots = count()
        self._slot: int | None = None
        self._left: dict[Hashable, int] = {}  # the slots that undo may come back to, by revision
        self._drawings: frozenset[str] = frozenset()
        self._latest: object = None
        self._files: dict[int, Path] = {}
        self._waiting: dict[int, _Copy | None] = {}  # None deletes the slot's file
        self._news = threading.Condition()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._serve, name="autosave", daemon=True)

    def start(self, remind: Callable[[], object]) -> None:
        """`remind` is called every so often, and should have the timeline's thread call `keep`."""
        self._remind = remind
        self._thread.start()

    def keep(self, timeline: EditableTimeline, step: int) -> None:
        """Have it written as it is now, standing at `step`, unless there is nothing new in it."""
        if timeline.as_opened or not timeline.has_work:
            return
        drawings = timeline.drawings
        if self._slot is None or not drawings >= self._drawings:
            self._slot = self._left.pop(timeline.revision, next(self._new_slots))
        self._drawings = drawings
        if (latest := (timeline.bookmark, step)) != self._latest or self.trouble:
            self._latest = latest
            self._queue(self._slot, _Copy(timeline.fork(), step))

    def leave(self, timeline: EditableTimeline) -> None:
        """Keep a timeline that is about to be replaced, in a file that its successor will leave alone."""
        self.keep(timeline, timeline.step)
        if self._slot is not None:
            self._left = dict([*self._left.items()][-1:]) | {timeline.revision: self._slot}
        self._slot = None

    def keep_draft(self, timeline: EditableTimeline, draft: Draft | None) -> None:
        """Keep the run as it would be with the drawing in the editor. None says that there is none."""
        self.keep(timeline, timeline.step)  # first, so that the draft is the latest
        self._queue(_DRAFT, _Copy(timeline.fork(), timeline.step, draft) if draft else None)

    @property
    def has_kept(self) -> bool:
        return bool(self._files)

    def close(self) -> None:
        """Write all that waits."""
        with self._news:
            self._closed.set()
            self._news.notify()
        self._thread.join()

    def _queue(self, slot: int, copy: _Copy | None) -> None:
        with self._news:
            self._waiting.pop(slot, None)
            self._waiting[slot] = copy
            self._news.notify()

    def _serve(self) -> None:
        while self._waiting or not self._closed.is_set():
            with self._news:
                self._news.wait_for(lambda: self._waiting or self._closed.is_set(), PERIOD)
                waiting, self._waiting = self._waiting, {}
            if not waiting:
                self._remind()
                continue
            began, trouble = thread_time(), ""
            for slot, copy in waiting.items():
                try:
                    if copy or not trouble:  # a draft stays until its run is safe
                        self._write(slot, copy)
                except Exception as error:  # whatever it is, the next save must still be tried
                    trouble = f"The run could not be kept for --last. {error}"
            self.trouble = trouble
            self._closed.wait(min(_REST * (thread_time() - began), _LONGEST_REST))

    def _write(self, slot: int, copy: _Copy | None) -> None:
        from qtui.agents.saving.last import discard, keep_last  # late: the first paint needs none of it

        earlier = self._files.get(slot)
        world = copy.draft() if copy and copy.draft else None
        if copy and (world or not copy.draft):
            copy.timeline.go_to(copy.step)
            if world:
                copy.timeline.redraw(world)
            self._files[slot] = keep_last(copy.timeline, instead_of=earlier)
        elif earlier:
            discard(earlier)
