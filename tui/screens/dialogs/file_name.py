"""Asking where to save."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path
from qtui.envs.world import World
from qtui.tui.screens.dialogs.prompt import Prompt


def save_prompt(
    title: str,
    about: str,
    suggestion: str,
    write: Callable[[Path], object],
    check: Callable[[Path], object] = lambda path: None,
) -> Prompt[Path]:
    """A bare name gets the suggested suffix. A file to replace must pass `check`, and takes two Enters."""
    warned: set[Path] = set()

    def accept(text: str) -> Path:
        path = typed_path(text.strip())
        if not path.name or "\0" in text:
            raise InputError("Type a file name.")
        path = path if path.suffix else path.with_name(path.name + Path(suggestion).suffix)
        check(path)
        if os.path.lexists(path) and path not in warned:
            warned.add(path)
            raise InputError(f"{path} exists. Enter again replaces it.")
        write(path)
        return path

    return Prompt(title, about, accept, suggestion)


def file_stem(world: World) -> str:
    return re.sub(r"\W+", "-", world.title.lower()).strip("-") or "world"
