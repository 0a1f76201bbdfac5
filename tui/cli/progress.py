"""A long job on the command line: how far it is."""

import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from qtui.tui.drawing.spelling import in_ascii
from qtui.tui.terminal.messages import can_show_unicode, silence_lost_terminal

_SECONDS_A_FRAME = 0.1
_BAR_WIDTH = 24


@contextmanager
def progress_bar(status: Callable[[], tuple[float, str]]) -> Iterator[Callable[[], None]]:
    """Gives a function to call often. `status` is the share done, and a caption. Only a terminal sees it."""
    due = monotonic() if sys.stderr.isatty() else float("inf")

    def draw() -> None:
        nonlocal due
        if monotonic() >= due:
            due, (share, caption) = monotonic() + _SECONDS_A_FRAME, status()
            bar = ("█" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "░")
            _overwrite(f"{bar} {share:4.0%}  {caption}")

    try:
        yield draw
    finally:
        if sys.stderr.isatty():
            _overwrite("")


def _overwrite(text: str) -> None:
    text = text if can_show_unicode(sys.stderr) else in_ascii(text)
    try:
        sys.stderr.write(f"\r{text[: shutil.get_terminal_size().columns - 1]}\x1b[K")
        sys.stderr.flush()
    except OSError:  # the terminal was closed, and the job may have been told to go on
        silence_lost_terminal()
