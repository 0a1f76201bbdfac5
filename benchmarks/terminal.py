"""How fast the app starts and paints, in a pseudo-terminal. It takes three minutes on a quiet machine."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

import psutil
from table import Row, show

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.pseudo_terminal import QTUI, PseudoTerminal

Start = Callable[..., PseudoTerminal]

ONE_WIDGET = """
import numpy
from textual.app import App
from textual.widgets import Static

class One(App):
    def compose(self):
        yield Static("step 0")

One().run()
"""
STARTS, STEPS, ROUNDS, SECONDS = 7, 20, 3, 4


def measure() -> list[Row]:
    return list(_rows())


def _rows(*names: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:

        def start(
            *command: object, env: dict[str, object] | None = None, **options: object
        ) -> PseudoTerminal:
            return PseudoTerminal(
                *command, env={"XDG_STATE_HOME": folder, **(env or {})}, cwd=folder, **options
            )

        for part in (first_paint, one_step, paused, full_speed, slow_link):
            if not names or part.__name__ in names:
                yield from part(start)


def first_paint(start: Start) -> Iterator[Row]:
    def seconds(*command: object, **options: object) -> float:
        with start(*command, **options) as terminal:
            terminal.watching = False
            terminal.until(lambda: b"step 0" in terminal.output)
            return terminal.seen_at - terminal.started_at

    def first_ever(*command: object) -> float:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            return seconds(*command, env={"NUMBA_CACHE_DIR": folder})

    def from_source(*command: object) -> float:
        """On a copy of qtui with no bytecode and nothing compiled. The libraries keep their bytecode."""
        with tempfile.TemporaryDirectory() as folder:
            for name in ("envs", "agents", "tui"):
                source = Path(import_module(f"qtui.{name}").__path__[0])
                shutil.copytree(
                    source, Path(folder, "qtui", name), ignore=shutil.ignore_patterns("__pycache__")
                )
            return seconds(*command, env={"PYTHONPATH": folder, "NUMBA_CACHE_DIR": Path(folder, "numba")})

    for what, ours in (
        ("corridor", partial(seconds, QTUI)),
        ("cliff", partial(seconds, QTUI, "cliffwalking")),
        ("cliff, the very first start", partial(first_ever, QTUI, "cliffwalking")),
        ("corridor, from source with no bytecode", partial(from_source, QTUI)),
    ):
        pairs = [(ours(), seconds(sys.executable, "-c", ONE_WIDGET)) for _ in range(STARTS)]
        app, bare = map(statistics.median, zip(*pairs, strict=True))
        result = f"{app / bare:.2f}× ({app * 1e3:.0f} ms against {bare * 1e3:.0f} ms)"
        yield f"First paint against a one-widget app: {what}", result, "≤ 1.6×", app <= 1.6 * bare


def one_step(start: Start) -> Iterator[Row]:
    for what, world, size in (
        ("corridor", ["corridor"], (80, 24)),
        ("cliff", ["cliffwalking"], (80, 24)),
        ("cliff", ["cliffwalking"], (120, 36)),
        ("cliff", ["cliffwalking"], (250, 70)),
        ("cliff, side by side", ["--preset", "cliff-duel"], (120, 36)),
        ("corridor", ["corridor"], (120, 36)),
        ("lake", ["frozenlake"], (200, 50)),
        ("Taxi", ["taxi"], (200, 50)),
        ("256×256 map", ["randomlake", "--set", "size=256"], (120, 36)),
    ):
        delays, sizes = [], []
        with start(QTUI, *world, size=size) as terminal:
            _until_idle(terminal)
            for step in range(1, STEPS + 1):
                before = len(terminal.output)
                delays.append(terminal.time_key("n", partial(_shows_step, terminal, step)))
                terminal.until_quiet(0.15)  # longer than between two frames of a motion
                sizes.append(len(terminal.output) - before)
        where, delay, written = (
            f"{what}, {size[0]}×{size[1]}",
            statistics.median(delays),
            statistics.median(sizes),
        )
        result = f"{delay * 1e3:.1f} ms (worst {max(delays) * 1e3:.0f})"
        yield f"Key to paint, median: {where}", result, "≤ 25 ms", delay <= 0.025
        result = f"{written / 1e3:.1f} kB (worst {max(sizes) / 1e3:.1f})"
        yield f"Written for an animated step, median: {where}", result, "≤ 10 kB", written <= 10_000


def paused(start: Start) -> Iterator[Row]:
    with start(QTUI, "cliffwalking") as terminal:
        _until_idle(terminal)
        terminal.press("n")
        terminal.until_quiet(1.0)
        before = len(terminal.output)
        load = psutil.Process(terminal.process.pid).cpu_percent(SECONDS)
        written = len(terminal.output) - before
    yield "Paused: output", f"{written} bytes", "none", not written
    yield "Paused: CPU", f"{load:.1f}%", "< 2%", load < 2


def full_speed(start: Start) -> Iterator[Row]:
    for size in ((120, 36), (200, 50)):
        with start(QTUI, "cliffwalking", "--speed", "max", "--run", size=size) as terminal:
            terminal.until(lambda: _step(terminal) > 2e7)  # the loop has been compiled
            delays = [_pause_and_run(terminal, 0.3) for _ in range(10)]
            terminal.press("space")
            rounds = [(_rate_of_train(), *_rates_in_the_app(terminal)) for _ in range(ROUNDS)]
        alone, rate, frame_rate = map(statistics.median, zip(*rounds, strict=True))
        where = f"{size[0]}×{size[1]}"
        result = f"{rate / alone:.0%} ({rate / 1e6:.1f}M against {alone / 1e6:.1f}M steps/s)"
        yield f"Full speed in the app against `qtui train`: {where}", result, "≥ 70%", rate >= 0.7 * alone
        yield f"Frames at full speed: {where}", f"{frame_rate:.0f} a second", "≥ 20", frame_rate >= 20
        result = f"{max(delays) * 1e3:.0f} ms"
        yield f"Pause at full speed, worst of 10: {where}", result, "≤ 100 ms", max(delays) <= 0.1


def slow_link(start: Start) -> Iterator[Row]:
    large = 200, 50
    for speed, size in (("max", (120, 36)), *((each, large) for each in ("max", "100", "10", "time-lapse"))):
        with start(QTUI, "cliffwalking", "--speed", speed, "--run", size=size, kbit=256) as terminal:
            terminal.until(lambda: _step(terminal) > 0)
            worst = max(_pause_and_run(terminal, seconds) for seconds in (10, 1, 1, 1))
        what = f"Pause at 256 kbit/s, worst of 4: speed {speed}, {size[0]}×{size[1]}"
        yield what, f"{worst * 1e3:.0f} ms", "≤ 500 ms", worst <= 0.5


def _rate_of_train() -> float:
    command = [QTUI, "train", "cliffwalking", "--steps", "1e8", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return float(report["steps"] / report["seconds"])


def _rates_in_the_app(terminal: PseudoTerminal) -> tuple[float, float]:
    """Steps and frames a second, from one pause to the next."""
    terminal.until_quiet()
    terminal.watching = False
    step, frames, began = _step(terminal), _frames(terminal), time.perf_counter()
    terminal.press("space")
    time.sleep(SECONDS)
    terminal.press("space")
    seconds = time.perf_counter() - began
    terminal.until_quiet()
    return (_step(terminal) - step) / seconds, (_frames(terminal) - frames) / seconds


def _step(terminal: PseudoTerminal) -> int:
    found = re.search(r"step ([\d,]+)", terminal.line(0))
    return int(found[1].replace(",", "")) if found else -1


def _shows_step(terminal: PseudoTerminal, step: int) -> bool:
    return _step(terminal) == step


def _frames(terminal: PseudoTerminal) -> int:
    """Those that change the step on the top line, and so not the later parts of a frame."""
    return len(re.findall(rb"\x1b\[1;\d\d+H", bytes(terminal.output)))


def _until_idle(terminal: PseudoTerminal) -> None:
    terminal.until("step 0")
    app = psutil.Process(terminal.process.pid)
    while app.cpu_percent(0.5) > 20 or app.children():  # solving, or compiling
        pass


def _pause_and_run(terminal: PseudoTerminal, after: float) -> float:
    terminal.watching = True
    terminal.until("Control.*running")
    row = terminal.find("Control")[1]
    time.sleep(after)
    delay = terminal.time_key("space", lambda: "paused" in terminal.line(row))
    terminal.press("space")
    return delay


if __name__ == "__main__":
    show(_rows(*sys.argv[1:]))
