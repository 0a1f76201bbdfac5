"""The viewers' own program. It draws each picture once, however many see it, and keys go first."""

import asyncio
import gc
import logging
import os
import pickle
import socket
import sys
from contextlib import closing
from time import monotonic
from weakref import WeakValueDictionary

from qtui.tui.debugger.insight import Interest
from qtui.tui.serving.limits import SMOOTH_FRAME
from qtui.tui.serving.log import log_to_file
from qtui.tui.serving.offer import Offer
from qtui.tui.serving.presenting.protocol import AudienceReport
from qtui.tui.serving.viewers.feed import PresenterFeed
from qtui.tui.serving.viewers.picture import Display, Picture
from qtui.tui.serving.viewers.sizes import FEW_SIZES, MOST_SIZES, Size, shared_size
from qtui.tui.serving.viewers.viewer import Viewer
from qtui.tui.serving.worker import TEMPLATE, Worker, WorkerConfig, next_arrival

_TICK = 0.04  # seconds
_FRAME_RATES = 30, 12  # for those who follow: the best, and the least that is aimed at
_FOLLOWERS_SHARE, _DETACHED_SHARE = 0.4, 0.25  # of a core
_SENDING = 0.0003  # seconds that one frame to one viewer costs, here and in the SSH server
_REST_AFTER_A_KEY = (
    4  # times as long as its drawing took, so that a held key or a dragged window starves nobody
)
_NICENESS = 2  # after the server and the presenter, and before the copies


class Audience:
    """All the viewers, and the scheduler of their pictures."""

    def __init__(self, offer: Offer, feed: PresenterFeed, template: Worker) -> None:
        self.offer, self.feed, self.template = offer, feed, template
        self.viewers: set[Viewer] = set()
        self._shared: WeakValueDictionary[Display, Picture] = WeakValueDictionary()
        self._work = asyncio.Event()
        self.crowded = self._shares_sizes = False
        self._poll, self._answers = 0, tuple[float, ...]()

    @property
    def copies(self) -> int:
        return sum(viewer.copy is not None for viewer in self.viewers)

    def size_for(self, terminal: Size) -> Size:
        return shared_size(terminal) if self._shares_sizes else terminal

    def picture_for(self, display: Display) -> Picture:
        """The one that follows the presenter."""
        return self._shared.get(display) or self._shared.setdefault(display, Picture(self.feed, display))

    def add_answer(self, answer: float) -> None:
        if len(self._answers) < self.offer.limits.guests:  # someone could join and answer again and again
            self._answers = tuple(sorted((*self._answers, answer)))

    def hurry(self, picture: Picture, at: float) -> None:
        picture.stale, picture.hurry_at = True, min(at, picture.hurry_at or at)
        self._work.set()

    async def serve(self, control: socket.socket) -> None:
        """Until the server has gone."""
        loop, closed = asyncio.get_running_loop(), asyncio.Event()

        def admit() -> None:
            if arrival := next_arrival(control):
                self.viewers.add(Viewer(self, arrival))
            else:
                loop.remove_reader(control)
                closed.set()

        loop.add_reader(control, admit)
        self._changed()
        async with asyncio.TaskGroup() as group:
            tasks = [*map(group.create_task, (self.feed.follow(self._changed), self._draw(), self._tick()))]
            await closed.wait()
            for task in tasks:
                task.cancel()

    def _changed(self) -> None:
        if (poll := self.feed.poll) and poll.number != self._poll:
            self._poll, self._answers = poll.number, ()
        for picture in (*self._shared.values(), *(viewer.picture for viewer in self.viewers)):
            picture.stale = True
        for viewer in [*self.viewers]:
            with viewer.guarded():
                viewer.heed_poll()
        self._work.set()

    async def _tick(self) -> None:
        while True:
            sizes = len({viewer.size for viewer in self.viewers})
            self._shares_sizes = sizes > (FEW_SIZES if self._shares_sizes else MOST_SIZES)
            for viewer in [*self.viewers]:
                with viewer.guarded():
                    viewer.tick()
            interests = {viewer.picture.interest for viewer in self.viewers if viewer.watching}
            self.feed.report(
                AudienceReport(
                    len(self.viewers),
                    self.copies,
                    frozenset(interests - {Interest()}),
                    self._poll,
                    self._answers,
                )
            )
            await asyncio.sleep(_TICK)

    async def _draw(self) -> None:
        """One picture at a time, with all input and output seen to in between."""
        loop = asyncio.get_running_loop()
        while True:
            self._work.clear()
            due = self._due_times()
            ready = [picture for picture, at in due.items() if at <= monotonic()]
            if picture := min(ready, key=lambda each: (each.hurry_at is None, due[each]), default=None):
                picture.view_state.animator.slow_link = self.crowded
                hurried, took = picture.hurry_at is not None, picture.draw()
                for viewer in [each for each in self.viewers if each.picture is picture]:
                    viewer.may_hurry_at = (
                        monotonic() + _REST_AFTER_A_KEY * took if hurried else viewer.may_hurry_at
                    )
                    with viewer.guarded():
                        viewer.refresh()
                await asyncio.sleep(0)
                continue
            timer = loop.call_later(min(due.values()) - monotonic(), self._work.set) if due else None
            await self._work.wait()
            if timer:
                timer.cancel()

    def _due_times(self) -> dict[Picture, float]:
        """When each stale picture may be drawn. The more there are to draw, the less often each is."""
        pictures = {viewer.picture for viewer in self.viewers if viewer.watching}
        shared, detached = (
            sum(each.seconds for each in pictures if each.follows is kind) for kind in (True, False)
        )
        shared += _SENDING * len(self.viewers)
        gap = min(max(shared / _FOLLOWERS_SHARE, 1 / _FRAME_RATES[0]), 1 / _FRAME_RATES[1])
        self.crowded = gap > SMOOTH_FRAME
        gaps = {True: gap, False: max(gap, detached / _DETACHED_SHARE)}
        return {
            each: each.drawn_at + gaps[each.follows] if each.hurry_at is None else each.hurry_at
            for each in pictures
            if each.stale
        }


async def _watch(config: WorkerConfig, control: socket.socket, template: Worker) -> None:
    def note_ready() -> None:
        """The show need not wait while the template warms up."""
        asyncio.get_running_loop().remove_reader(template.control)
        template.wait_until_ready()

    asyncio.get_running_loop().add_reader(template.control, note_ready)
    try:
        feed = await PresenterFeed.opened(socket.socket(fileno=config.feed))
    except EOFError:  # the presenter has gone
        return
    with closing(feed):
        await Audience(config.offer, feed, template).serve(control)


def _main(config: WorkerConfig) -> None:
    assert config.copies is not None
    os.nice(_NICENESS)
    with Worker(TEMPLATE, config.offer, copies=config.copies) as template:
        os.close(config.copies)
        gc.freeze()
        gc.set_threshold(10_000, 10, 100)  # a full collection would cost several frames
        control = socket.socket(fileno=config.control)
        control.send(b"+")
        asyncio.run(_watch(config, control, template))


if __name__ == "__main__":
    log_to_file()
    try:
        _main(pickle.load(sys.stdin.buffer))
    except Exception:
        logging.exception("The viewers' process crashed")
