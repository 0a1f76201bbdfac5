"""The kinds of file that qtui writes, told apart by their contents, so that none replaces another file."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qtui.envs.catalog import BUILT_IN
from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path

PICTURE_AUTHOR = "Drawn by qtui"  # in each picture's metadata
RECORDING_AUTHOR = "Recorded by qtui"
QUIZ_AUTHOR = "Set by qtui quiz"

_END = 4096  # bytes that are read at each end of a file


class FileKind(NamedTuple):
    """A kind of output, and the pattern that is found at the ends of such a file."""

    name: str
    pattern: bytes

    def describes(self, path: Path) -> bool:
        with suppress(OSError, ValueError):  # a name may hold a NUL
            if path.is_file():
                with path.open("rb") as file:
                    head = file.read(_END)
                    file.seek(max(path.stat().st_size - _END, len(head)))
                    return bool(re.search(self.pattern, head + file.read(), re.DOTALL))
        return False

    def check_replaceable(self, path: Path) -> None:
        """Refuse unless nothing is there, or an empty file, or an earlier output of this kind."""
        with suppress(OSError):  # writing then says what is wrong
            if path.is_file() and path.stat().st_size and not self.describes(path):
                raise InputError(
                    f"{path} exists, and is not {self.name} that qtui wrote. "
                    "Choose another name, or delete the file first."
                )


SAVED_RUN = FileKind("a saved run", rb"\APK\x03\x04.{26}run\.json")
TABLE = FileKind("a table", rb"\Astate,[^\n]+\n0,|\A\x93NUMPY.{4}\{'descr': '<f8', [^(]+\(\d+, \d+\)")
COMPARISON = FileKind(
    "a comparison", rb"\Aalgorithm,alpha,[^\n]*(episode,mean_return|step,cumulative_reward),"
)
PICTURE = FileKind("a picture", rb"\A(\x89PNG|%PDF|<\?xml).*" + PICTURE_AUTHOR.encode())
RECORDING = FileKind("a recording", rb'\A(GIF89a|\{"version": 2).*' + RECORDING_AUTHOR.encode())
QUIZ = FileKind("a quiz", rb"\A# Predict the update.*" + QUIZ_AUTHOR.encode())


def names_a_saved_run(name: str) -> bool:
    """By its suffix or else its contents. A built-in world's name always means that world."""
    if name.lower().endswith(".qtui"):
        return True
    return name.lower() not in BUILT_IN and SAVED_RUN.describes(typed_path(name))
