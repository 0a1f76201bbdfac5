"""A path as a person typed it."""

import os
from pathlib import Path


def typed_path(text: str | os.PathLike[str]) -> Path:
    """The path with `~` expanded. An unknown user's stays as it is, where `Path.expanduser` would raise."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
