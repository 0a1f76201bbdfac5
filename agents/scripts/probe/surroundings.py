"""What a script finds around it under qtui: nothing waits for a person, and what it prints is passed on."""

from __future__ import annotations

import builtins
import contextlib
import importlib.util
import io
import os
import sys
import time
import warnings
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, ClassVar

from . import events, gyms, loading
from .channel import CHANNEL, LOG, send


class _Printer(io.RawIOBase):
    """Keeps what is printed in order with the steps."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self.name = descriptor, ("<stdout>", "<stderr>")[descriptor - 1]

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any, /) -> int:
        data = bytes(data)
        if not CHANNEL.open:
            return os.write(self._descriptor, data)
        send(events.PRINTED, data)
        if len(data) > 4096:
            CHANNEL.flush()
        return len(data)


class _Keyboard(io.TextIOBase):
    """The terminal's keys are qtui's, so each line is asked of it."""

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        LOG.events.append((events.ASKED,))
        return CHANNEL.answer()

    def read(self, size: int | None = -1, /) -> str:
        return "".join(iter(self.readline, ""))

    def fileno(self) -> int:
        return 0


def _input(prompt: object = "", /) -> str:
    print(prompt, end="", flush=True)
    return sys.stdin.readline().rstrip("\r\n")


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__):
        with contextlib.suppress(Exception):
            stream.flush()  # type: ignore[union-attr]


def arrange(notebook: bool, exited: Callable[[object], None]) -> None:
    leave, sleep = os._exit, time.sleep

    def exit_at_once(status: int) -> None:
        exited(status)
        leave(status)

    for name, descriptor in (("stdout", 1), ("stderr", 2)):
        printer: Any = _Printer(descriptor)
        stream = io.TextIOWrapper(printer, "utf-8", "backslashreplace", newline="\n", write_through=True)
        setattr(sys, name, stream)
    sys.stdin, builtins.input = _Keyboard(), _input
    os._exit = exit_at_once  # type: ignore[assignment]
    time.sleep = lambda seconds: sleep(0)
    os.environ.update(MPLBACKEND="agg", SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")  # no windows
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="qtui_probe")
    sys.meta_path[:0] = gyms.GymFinder(), _AdaptingFinder()
    if notebook:
        vars(builtins).update(display=_display, get_ipython=_Inert)
    if importlib.util.find_spec("IPython") is None:
        sys.meta_path.append(_IPythonFinder())


def _adapt_matplotlib(matplotlib: Any) -> None:
    use = matplotlib.use
    matplotlib.use = lambda backend, **options: use("agg" if gyms.called_by_user() else backend, **options)


def _adapt_opencv(cv2: Any) -> None:
    vars(cv2).update(
        dict.fromkeys(("imshow", "namedWindow", "destroyAllWindows"), _Inert), waitKey=lambda *_: -1
    )


class _UnhurriedClock:
    """Pygame's clock, without the waiting."""

    def tick(self, framerate: float = 0) -> int:
        return round(1000 / framerate) if framerate else 0

    def get_fps(self) -> float:
        return 0.0


def _adapt_pygame(pygame: Any) -> None:
    vars(pygame.time).update(Clock=_UnhurriedClock, wait=int, delay=int)


def _adapt_tqdm(notebook: Any) -> None:
    """Its bars need a notebook's widgets."""
    plain = sys.modules["tqdm.std"]
    vars(notebook).update(
        tqdm=plain.tqdm, tqdm_notebook=plain.tqdm, trange=plain.trange, tnrange=plain.trange
    )


class _AdaptingFinder:
    """An import hook that adapts some packages just after they are imported."""

    ADAPTERS: ClassVar[dict[str, Callable[[Any], None]]] = {
        "gym": gyms.adapt,
        "gymnasium": gyms.adapt,
        "matplotlib": _adapt_matplotlib,
        "cv2": _adapt_opencv,
        "pygame": _adapt_pygame,
        "tqdm.notebook": _adapt_tqdm,
    }

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.ADAPTERS else None
        if spec and spec.loader and spec.origin and not loading.is_users(spec.origin):
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                execute(module)
                self.ADAPTERS[name](sys.modules[name])

            spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
            return spec
        return None


def _display(*objects: Any, **_: Any) -> None:
    for each in objects:
        print(each)


class _Inert:
    """Stands for a notebook's shell or one of its widgets."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Inert


class _IPythonFinder:
    """Serves `IPython.display`, which tutorials use to clear their output, to the user's own code alone."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name.partition(".")[0] != "IPython" or not gyms.called_by_user():
            return None
        return importlib.util.spec_from_loader(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: Any) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "IPython":  # Matplotlib asks these of any IPython that has been imported
            vars(module).update(get_ipython=lambda: None, version_info=(9, 0, 0, ""))
        else:
            vars(module).update(display=_display, __getattr__=_Inert().__getattr__)
