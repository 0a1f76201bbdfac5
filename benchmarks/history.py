"""A billion steps on the cliff: reaching any of them, searching them, and the memory that they take."""

import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import perf_counter

import psutil
from learning import rate, side_by_side
from table import Row, show

from qtui.agents import start
from qtui.agents.loop.records import NO_RECORDS, NONE, LoopRequest
from qtui.agents.run.learner import Learner
from qtui.agents.run.run import Run
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.settings import LARGEST

STEPS = 10**9
STRETCH = 30_000_000
NEVER = "state == 3 and abs(td_error) > 500"


def milliseconds(job: Callable[[], object]) -> float:
    began = perf_counter()
    job()
    return 1000 * (perf_counter() - began)


def pause_after(run: Run, slices: int) -> None:
    """As space does at full speed: the run cannot see the stop coming."""
    for _ in range(slices):
        run.take_slice(LARGEST, LARGEST, None)


def journeys(run: Run, title: str) -> list[Row]:
    chance, jumps, backs = random.Random(0), [], []
    for _ in range(100):
        step = chance.randrange(2, STEPS)
        jumps.append(milliseconds(lambda step=step: (run.go_to(step), run.frame())))
        pause_after(run, slices=chance.randrange(8, 16))
        backs.append(milliseconds(lambda: (run.go_to(run.step - 1), run.frame())))
    return [
        (f"{title}: to any step, worst of 100", f"{max(jumps):.0f} ms", "100 ms", max(jumps) <= 100),
        (f"{title}: one step back, worst of 100", f"{max(backs):.0f} ms", "25 ms", max(backs) <= 25),
    ]


def on_large_maps(folder: Path) -> Iterator[Row]:
    """Holes keep the agent near the start of the lake. In the room it goes everywhere."""
    room = folder / "room.txt"
    room.write_text("\n".join(["S" + "." * 255, *["." * 256] * 254, "." * 255 + "G"]))
    lake, chance = start("randomlake", options={"size": 256}), random.Random(0)
    for title, run, steps in (
        ("10⁸ steps on a 256×256 lake", lake, 10**8),
        ("10⁹ steps on a 256×256 lake", lake, 10**9),
        ("10⁸ steps in a 256×256 room", start(room), 10**8),
    ):
        run.go_to(steps)
        jumps = [partial(run.go_to, chance.randrange(steps)) for _ in range(10)]
        worst = max(map(milliseconds, jumps))
        yield f"{title}: to any step, worst of 10", f"{worst:.0f} ms", "250 ms", worst <= 250


def rates() -> list[Row]:
    def without_history() -> float:
        learner = Learner(start("cliffwalking").history.checkpoints[0])
        return rate(lambda: learner.advance(LoopRequest(STRETCH, LARGEST, NONE, NO_RECORDS, 0, 0)) or STRETCH)

    def forwards(*conditions: str) -> float:
        run = start("cliffwalking")
        for condition in conditions:
            run.break_on(condition)
        return rate(lambda: run.advance(steps=STRETCH) or STRETCH)

    def backwards() -> float:
        run = start("cliffwalking")
        run.advance(steps=STRETCH)
        run.break_on(NEVER)
        return rate(lambda: run.search_back() or STRETCH)

    bare, full, ahead, back = side_by_side(without_history, forwards, lambda: forwards(NEVER), backwards)
    return [
        ("keeping history costs", f"{1 - full / bare:z.0%}", "10%", full >= 0.9 * bare),
        (
            "searching forwards for a breakpoint",
            f"{ahead / full:.0%} of full speed",
            "50%",
            ahead >= full / 2,
        ),
        ("searching backwards", f"{back / full:.0%} of full speed", "50%", back >= full / 2),
    ]


def measure() -> list[Row]:
    run, process = start("cliffwalking"), psutil.Process()
    run.advance(steps=1_000_000)
    sizes = [process.memory_info().rss]
    run.advance(steps=STEPS - run.step, progress=lambda: sizes.append(process.memory_info().rss))
    growth = (max(sizes) - sizes[0]) / 1e6
    rows = [("memory gained over 10⁹ steps, history included", f"{growth:.0f} MB", "100 MB", growth <= 100)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.qtui")
        took = milliseconds(lambda: save_run(run, path))
        rows.append(("saving them", f"{took:.0f} ms, {path.stat().st_size / 1e6:.1f} MB", "", True))
        reopened = open_run(path)
        large = list(on_large_maps(Path(folder)))
    assert isinstance(reopened, Run)
    rows += [*journeys(run, "10⁹ steps"), *journeys(reopened, "saved and reopened")]
    return [*rows, *large, *rates()]


if __name__ == "__main__":
    show(measure())
