"""What the files of maps, MDPs and lessons share: reading their text, and naming the line of a fault."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from qtui.envs.errors import InputError, unknown
from qtui.envs.paths import typed_path

MAX_FILE_BYTES = 5_000_000


def read_text(path: str | PathLike[str]) -> str:
    try:
        with typed_path(path).open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {_quoted(path)}: {getattr(error, 'strerror', error)}.") from None
    with in_file(path):
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"A world's file can have at most {MAX_FILE_BYTES // 10**6} MB.")
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"line {line} is not UTF-8 text. Save the file as UTF-8.") from None


def with_line_feeds(text: str) -> str:
    """The text with each line ending in a bare line feed, and no byte-order mark."""
    text = re.sub(r"\r+\n?", lambda end: "\n" if end[0][-1] == "\n" else "\n" * len(end[0]), text)
    return text.removeprefix("\ufeff")


def key_pattern(key: str) -> re.Pattern[str]:
    """A pattern for where a TOML key is given its value, or heads a table."""
    return re.compile(rf"""^[ \t\[]*+["']?{re.escape(key)}["']?[ \t]*[=\].]""", re.MULTILINE | re.IGNORECASE)


def parse_toml(text: str) -> dict[str, Any]:
    """The file's table, with its keys in lower case."""
    try:
        return with_lower_case_keys(tomllib.loads(text))
    except RecursionError:
        raise InputError("Its lists are nested too deeply.") from None
    except ValueError as error:
        raise InputError(f"This is not valid TOML: {str(error)[:200]}.") from None


def toml_table(text: str, known: tuple[str, ...]) -> dict[str, Any]:
    """The file's table, all of whose keys are `known`."""
    table = parse_toml(text)
    for name in table:
        if name not in known:
            with at_key(name[:80], text):
                raise unknown("key", name[:80], known)
    return table


def with_lower_case_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    lowered = {name.lower(): value for name, value in table.items()}
    if len(lowered) < len(table):
        raise InputError("two keys differ only in letter case")
    return lowered


def in_file(path: str | PathLike[str]) -> AbstractContextManager[None]:
    return prefixed(f"{_quoted(path)}: ")


def _quoted(path: str | PathLike[str]) -> str:
    """With control characters escaped, but not the backslashes of a Windows path."""
    return repr(str(Path(path))).replace("\\\\", "\\")


def at_key(key: str, text: str) -> AbstractContextManager[None]:
    """A context whose errors name the line of this TOML key."""
    found = key_pattern(key).search(text)
    line = found and text.count("\n", 0, found.start()) + 1
    return prefixed(f"line {line}: " if line else "")


@contextmanager
def prefixed(prefix: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None
