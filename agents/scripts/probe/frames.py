"""Telling the user's own code from libraries'."""

import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FrameType

_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen")
_OURS = str(Path(__file__).parents[1])
ENTRY = "_run_as_main"  # the function below which the stack is the script's


@cache
def is_users(file: str) -> bool:
    return not file.startswith((*_LIBRARIES, _OURS)) and "site-packages" not in file


def users_frames(frame: FrameType | None) -> Iterator[FrameType]:
    """From the innermost outwards."""
    while frame is not None and frame.f_code.co_name != ENTRY:
        if is_users(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back
