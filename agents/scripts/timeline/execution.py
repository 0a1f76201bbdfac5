"""A script in a thread of its own, which runs only as far as it is let."""

import random
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NamedTuple

import numpy as np

from qtui.agents.scripts.probe.follower import Ending, Follower
from qtui.agents.scripts.probe.recorder import Stop
from qtui.agents.scripts.probe.steps import Steps
from qtui.agents.scripts.timeline.transcript import Transcript
from qtui.envs.errors import InputError
from qtui.envs.world import World

_GRACE = 0.5  # seconds for a stopped script to unwind, before it is left behind


class StepBatch(NamedTuple):
    steps: Steps
    world: World
    era: int  # rises when the script moves to another environment; within one, a world can only grow
    episode_over: bool  # after the last of the steps
    last: bool  # the script has ended, and its ending comes next


class Asked(NamedTuple):
    prompt: str


News = StepBatch | Asked | Ending


class Execution:
    def __init__(self, path: Path, arguments: Sequence[str], q: str | None) -> None:
        self.follower = Follower(path, arguments, self._hand_on, q=q, output=self.write, answer=self._ask)
        self.follower.every = 1
        self.transcript = Transcript()
        self.under_way = True  # else it waits to be let go on, or has ended
        self._news: SimpleQueue[News | BaseException] = SimpleQueue()
        self._replies: SimpleQueue[str | None] = SimpleQueue()
        self._world: World | None = None
        self._era, self._shape = -1, (0, 0)
        # A daemon, since a script that will not stop must not keep qtui alive.
        self._thread = threading.Thread(target=self._run, name="script", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def let_run(self, steps: int, episodes: int) -> None:
        """For one batch, which ends with this many steps or once `episodes` are over."""
        self.follower.every, self.follower.recorder.last_episode = steps, episodes
        self.reply("")

    def reply(self, text: str) -> None:
        self.under_way = True
        self._replies.put(text)

    def news(self, seconds: float) -> News | None:
        """If none comes in time, the script is told to report at its next step."""
        try:
            news = self._news.get(timeout=seconds)
        except Empty:
            self.follower.every = 1
            return None
        self.under_way = isinstance(news, StepBatch) and news.last
        if isinstance(news, BaseException):
            raise news
        return news

    def write(self, text: str) -> None:
        self.transcript.write(text, self.follower.recorder.taken)

    def close(self) -> None:
        self.follower.stop()
        self._replies.put(None)
        if self._thread.is_alive():
            self._thread.join(_GRACE)

    def _run(self) -> None:
        try:
            ending = self.follower.run()
            self.transcript.add_traceback(ending.traceback, self.follower.recorder.taken)
            self._news.put(ending)
        except InputError as error:
            self._news.put(Ending("stopped", str(error)))
        except BaseException as error:
            self._news.put(error)

    def _hand_on(self, steps: Steps) -> None:
        recorder, last = self.follower.recorder, not self.follower.in_script
        if self._world is None or (self._era, self._shape) != (recorder.era, steps.before.shape[1:]):
            with _random_numbers_kept():
                self._world = self.follower.world()
            self._era, self._shape = recorder.era, self._world.shape
        over = recorder.episodes > steps.episode[-1] and recorder.steps == recorder.flushed
        ends = (last or recorder.observing) and (steps.terminated[-1] or steps.truncated[-1])
        batch = StepBatch(steps, self._world, self._era, bool(over or ends), last)
        if last:
            self._news.put(batch)
        else:
            self._wait_after(batch)

    def _ask(self) -> str:
        self.follower.recorder.catch_up()
        self.follower.every = 1
        lines = self.transcript.lines()
        answer = self._wait_after(Asked(lines[-1].text if lines else ""))
        self.write(f"{answer}\n" if answer else "")
        return answer

    def _wait_after(self, news: News) -> str:
        with _random_numbers_kept():
            self._news.put(news)
            if self.follower.recorder.stopped or (reply := self._replies.get()) is None:
                raise Stop
        return reply


@contextmanager
def _random_numbers_kept() -> Iterator[None]:
    """The shared generators are the script's, but a test steps a copy of its environment."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
