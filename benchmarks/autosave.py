"""What keeping a run for `--last` costs: the pause on the run's own thread, and the work on the other."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time, thread_time

from qtui.agents import train
from qtui.tui.debugger.autosave import PERIOD, Autosave

STEPS = 20_000_000


def measure(world: str) -> None:
    run = train(world, steps=STEPS)
    costs = []
    for _ in range(3):  # the first loads the modules
        run.advance(steps=1)
        autosave = Autosave()
        autosave.start(lambda: None)
        began, own = process_time(), thread_time()
        autosave.keep(run, run.step)
        pause = thread_time() - own
        autosave.close()
        costs.append((process_time() - began, pause))
    work, pause = min(costs)
    share = f"{work / PERIOD:.1%} of a core"
    print(f"{run.world.title:<16} pause {pause * 1000:5.1f} ms   work {work * 1000:4.0f} ms, {share}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = os.environ["HOME"] = folder
        large = Path(folder, "large.txt")
        large.write_text("\n".join(["S" + "." * 255, *["." * 256] * 254, "." * 255 + "G"]))
        for world in ("cliffwalking", "taxi", str(large)):
            measure(world)
