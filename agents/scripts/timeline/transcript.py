"""What a script has printed, as a terminal would have left it."""

import re
import threading
from collections import deque
from typing import NamedTuple

MOST_LINES = 5000
LONGEST_LINE = 1000  # characters; a longer one goes on in the next

_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Printed(NamedTuple):
    """One line of a script's output."""

    step: int  # the latest that the script had taken
    text: str
    traceback: bool = False


class Transcript:
    """The latest lines of a script's output. Threads may write and read at once."""

    def __init__(self) -> None:
        self._lines: deque[Printed] = deque([Printed(0, "")], MOST_LINES)
        self._column = 0
        self._writing = threading.Lock()

    def write(self, text: str, step: int) -> None:
        with self._writing:
            self._write(text, step)

    def _write(self, text: str, step: int) -> None:
        for index, line in enumerate(_ESCAPES.sub("", text).split("\n")):
            if index:
                self._break_line(step)
            for returns, piece in enumerate(line.expandtabs().split("\r")):
                self._column = 0 if returns else self._column
                self._overwrite(piece, step)

    def _break_line(self, step: int) -> None:
        self._lines.append(Printed(step, ""))
        self._column = 0

    def _overwrite(self, text: str, step: int) -> None:
        done = 0
        while done < len(text):
            if self._column == LONGEST_LINE:
                self._break_line(step)
            old, start = self._lines[-1].text, self._column
            piece = text[done : done + LONGEST_LINE - start]
            done, self._column = done + len(piece), start + len(piece)
            self._lines[-1] = Printed(step, old[:start] + piece + old[self._column :])

    def add_traceback(self, text: str, step: int) -> None:
        if not self._lines[-1].text:
            self._lines.pop()
        self._lines.extend(Printed(step, line[:LONGEST_LINE], True) for line in text.splitlines())
        self._break_line(step)

    def lines(self) -> tuple[Printed, ...]:
        lines = tuple(self._lines)
        return lines[:-1] if lines and not lines[-1].text else lines
