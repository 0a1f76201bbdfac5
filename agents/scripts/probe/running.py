"""Running a script as `python` would, and telling qtui how it ended."""

from __future__ import annotations

import builtins
import json
import os
import sys
import threading
import traceback
from importlib.machinery import PathFinder
from types import ModuleType

from . import events, hints, hooks, loading, surroundings
from .channel import CHANNEL, LOG
from .names import place_text
from .nodes import PREFIX

_PIP_NAMES = {"cv2": "opencv-python", "PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"}


def run(options: str) -> None:
    script, arguments, expression = json.loads(options)
    path = os.path.abspath(script)
    CHANNEL.orders.update({events.MUTE_STORE: hooks.mute, events.MUTE_CALL: hooks.MUTED_CALLS.add})
    CHANNEL.connect()
    vars(builtins).update({PREFIX + name: hook for name, hook in hooks.BY_NAME.items()})
    if expression:
        hints.GIVEN.expression, hints.GIVEN.name = compile(expression, "--q", "eval"), expression
        hints.GIVEN.active = True
    hints.serve_where_missing()
    sys.meta_path.insert(sys.meta_path.index(PathFinder), loading.RewritingFinder())
    surroundings.arrange(path.endswith(".ipynb"), _exited)
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__builtins__=builtins)
    if path.endswith(".ipynb"):
        os.chdir(os.path.dirname(path))  # as Jupyter does
    else:
        main.__file__ = path
    sys.argv = [script, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    try:
        for code in loading.parts_of(path):
            exec(code, vars(main))
        for thread in threading.enumerate():
            if (
                not thread.daemon
                and thread is not threading.current_thread()
                and "Executor" not in thread.name
            ):
                thread.join()
    except SystemExit as leaving:
        _exited(leaving.code)
    except BaseException as error:
        _end("crashed", *_crash(error))
    else:
        if hints.GIVEN.active and hints.GIVEN.function:
            hints.GIVEN.compare()
        _end("finished")


def _exited(code: object) -> None:
    _end(*(("crashed", f"The script exited with {code!r}.") if code else ("finished",)))


def _end(how: str, message: str = "", trace: str = "") -> None:
    surroundings.flush_streams()
    CHANNEL.flush(wait=False)
    LOG.events.append((events.ENDED, how, message, trace))
    CHANNEL.flush(wait=False)


def _crash(error: BaseException) -> tuple[str, str]:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [
        frame for frame in report.stack if not frame.filename.startswith((loading.PROBE, "<frozen importlib"))
    ]
    places = [(frame.filename, frame.lineno) for frame in report.stack if loading.is_users(frame.filename)]
    if isinstance(error, SyntaxError) and error.filename:
        report.stack[:] = report.stack if places else []
        places.append((error.filename, error.lineno))
    where = "".join(f" at {place_text(*last)}" for last in places[-1:])
    cause = error if isinstance(error, ModuleNotFoundError) else error.__cause__
    if isinstance(cause, ModuleNotFoundError) and cause.name and "." not in cause.name:
        message = (
            f"The script needs {cause.name}{where}, which {sys.executable} does not have. Name the script's "
            f"own Python with --python, or run `{sys.executable} -m pip install "
            f"{_PIP_NAMES.get(cause.name, cause.name)}`."
        )
    else:
        message = f"The script crashed{where}: {type(error).__name__}: {error}{_advice(error)}"
    return message, "".join(report.format())


def _advice(error: BaseException) -> str:
    """For a script that was written for the other of Gym's two interfaces."""
    if isinstance(error, ValueError) and "too many values to unpack (expected 4" in str(error):
        return ". If that is env.step, it returns five values: state, reward, terminated, truncated and info."
    frames = [
        frame
        for frame, _ in traceback.walk_tb(error.__traceback__)
        if loading.is_users(frame.f_code.co_filename)
    ]
    for name, value in (
        frames[-1].f_locals.items() if frames and isinstance(error, (LookupError, TypeError)) else ()
    ):
        if type(value) is tuple and len(value) == 2 and type(value[1]) is dict and name.isidentifier():
            return f". {name} holds a pair, as reset() returns it. Unpack it: {name}, info = env.reset()."
    return ""
