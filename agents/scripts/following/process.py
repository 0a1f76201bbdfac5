"""The child process in which a script runs under the probe."""

import json
import marshal
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any

from qtui.agents.scripts.probe import events
from qtui.envs.errors import InputError

GRACE = 0.5  # seconds for a stopped script to send its last events
_START = Path(events.__file__).with_name("start.py")

Event = tuple[Any, ...]
EventBatch = list[tuple[int, list[Event]]]  # by thread


def python_to_use(named: str | None) -> str:
    """The one named, or that of the activated environment, or else qtui's own."""
    if named:
        path = os.path.expanduser(named)  # noqa: PTH111 (Path's raises for an unknown user)
        if found := _python_in(path) or shutil.which(path):
            return str(Path(found).absolute())
        raise InputError(f"--python {named} is neither a Python nor an environment's folder.")
    folders = filter(None, map(os.environ.get, ("VIRTUAL_ENV", "CONDA_PREFIX")))
    return next(filter(None, map(_python_in, folders)), sys.executable)


def _python_in(folder: str) -> str | None:
    paths = (Path(folder, name) for name in ("bin/python", "Scripts/python.exe", "python.exe"))
    return next((str(path) for path in paths if path.is_file()), None)


class ScriptProcess:
    """`stray_output` is called, from another thread, with what bypasses the script's `sys.stdout`."""

    def __init__(
        self,
        python: str,
        path: Path,
        arguments: Sequence[str],
        q: str | None,
        stray_output: Callable[[bytes], None],
    ) -> None:
        self.greeted = False  # the probe has started
        self.over = False  # all its events have been taken
        self._batches: SimpleQueue[EventBatch | None] = SimpleQueue()
        self._ordering = threading.Lock()
        try:
            self._child = subprocess.Popen(
                [python, str(_START), json.dumps([str(path), list(arguments), q])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # so that it has no terminal, and ends with all that it starts
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # on Windows, a console of its own
            )
        except OSError as error:
            raise InputError(f"Cannot start {python}: {error.strerror}.") from None
        self._relay = threading.Thread(target=_relay, args=(self._child.stderr, stray_output), daemon=True)
        self._relay.start()
        threading.Thread(target=self._read, args=(self._child.stdout,), daemon=True).start()

    def take(self, seconds: float) -> EventBatch | None:
        """The next batch, if one comes in time. Taking it lets the script go on."""
        try:
            batch = self._batches.get(timeout=max(seconds, 0))
        except Empty:
            return None
        self.over = batch is None
        self.order(events.MORE)
        return batch

    def order(self, name: str, argument: object = None) -> None:
        assert self._child.stdin
        with self._ordering, suppress(OSError, ValueError):
            self._child.stdin.write(json.dumps([name, argument]).encode() + b"\n")
            self._child.stdin.flush()

    def end(self, patience: float = 0) -> int:
        """End the script and whatever it has started, after `patience` seconds. Returns its exit status."""
        child = self._child
        with suppress(subprocess.TimeoutExpired):
            if patience:
                child.wait(patience)
        if child.stdin and not child.stdin.closed:
            _kill_with_descendants(child)
            with suppress(OSError):
                child.stdin.close()
        status = child.wait()
        self._relay.join(GRACE)
        return status

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(EOFError, ValueError):
            self.greeted = any(line.endswith(events.GREETING) for line in pipe)
            while len(head := pipe.read(events.LENGTH.size)) == events.LENGTH.size:
                self._batches.put(marshal.loads(pipe.read(*events.LENGTH.unpack(head))))
        self._batches.put(None)


def _relay(pipe: Any, output: Callable[[bytes], None]) -> None:
    with pipe:
        while data := pipe.read1(65536):
            output(data)


def _kill_with_descendants(child: "subprocess.Popen[bytes]") -> None:
    if child.poll() is None:
        import psutil

        with suppress(psutil.Error):
            for descendant in psutil.Process(child.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
        child.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)  # those whose parent has already gone
