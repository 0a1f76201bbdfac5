"""What following a script costs: its time per step under qtui, against its own."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from table import Row, show

from qtui.agents.scripts.checker.check import check

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.pseudo_terminal import QTUI, PseudoTerminal

TARGET = 2.0
ROUNDS = 5
WORLDS = {"lake": ("FrozenLake-v1", 2500), "cliff": ("CliffWalking-v1", 1500)}
TABLES = {  # how it is made, a cell, and a row
    "array": ("np.zeros((states, 4))", "Q[{}, {}]", "Q[{}]"),
    "lists": ("[[0.0] * 4 for _ in range(states)]", "Q[{}][{}]", "Q[{}]"),
    "defaultdict": ("defaultdict(lambda: np.zeros(4))", "Q[{}][{}]", "Q[{}]"),
    "dict of pairs": ("defaultdict(float)", "Q[{}, {}]", "[Q[{}, a] for a in range(4)]"),
}
SCRIPT = """
import random
from collections import defaultdict
import gymnasium as gym
import numpy as np

env = gym.make({world!r})
states = env.observation_space.n
random.seed(0)
env.reset(seed=0)
Q = {make}
for episode in range({episodes}):
    state, _ = env.reset()
    done = False
    while not done:
        row = {row}
        if random.random() < 0.2 or min(row) == max(row):
            action = random.randrange(4)
        else:
            action = max(range(4), key=row.__getitem__)
        next_state, reward, terminated, truncated, _ = env.step(action)
        target = reward + 0.95 * max({next_row}) * (not terminated)
        {cell} += 0.1 * (target - {cell})
        state, done = next_state, terminated or truncated
"""


# The script times itself, from its second episode: under `qtui debug` the app opens during the first.
TIMED = """
import pathlib, time

def episodes(count):
    yield 0
    began = time.process_time()
    yield from range(1, count)
    pathlib.Path(__file__).with_suffix(".seconds").write_text(str(time.process_time() - began))
"""
LONGER = 4  # times as many episodes in the app, so that many frames are painted


def source(world: str, table: str, longer: int = 1) -> str:
    (name, episodes), (make, cell, row) = WORLDS[world], TABLES[table]
    return SCRIPT.format(
        world=name,
        episodes=episodes * longer,
        make=make,
        cell=cell.format("state", "action"),
        row=row.format("state"),
        next_row=row.format("next_state"),
    )


def times(script: Path) -> tuple[float, float]:
    """CPU seconds a step, alone and checked: the best of several rounds, taken in turn."""
    alone, checked = [], []
    for _ in range(ROUNDS):
        start = time.process_time()
        exec(script.read_text(), {"__name__": "__main__"})
        middle = time.process_time()
        report = check(script).report
        alone.append((middle - start) / report.steps)
        checked.append((time.process_time() - middle) / report.steps)
        if report.verdict != "clean":
            raise SystemExit(f"The benchmark's script was not judged clean: {report}")
    return min(alone), min(checked)


def times_in_the_app(script: Path) -> tuple[float, float]:
    """CPU seconds of all threads, alone and at full speed in a terminal: the best of several rounds."""
    alone, debugged, seconds = [], [], script.with_suffix(".seconds")
    for _ in range(3):
        subprocess.run([sys.executable, script], check=True)
        alone.append(float(seconds.read_text()))
        seconds.unlink()
        with PseudoTerminal(QTUI, "debug", "--run", "--speed", "max", script) as terminal:
            terminal.watching = False
            terminal.until(seconds.exists)
            terminal.until("no mistakes")
        debugged.append(float(seconds.read_text()))
    return min(alone), min(debugged)


def measure() -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "train.py")
        for world in WORLDS:
            for table in TABLES:
                script.write_text(source(world, table))
                alone, checked = times(script)
                result = f"{checked / alone:.2f}× ({alone * 1e6:.1f} → {checked * 1e6:.1f} µs a step)"
                rows.append(
                    (f"qtui check, {world}, {table}", result, f"≤ {TARGET:g}×", checked <= TARGET * alone)
                )
                script.write_text(
                    TIMED + source(world, table, LONGER).replace("de in range", "de in episodes")
                )
                alone, debugged = times_in_the_app(script)
                result = f"{debugged / alone:.2f}× ({alone:.2f} → {debugged:.2f} s)"
                rows.append(
                    (f"qtui debug, {world}, {table}", result, f"≤ {TARGET:g}×", debugged <= TARGET * alone)
                )
    return rows


if __name__ == "__main__":
    show(measure())
