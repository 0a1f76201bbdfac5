"""What following a script costs: the wall time of `qtui check` against that of plain `python`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from table import Row, show

ROUNDS = 2
QTUI = [sys.executable, "-c", "import sys; from qtui.tui.cli.main import main; sys.exit(main())"]

OVER_GYMNASIUM = """
import gymnasium as gym
import numpy as np

env, rng = gym.make("Taxi-v4"), np.random.default_rng(0)
Q = np.zeros((500, 6))
state, _ = env.reset(seed=0)
for _ in range(150_000):
    action = env.action_space.sample() if rng.random() < 0.1 else np.argmax(Q[state])
    next_state, reward, terminated, truncated, _ = env.step(action)
    Q[state, action] += 0.1 * (reward + 0.95 * np.max(Q[next_state]) * (not terminated) - Q[state, action])
    state = env.reset()[0] if terminated or truncated else next_state
"""
# A ring of 125 states, in a table that may be far larger.
BARE = """
import random
{setup}

def step(state, action):
    arrival = (state + (-2, -1, 1, 2)[action]) % 125
    return arrival, float(arrival == 0)

random.seed(0)
state = 5
for _ in range(300_000):
    action = random.randrange(4) if random.random() < 0.5 else {greedy}
    next_state, reward = step(state, action)
    {cell} += 0.1 * (reward + 0.95 * {best} - {cell})
    state = next_state
"""


def with_array(states: int) -> str:
    setup = f"import numpy as np\nQ = np.zeros(({states}, 4))"
    return BARE.format(
        setup=setup, greedy="np.argmax(Q[state])", cell="Q[state, action]", best="np.max(Q[next_state])"
    )


WITH_LISTS = BARE.format(
    setup="Q = [[0.0] * 4 for _ in range(125)]",
    greedy="Q[state].index(max(Q[state]))",
    cell="Q[state][action]",
    best="max(Q[next_state])",
)
SCRIPTS = {  # and the target
    "Taxi, through Gymnasium": (OVER_GYMNASIUM, 2),
    "a bare loop, an array of 500 cells": (with_array(125), 3),
    "a bare loop, an array of 1,000,000 cells": (with_array(250_000), 3),
    "a bare loop, plain lists": (WITH_LISTS, 3),
}


def seconds(command: list[str]) -> float:
    """Raises unless it exits with 0, which for `qtui check` means that the script was judged clean."""
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def measure() -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "train.py")
        commands = [sys.executable, str(script)], [*QTUI, "check", "--python", sys.executable, str(script)]
        for name, (source, target) in SCRIPTS.items():
            script.write_text(source)
            rounds = [[seconds(command) for command in commands] for _ in range(ROUNDS)]
            alone, checked = map(min, zip(*rounds, strict=True))
            result = f"{checked / alone:.2f}× ({alone:.2f} → {checked:.2f} s)"
            rows.append((f"qtui check, {name}", result, f"≤ {target}×", checked <= target * alone))
    return rows


if __name__ == "__main__":
    show(measure())
