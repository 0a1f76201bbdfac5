"""A class on one server: real `ssh` clients over loopback, on the same cores as the server.

python benchmarks/serving.py [--guests 30] [--viewers 100] [--seconds 12]
"""

import argparse
import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from table import Row, show

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.pseudo_terminal import PseudoTerminal
from support.ssh import Server

MOST_SECONDS, FEWEST_FRAMES, MOST_MEGABYTES, MOST_JOINING = 0.1, 10, 1500, 10
SPEED = 30  # steps a second: more than the frames, so that every frame has something new
SIZES = [(80 + 6 * index, 24 + 5 * index // 4) for index in range(20)]  # from 80×24 to 194×47
RACERS = 5
_SETTLING = 4  # seconds in which the frame rate finds its level
_BETWEEN_KEYS = 0.07
_GATE = "sh", "-c", 'read _ && exec "$@"', "sh"  # so that every client sets off at one moment
_FRAME_END = b"\x1b[1;1H"  # the cursor goes home


def _shown(terminal: PseudoTerminal, text: bytes, since: int = 0) -> float:
    """When this text arrived. No screen is emulated: that would cost more than the server does."""
    terminal.until(lambda: terminal.output.find(text, since) >= 0)
    return terminal.seen_at


def _key_to_paint(terminal: PseudoTerminal, key: str, text: bytes) -> float:
    since, pressed_at = len(terminal.output), time.perf_counter()
    terminal.press(key)
    return _shown(terminal, text, since) - pressed_at


def _pause(terminal: PseudoTerminal) -> float:
    """The key goes to the run's thread and back."""
    seconds = _key_to_paint(terminal, "space", b"paused")
    _key_to_paint(terminal, "space", b"running")
    return seconds


def _look_around(viewer: PseudoTerminal) -> float:
    """The key detaches the viewer, so a whole picture is drawn for it."""
    seconds = _key_to_paint(viewer, "v", b"yourself")
    viewer.send("\x1b[27u")  # Esc, in the form that needs no waiting for more
    return seconds


def _crowd(server: Server, sizes: list[tuple[int, int]], who: str) -> tuple[list[PseudoTerminal], Row]:
    terminals = [server.connect(through=_GATE, size=size) for size in sizes]
    began = time.perf_counter()
    for terminal in terminals:
        terminal.watching = False
        terminal.press("enter")
    for terminal in terminals:
        _shown(terminal, b"Control")
    took = time.perf_counter() - began
    what = f"{len(sizes)} {who} join at once"
    return terminals, (
        what,
        f"the last screen after {took:.1f} s",
        f"≤ {MOST_JOINING} s",
        took <= MOST_JOINING,
    )


def _load(what: str, server: Server, terminals: list[PseudoTerminal], probe, seconds: float) -> list[Row]:
    """Terminals take turns, one key at a time, while their frames are counted."""
    time.sleep(_SETTLING)
    frames, spent, began, samples = _frames(terminals), _cpu_seconds(server), time.perf_counter(), []
    psutil.cpu_percent()
    for terminal in itertools.cycle(terminals):
        samples.append(probe(terminal))
        time.sleep(_BETWEEN_KEYS)
        if time.perf_counter() - began > seconds:
            break
    frames, took = _frames(terminals) - frames, time.perf_counter() - began
    cost = (_cpu_seconds(server) - spent) / frames.sum()
    least, (median, high) = frames.min() / took, np.percentile(samples, [50, 95])
    rate = (
        f"{least:.1f} (mean {frames.mean() / took:.1f}; {cost * 1000:.1f} ms of the server's CPU each; "
        f"cores {psutil.cpu_percent():.0f}% busy)"
    )
    keys = f"{high * 1000:.0f} ms (median {median * 1000:.0f} of {len(samples)})"
    return [
        (f"Frames a second, the fewest: {what}", rate, f"≥ {FEWEST_FRAMES}", bool(least >= FEWEST_FRAMES)),
        (f"Key to paint, 95th percentile: {what}", keys, "≤ 100 ms", bool(high <= MOST_SECONDS)),
    ]


def _frames(terminals: list[PseudoTerminal]) -> np.ndarray:
    return np.array([terminal.output.count(_FRAME_END) for terminal in terminals])


def _processes(server: Server) -> list[psutil.Process]:
    return [server.process, *server.process.children(recursive=True)]


def _cpu_seconds(server: Server) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in _processes(server))


def _memory(what: str, server: Server) -> Row:
    size = sum(each.memory_full_info().pss for each in _processes(server)) / 1e6
    return (
        f"The whole server's PSS: {what}",
        f"{size:,.0f} MB",
        f"≤ {MOST_MEGABYTES:,} MB",
        size <= MOST_MEGABYTES,
    )


def _guests(folder: Path, count: int, seconds: float) -> list[Row]:
    with Server(folder, "cliffwalking", "--run", "--speed", str(SPEED)) as server:
        terminals, joining = _crowd(server, [(120, 36)] * count, "guests")
        what = f"{count} guests"
        rows = [joining, *_load(what, server, terminals, _pause, seconds)]
        racers = min(RACERS, count - 1)
        for racer in terminals[:racers]:
            racer.press(*"+" * 7)
        what = f"{count - racers} guests beside {racers} at full speed"
        return [*rows, *_load(what, server, terminals[racers:], _pause, seconds / 2), _memory(what, server)]


def _viewers(folder: Path, count: int, seconds: float) -> list[Row]:
    with Server(folder, "cliffwalking", "--run", "--speed", str(SPEED), "--present") as server:
        server.console.watching = False
        sizes = [*itertools.islice(itertools.cycle(SIZES), count)]
        terminals, joining = _crowd(server, sizes, "viewers")
        what = f"{count} viewers at {len(set(sizes))} sizes"
        return [
            joining,
            *_load(what, server, terminals, _look_around, seconds),
            _load("their presenter", server, [server.console], _pause, seconds / 3)[1],
            _memory(what, server),
        ]


def measure(guests: int = 30, viewers: int = 100, seconds: float = 12) -> list[Row]:
    """Rows of what, result, target, and whether it is met. A count of 0 leaves that crowd out."""
    with tempfile.TemporaryDirectory() as folder:
        crowds = (_guests, guests), (_viewers, viewers)
        return [row for run, count in crowds if count for row in run(Path(folder), count, seconds)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--guests", type=int, default=30, choices=range(61), metavar="0..60")
    parser.add_argument("--viewers", type=int, default=100, choices=range(201), metavar="0..200")
    parser.add_argument("--seconds", type=int, default=12, choices=range(1, 31), metavar="1..30")
    show(measure(**vars(parser.parse_args())))
