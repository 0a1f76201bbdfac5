"""`qtui record`: the app learning, as a film."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, BinaryIO

import click

from qtui.agents.run.run import Run
from qtui.agents.saving.files import replacing
from qtui.agents.saving.kinds import RECORDING
from qtui.agents.setups import with_rival
from qtui.envs.errors import InputError
from qtui.tui.cli.options import break_option, load_option, setting_options, timeline_from
from qtui.tui.cli.outputs import output_path
from qtui.tui.cli.progress import progress_bar
from qtui.tui.drawing.chart_image import need_matplotlib
from qtui.tui.drawing.palette import Palette, palette_for
from qtui.tui.panes.layout import SMALLEST
from qtui.tui.panes.view_state import ViewState
from qtui.tui.recording.film import Film, Shot
from qtui.tui.terminal.messages import say

_LARGEST = 240, 70


@click.command()
@click.argument("world", required=False)
@click.option("--out", required=True, metavar="FILE", help="A .gif, or a .cast for asciinema.")
@click.option("--seconds", type=click.IntRange(5, 120), default=25, help="About how long the learning takes.")
@click.option(
    "--size", default="120x36", metavar="COLUMNSxROWS", help="Of the screen. The default is 120x36."
)
@click.option("--zoom", is_flag=True, help="Give the whole screen to the world.")
@click.option("--no-numbers", is_flag=True, help="Leave the numbers out of the world's cells.")
@click.option("--light", is_flag=True, help="Use the light theme.")
@break_option
@load_option
@setting_options
def command(
    world: str | None,
    out: str,
    seconds: int,
    size: str,
    zoom: bool,
    no_numbers: bool,
    light: bool,
    **choices: Any,
) -> None:
    """Record the app as it learns WORLD and tests what it has learned. No terminal is needed."""
    path = output_path("--out", out, RECORDING)
    assert path
    write, cells = _writer_of(path), _parse_size(size)
    with redirect_stdout(sys.stderr):  # whatever a user's own environment prints
        timeline = timeline_from(world, **choices)
        view_state = ViewState(zoomed=zoom, numbers=not no_numbers)
        film = Film(
            with_rival(timeline) if isinstance(timeline, Run) else timeline, view_state, cells, seconds
        )
        with replacing(path) as file:
            write(file, _with_progress(film, seconds), palette_for(not light, "truecolor"))
    say(f"Saved {path}")


def _with_progress(film: Film, seconds: int) -> Iterator[Shot]:
    with progress_bar(lambda: (min(film.elapsed / seconds, 1), "recording")) as draw:
        for shot in film.shots():
            draw()
            yield shot


def _parse_size(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"\s*(\d{1,4})\s*[x×X]\s*(\d{1,4})\s*", text):
        size = int(found[1]), int(found[2])
        if all(least <= each <= most for least, each, most in zip(SMALLEST, size, _LARGEST, strict=True)):
            return size
    raise InputError("--size must be from {}x{} to {}x{}, not {!r}.".format(*SMALLEST, *_LARGEST, text))


def _writer_of(path: Path) -> Callable[[BinaryIO, Iterable[Shot], Palette], None]:
    if path.suffix.lower() == ".cast":
        from qtui.tui.recording.cast import write_cast

        return write_cast
    if path.suffix.lower() != ".gif":
        raise InputError(f"--out needs a name that ends in .gif or .cast, not {path.name!r}.")
    need_matplotlib("A GIF")
    from qtui.tui.recording.gif import write_gif

    return write_gif
