"""What a script finds around it under qtui. All is put back afterwards."""

import builtins
import io
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from qtui.agents.scripts.probe import current
from qtui.agents.scripts.probe.frames import is_users
from qtui.agents.scripts.probe.old_gym import GymImporter
from qtui.agents.scripts.probe.recorder import Recorder
from qtui.agents.scripts.probe.taps import tap
from qtui.envs.ids import current_id

Say = Callable[[str], None]


class Sink(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, output: Say) -> None:
        self._output = output

    def write(self, text: str) -> int:
        self._output(text)
        return len(text)

    def reconfigure(self, **_: Any) -> None:
        pass

    @property
    def buffer(self) -> "_ByteSink":
        """A new one each time, since a script's own `TextIOWrapper` closes it."""
        return _ByteSink(self._output)


class _ByteSink(io.BufferedIOBase):
    def __init__(self, output: Say) -> None:
        self._output = output

    def writable(self) -> bool:
        return True

    def write(self, data: Any, /) -> int:
        self._output(bytes(data).decode(errors="replace"))
        return len(data)


class _Keyboard(io.TextIOBase):
    """The terminal's keys are qtui's."""

    def __init__(self, answer: Callable[[], str]) -> None:
        self._answer = answer

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return f"{self._answer()}\n"

    def read(self, size: int | None = -1, /) -> str:
        return self.readline()


@contextmanager
def surroundings(
    path: Path,
    arguments: Sequence[str],
    recorder: Recorder,
    output: Say,
    note: Say,
    answer: Callable[[], str],
) -> Iterator[ModuleType]:
    """Yields the script's `__main__`."""
    import gymnasium

    def ask(prompt: object = "") -> str:
        output(f"{prompt}\n")
        return answer()

    def system(command: str) -> int:
        """Tutorials call `clear`, which would wipe qtui's screen."""
        pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        done = subprocess.run(command, shell=True, stderr=subprocess.STDOUT, **pipes)
        output(done.stdout.decode(errors="replace"))
        return int(done.returncode << 8 if os.name == "posix" else done.returncode)

    main = ModuleType("__main__")
    main.__file__ = str(path.absolute())
    folder, make = path.resolve().parent, _following_make(recorder, note)
    replacements: list[tuple[Any, str, Any]] = [
        (current, "recorder", recorder),
        (sys, "argv", [str(path), *arguments]),
        (sys, "path", [str(folder), *sys.path]),
        (sys, "meta_path", [GymImporter(note), *sys.meta_path]),
        (sys, "stdout", Sink(output)),
        (sys, "stderr", Sink(output)),
        (builtins, "input", ask),
        (os, "system", system),
        (time, "sleep", _skipped_in_this_thread(time.sleep)),
        (gymnasium, "make", make),
        (gymnasium.envs.registration, "make", make),
    ]
    if sys.stdin and sys.stdin.isatty():
        replacements.append((sys, "stdin", _Keyboard(answer)))
    if threading.current_thread() is not threading.main_thread():
        replacements.append((signal, "signal", _skipped_in_this_thread(signal.signal)))
    os.environ["MPLBACKEND"] = "agg"  # plt.show() returns at once
    with ExitStack() as undo:
        undo.callback(os.chdir, Path.cwd())
        undo.callback(_forget_modules, folder, set(sys.modules))
        undo.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        sys.modules["__main__"] = main
        for owner, name, value in replacements:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield main


def _skipped_in_this_thread(function: Callable[..., Any]) -> Callable[..., Any]:
    thread = threading.current_thread()
    return lambda *arguments: None if threading.current_thread() is thread else function(*arguments)


def _following_make(recorder: Recorder, note: Say) -> Callable[..., Any]:
    import gymnasium

    make, thread = gymnasium.make, threading.current_thread()

    def following_make(id: Any, *arguments: Any, **options: Any) -> Any:
        if threading.current_thread() is not thread or recorder.busy:
            return make(id, *arguments, **options)  # qtui's own, not the script's
        newer, retired = current_id(id, gymnasium.registry) if isinstance(id, str) else ("", ())
        if retired:
            note(retired[0])
            id = newer
        if options.get("render_mode") == "human":
            note("The script's window (render_mode='human') was not opened.")
            options["render_mode"] = None
            env = make(id, *arguments, **options)
            vars(env)["render"] = lambda: None
        else:
            env = make(id, *arguments, **options)
        tap(env, recorder)
        return env

    return following_make


def _forget_modules(folder: Path, known: set[str]) -> None:
    """So that running a script again imports its own modules afresh."""
    for name in set(sys.modules) - known:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        own = file and is_users(file) and Path(file).is_relative_to(folder) and not name.startswith("qtui.")
        if own or name.partition(".")[0] == "gym":
            del sys.modules[name]
