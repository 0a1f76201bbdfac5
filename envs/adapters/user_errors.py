"""Errors in a user's own code, reported as bad input."""

import contextlib
import importlib
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import gymnasium

from qtui.envs.adapters.plain import plain_text
from qtui.envs.errors import InputError

_NOT_THEIRS = (
    str(Path(__file__).parents[1]),
    str(Path(gymnasium.__file__).parent),
    str(importlib.__file__),
    contextlib.__file__,
    "<",
)


@contextlib.contextmanager
def reporting_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        report(doing, error)


def report(doing: str, error: BaseException) -> NoReturn:
    """Raise the error as an `InputError`, unless it is one."""
    if isinstance(error, InputError):
        raise error
    # Gymnasium raises a constructor's TypeError again, which loses where it came from.
    cause = error.__cause__ if type(error.__cause__) is type(error) else error
    frames = traceback.extract_tb(cause.__traceback__ if cause else None)
    theirs = [frame for frame in frames if not frame.filename.startswith(_NOT_THEIRS)]
    place = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
    what = " ".join(plain_text(str(cause)).split())[:300]
    raise InputError(f"{doing} failed with {type(cause).__name__}: {what}{place}") from error
