"""Running a script under the probe, and hearing what it does."""

import codecs
import itertools
import json
import signal
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Literal, NamedTuple

from qtui.agents.scripts.following.assembly import StepAssembler
from qtui.agents.scripts.following.definitions import Definitions
from qtui.agents.scripts.following.process import GRACE, Event, EventBatch, ScriptProcess, python_to_use
from qtui.agents.scripts.following.runs import RunAssembler
from qtui.agents.scripts.following.steps import RunFacts, Steps
from qtui.agents.scripts.following.survey import needs_more, survey
from qtui.agents.scripts.probe import events
from qtui.envs.errors import InputError

LARGEST_FILE = 200_000_000  # bytes; a notebook holds its pictures
MOST_HELD = 50_000  # events that wait for a new update to be understood
PATIENCE = 2.0  # seconds that they wait, for someone who is watching
MUTE_AFTER = 2000  # calls, of a function that returns nothing like a step


class Ending(NamedTuple):
    """How a script ended."""

    how: Literal["finished", "stopped", "crashed"]
    message: str = ""  # for a crash: the exception, or what to do about it
    traceback: str = ""


class RunOver(NamedTuple):
    """The news that a run will have no more steps."""

    run: RunFacts


class Follower:
    """Starts a script at once. It gets only a little ahead of the calls of `listen`, and `close` ends it.

    `output` gets what the script prints, and the steps that it had taken. Any thread may call it.
    """

    def __init__(
        self,
        path: Path,
        arguments: Sequence[str] = (),
        *,
        q: str | None = None,
        python: str | None = None,
        output: Callable[[str, int], None] = lambda text, step: None,
        patience: float = float("inf"),
    ) -> None:
        _check_input(path, q)
        self.path, self.python = path, python_to_use(python)
        self.known = Definitions(q)
        self.steps = 0  # that have been handed on
        self.failure = ""  # qtui's own, after which the script runs on unfollowed
        self.asking = False  # the script waits for `answer`
        self.ending: Ending | None = None
        self._output, self._patience = output, patience
        self._decoders = [codecs.getincrementaldecoder("utf-8")("replace") for _ in range(2)]
        self._runs = itertools.count(1)
        self._threads: dict[int, StepAssembler] = defaultdict(
            lambda: StepAssembler(self.known, self._runs.__next__, self._hand_on)
        )
        self._held: dict[int, list[Event]] = defaultdict(list)
        self._held_since = 0.0
        self._news: list[Steps | RunOver] = []
        self._muted: set[object] = set()
        self._said: Ending | None = None
        self._process = ScriptProcess(
            self.python, path, arguments, q, lambda data: output(self._decoders[0].decode(data), self.steps)
        )

    @property
    def idle_steps(self) -> int:
        """Those of test games, and of episodes with no update."""
        return sum(thread.calls.idle for thread in self._threads.values())

    def listen(self, seconds: float) -> list[Steps | RunOver]:
        """Take in the next batch of events, if one comes in time, and return the steps that are complete."""
        if self.ending is None:
            self._take(self._process.take(seconds) or [])
            if self._said or self._process.over:
                self._finish(self._said)
        news, self._news = self._news, []
        return news

    def answer(self, line: str) -> None:
        """With its newline. An empty string is the end of the input."""
        self.asking = False
        self._process.order(events.ANSWER, line)

    def stop(self) -> list[Steps | RunOver]:
        """End the script, and return its last steps."""
        if self.ending is None:
            self._process.order(events.STOP)
            deadline = monotonic() + GRACE
            while (
                not self._process.over and (batch := self._process.take(deadline - monotonic())) is not None
            ):
                self._take(batch)
            self._process.end()
            self._finish(self._said or Ending("stopped"))
        return self.listen(0)

    def close(self) -> None:
        self._process.end()

    def why_no_table(self) -> str:
        if self.known.q:
            return f"--q {self.known.q} never named a table that was updated. Write it as the script would."
        return (
            "No update of a table of values was seen. If the script has one, name it with --q; "
            "for a network, pass a function that returns its values to Watch(env, q)."
        )

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Scripts do things that nobody foresaw. One that trips qtui up is reported as not judged."""
        try:
            yield
        except Exception as error:
            self._fail(error)

    def _fail(self, error: Exception) -> None:
        where = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{type(error).__name__}: {error}, at {Path(where.filename).name}:{where.lineno}"
        self.failure = (
            self.failure or f"A fault in qtui kept it from following the script to its end ({cause})."
        )

    def _take(self, batch: EventBatch) -> None:
        for thread, happened in batch:
            if thread == 0:
                for event in happened:
                    self.known.define(event)
                continue
            self._held_since = self._held_since if any(self._held.values()) else monotonic()
            self._held[thread] += happened
        urgent = monotonic() - self._held_since > self._patience
        for thread, held in self._held.items():
            waits = bool(held) and held[-1][0] in (events.ASKED, events.ENDED)
            if held and (waits or urgent or len(held) > MOST_HELD or not needs_more(self.known, held)):
                self._assemble(thread)

    def _assemble(self, thread: int) -> None:
        window, self._held[thread] = self._held[thread], []
        with self.guarded():
            survey(self.known, [] if self.failure else window)
        assembler = self._threads[thread]
        take = assembler.take
        for event in window:
            if event[0] < events.PRINTED:
                try:
                    if not self.failure:
                        take(event)
                except Exception as error:
                    self._fail(error)
            elif event[0] == events.PRINTED:
                pending = sum(len(run.numbers) for run in assembler.runs)
                self._output(self._decoders[1].decode(event[1]), self.steps + pending)
            elif event[0] == events.ASKED:
                self.asking = True
            elif event[0] == events.ENDED:
                self._said = Ending(*event[1:])
        for run in assembler.runs:
            self._hand_on(run, False, False)
        self._mute()

    def _hand_on(self, run: RunAssembler, complete: bool, over: bool) -> None:
        with self.guarded():
            for steps in run.batch(self.steps + 1, complete):
                self.steps += len(steps)
                self._news.append(steps)
        if over:
            self._news.append(RunOver(run.facts))

    def _mute(self) -> None:
        """Spare the script the logging of what has proved to be neither a step nor a table of values."""
        has_steps = any(call.is_step for call in self.known.calls.values())
        for call in self.known.calls.values():
            useless = not (call.results or call.resets) or (call.plays and has_steps)
            if useless and call.calls > MUTE_AFTER and call not in self._muted:
                self._muted.add(call)
                self._process.order(events.MUTE_CALL, call.number)
        for number, indexing in self.known.indexings.items():
            if indexing is None and number not in self._muted:
                self._muted.add(number)
                self._process.order(events.MUTE_STORE, number)

    def _finish(self, ending: Ending | None) -> None:
        for thread in list(self._held):
            self._assemble(thread)
        for assembler in self._threads.values():
            with self.guarded():
                assembler.close()
        status = self._process.end(patience=GRACE * 4)  # it may still be closing its files
        self.asking = False
        self.ending = ending or self._said or self._death(status)

    def _death(self, status: int) -> Ending:
        if not self._process.greeted:
            return Ending(
                "crashed", f"qtui's probe did not start in {self.python}. It needs Python 3.9 or later."
            )
        cause = f"status {status}"
        with suppress(ValueError):
            cause = signal.Signals(-status).name
        return Ending("crashed", f"The script's Python ended abruptly, with {cause}.")


def _check_input(path: Path, q: str | None) -> None:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"{path} is too large for a script: the limit is {LARGEST_FILE // 10**6} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the script {path}: {error.strerror}.") from None
    if path.suffix == ".ipynb":
        try:
            notebook = json.loads(data)
            list(notebook["cells"] if "cells" in notebook else notebook["worksheets"])
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InputError(f"{path} is not a notebook: it is not JSON with a list of cells.") from None
    try:
        compile(q or "0", "--q", "eval")
    except (SyntaxError, ValueError):
        raise InputError(f"--q {q!r} is not a Python expression.") from None
