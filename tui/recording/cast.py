"""A film in asciinema's format, version 2."""

import json
from collections.abc import Iterable
from typing import BinaryIO

from qtui.agents.saving.kinds import RECORDING_AUTHOR
from qtui.tui.drawing.palette import Palette
from qtui.tui.recording.film import Shot
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.screen_diff import ScreenDiff

_CLEAR, _HIDE_CURSOR, _SHOW_CURSOR = "\x1b[2J", "\x1b[?25l", "\x1b[?25h"


def write_cast(file: BinaryIO, shots: Iterable[Shot], palette: Palette) -> None:
    def write(entry: object) -> None:
        file.write(f"{json.dumps(entry, ensure_ascii=False)}\n".encode())

    screen, now, rows = ScreenDiff(Abilities(False, "truecolor")), 0.0, 0
    for canvas, seconds in shots:
        if not rows:
            rows = canvas.height
            screen.reset(canvas.width, rows)
            write({"version": 2, "width": canvas.width, "height": rows, "title": RECORDING_AUTHOR})
            write([now, "o", _CLEAR + _HIDE_CURSOR])
        for y in range(rows):
            runs = (palette.style(ink).render(text) for text, ink in canvas.runs(y))
            screen.take(f"\x1b[{y + 1};1H{''.join(runs)}")
        if changes := screen.catch_up(float("inf")):
            write([round(now, 2), "o", changes.decode()])
        now += seconds
    write([round(now, 2), "o", f"\x1b[{rows};1H{_SHOW_CURSOR}"])
