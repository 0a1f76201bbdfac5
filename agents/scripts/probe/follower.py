"""Running a script as `python` would, and following its steps."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Literal, NamedTuple

from qtui.agents.scripts.probe.frames import is_users
from qtui.agents.scripts.probe.recorder import Recorder, Stop
from qtui.agents.scripts.probe.steps import Steps
from qtui.agents.scripts.probe.surroundings import surroundings
from qtui.envs.errors import InputError
from qtui.envs.world import World

_PIP_NAMES = {"cv2": "opencv-python", "PIL": "pillow", "sklearn": "scikit-learn", "yaml": "pyyaml"}


class Ending(NamedTuple):
    how: Literal["finished", "stopped", "crashed"]
    message: str = ""  # for a crash: the exception, or what to do about it
    traceback: str = ""


class Follower:
    """Runs one script, in whichever thread calls `run`.

    `hook` is called in that thread with each batch of up to `every` steps. It may block, which pauses the
    script, or raise `Stop`, which ends it. `output` gets what the script prints; `answer` feeds its input().
    """

    def __init__(
        self,
        path: Path,
        arguments: Sequence[str],
        hook: Callable[[Steps], None],
        *,
        q: str | None = None,
        output: Callable[[str], None] = lambda text: None,
        answer: Callable[[], str] = lambda: "",
    ) -> None:
        try:
            self._source = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read the script {path}: {error.strerror}.") from None
        if path.suffix == ".ipynb":
            raise InputError(
                f"{path} is a notebook. Make a script of it: jupyter nbconvert --to script {path}"
            )
        self.path, self.arguments = path, arguments
        self.recorder = Recorder(hook, q)
        self.notes: list[str] = []
        self._output, self._answer = output, answer
        self._running: int | None = None  # the thread, while it is in the script
        self._leaving = threading.Lock()

    @property
    def every(self) -> int:
        return self.recorder.every

    @every.setter
    def every(self, steps: int) -> None:
        self.recorder.every = steps

    @property
    def in_script(self) -> bool:
        """False for the last batch, which comes when the script has ended."""
        return self._running is not None

    def run(self) -> Ending:
        """Raises what the hook raised, other than Stop, and InputError if `q` names no table."""
        recorder = self.recorder
        with surroundings(
            self.path, self.arguments, recorder, self._output, self._note, self._answer
        ) as main:
            try:
                ending = self._run_as_main(main)
            except Stop:
                ending = Ending("stopped")
            with suppress(Stop):
                recorder.finish()
        if recorder.failure is not None:
            raise recorder.failure
        if recorder.finder.expression and recorder.axes and recorder.steps and not recorder.finder.leader:
            states, actions = recorder.axes.shape
            raise InputError(
                f"--q {recorder.finder.expression!r} never named a table of {states} × {actions} values. "
                "Write it as the script would where it calls env.step, such as Q or agent.q_table."
            )
        return ending

    def stop(self) -> None:
        """End the script from another thread, even between steps. A hook that blocks must be released too."""
        with self._leaving:
            self.recorder.stopped = True
            if self._running is not None and not self.recorder.busy:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._running), ctypes.py_object(Stop)
                )

    def abandon(self) -> None:
        """Hand on the last steps of a script that `stop` could not end: it blocks, or catches everything."""
        if not self.recorder.busy:
            with suppress(Stop):
                self.recorder.finish()

    def world(self) -> World:
        """The world of the latest steps."""
        from qtui.agents.scripts.probe.world import world_of

        return world_of(self.recorder, self.path.name)

    def why_no_table(self) -> str:
        """Empty if the steps come with the one table that the script learns in."""
        finder = self.recorder.finder
        if finder.rivals:
            return f"Several tables learn side by side: {', '.join(finder.rivals)}. Name one with --q."
        if self.recorder.steps:
            return (
                ""
                if finder.leader
                else (
                    "No Q-table was found: nothing has a value for each state and action. "
                    "Name it with --q, or pass a function that returns it to Watch(env, q)."
                )
            )
        if self.recorder.untabular:
            return (
                "The environment's states or actions are not discrete, or too many for a table. "
                "Call observe(...) after each update, with the states that the table uses."
            )
        return (
            "The script took no step in an environment from gymnasium.make. "
            "Wrap one built by hand in Watch(env, q), or call observe(...) after each update."
        )

    def _run_as_main(self, main: ModuleType) -> Ending:
        try:
            try:
                self._running = threading.get_ident()
                exec(compile(self._source, main.__file__ or "", "exec", dont_inherit=True), vars(main))
            finally:
                with self._leaving:
                    self._running = None
        except SystemExit as leaving:
            if leaving.code:
                return Ending("crashed", f"The script exited with {leaving.code!r}.")
        except (Exception, KeyboardInterrupt) as error:
            return _crash(error)
        return Ending("stopped" if self.recorder.stopped else "finished")

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def _crash(error: BaseException) -> Ending:
    report = traceback.TracebackException.from_exception(error)
    ours = str(Path(__file__).parents[1])
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    cause = error if isinstance(error, ModuleNotFoundError) else error.__cause__
    if isinstance(cause, ModuleNotFoundError) and cause.name and "." not in cause.name:
        message = (
            f"The script needs {cause.name}, a package that is missing where qtui is installed. Add it with "
            f"`{sys.executable} -m pip install {_PIP_NAMES.get(cause.name, cause.name)}`, "
            "or install qtui into the script's own environment."
        )
    else:
        places = [f" at {Path(f.filename).name}:{f.lineno}" for f in report.stack if is_users(f.filename)]
        message = f"The script crashed{''.join(places[-1:])}: {type(error).__name__}: {error}"
    return Ending("crashed", message, "".join(report.format()))
