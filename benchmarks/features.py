"""How long a user waits for each feature, through each interface.

The small world is the cliff, and the large one a map of rooms with ten times as many cells. Each is tried
with the compiler's cache empty, and again with what that left in it. Words select rows:
`python benchmarks/features.py app quiz`.
"""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from ordinary_maps import rooms

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.pseudo_terminal import QTUI, PseudoTerminal
from support.ssh import Server, user_folders

EXAMPLES = Path(__file__).parents[1] / "examples"
RULE = EXAMPLES / "rules" / "my_q_learning.py"
LOOK = 3  # seconds for which a user reads the first screen
Timings = Iterator[tuple[str, float]]  # what was waited for, and for how many seconds


class Input(NamedTuple):
    """What a feature is tried on."""

    world: str
    script: Path
    steps: int


COMMANDS = {
    "train, and save": "train {world} --steps {steps} --save run.qtui",
    "train with defaults, and plot": "train {world} --plot plot.png",
    "train a user's rule": "train {world} --steps {steps} --algorithm {rule}",
    "train a planner": "train {world} --algorithm policy-iteration",
    "train TD(0)": "train {world} --steps {steps} --algorithm td-0",
    "solve": "solve {world}",
    "compare 100 seeds": "compare {world} --runs 100 --episodes 200",
    "quiz, as a worksheet": "quiz {world} --sheet sheet.md --key key.md",
    "record a GIF": "record {world} --seconds 5 --size 80x24 --out film.gif",
    "check a script": "check {script}",
}

PYTHON = """
import sys, time

def lap(what, since=[time.perf_counter()]):
    print(what, time.perf_counter() - since[0], sep="\\t")
    since[0] = time.perf_counter()

from qtui.agents import train
run = train(sys.argv[1], steps=int(sys.argv[2]))
lap("import, and train")
run.go_to(run.step // 3)
lap("rewind")
run.break_on("td_error > 1e9")
run.advance(steps=int(sys.argv[2]))
lap("search for a breakpoint")
from qtui.agents.saving.run_file import open_run, save_run
save_run(run, "run.qtui")
open_run("run.qtui")
lap("save and reopen")
from qtui.agents.exact.solver import solve
solve(run.world, run.settings.gamma)
lap("solve")
"""


def output_of(*command: object, folder: Path, env: dict[str, str]) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, cwd=folder, env=os.environ | env, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout


def command_line(what: str, given: Input, folder: Path, env: dict[str, str]) -> Timings:
    began = time.perf_counter()
    words = (word.format(rule=RULE, **given._asdict()) for word in COMMANDS[what].split())
    output_of(QTUI, *words, folder=folder, env=env)
    yield what, time.perf_counter() - began


def python(given: Input, folder: Path, env: dict[str, str]) -> Timings:
    output = output_of(sys.executable, "-c", PYTHON, given.world, given.steps, folder=folder, env=env)
    for what, seconds in (line.split("\t") for line in output.splitlines()):
        yield what, float(seconds)


def first_screen(terminal: PseudoTerminal) -> float:
    terminal.until(r"step \d")
    return terminal.seen_at - terminal.started_at


def go_to(terminal: PseudoTerminal, step: int) -> float:
    terminal.press("g")
    terminal.until("Go to")
    terminal.send(str(step))
    return terminal.time_key("enter", rf"step {step:,}(?![,\d])")


def keys(terminal: PseudoTerminal, given: Input) -> Timings:
    """What anyone with the app on their screen can do."""
    yield "first screen", first_screen(terminal)
    delays, began = [], time.perf_counter()
    while time.perf_counter() - began < LOOK:
        delays.append(terminal.time_key("n", rf"step {len(delays) + 1}\b"))
        time.sleep(0.2)
    yield f"a step in the first {LOOK} s, median", sorted(delays)[len(delays) // 2]
    yield f"a step in the first {LOOK} s, worst", max(delays)
    yield "then a long run", go_to(terminal, given.steps)
    terminal.press("a")
    terminal.until(lambda: "Sarsa" in terminal.line(0))
    yield "then another, with Sarsa", go_to(terminal, 2 * given.steps)
    yield "rewind", go_to(terminal, given.steps // 3)
    yield "test the greedy policy", terminal.time_key("t", "(?i)testing|Test:")


def app(given: Input, folder: Path, env: dict[str, str]) -> Timings:
    with PseudoTerminal(QTUI, given.world, cwd=folder, env=env) as terminal:
        yield from keys(terminal, given)


def other_starts(given: Input, folder: Path, env: dict[str, str]) -> Timings:
    for what, words in (
        ("a user's rule", (given.world, "--algorithm", RULE)),
        ("a planner", (given.world, "--algorithm", "value-iteration")),
        ("a script", ("debug", given.script)),
    ):
        with PseudoTerminal(QTUI, *words, cwd=folder, env=env) as terminal:
            terminal.until(r"(step|sweep|backup) \d")
            yield f"first screen of {what}", terminal.seen_at - terminal.started_at


def served(given: Input, folder: Path, env: dict[str, str]) -> Timings:
    with Server(folder, given.world, env=env) as server:
        yield "until guests are invited", time.perf_counter() - server.console.started_at
        yield from keys(server.connect(), given)


Trial = Callable[[Input, Path, dict[str, str]], Timings]
TRIALS: list[tuple[str, str, Trial]] = [
    ("app", "keys", app),
    ("app", "starts", other_starts),
    *(("command line", what, partial(command_line, what)) for what in COMMANDS),
    ("Python", "", python),
    ("served", "", served),
]


def inputs(folder: Path) -> list[Input]:
    script, longer, large = EXAMPLES / "q_learning.py", folder / "longer.py", folder / "rooms.txt"
    longer.write_text(re.sub(r"\b300\b", "3000", script.read_text()))
    large.write_text("\n".join(rooms(22, seed=2027)))
    return [Input("cliffwalking", script, 500_000), Input(str(large), longer, 5_000_000)]


def empty_and_full(trial: Trial, given: Input, folder: Path) -> list[dict[str, float]]:
    cache, columns = mkdtemp(dir=folder), []
    for _ in range(2):
        home = Path(mkdtemp(dir=folder))
        columns.append(dict(trial(given, home, {"NUMBA_CACHE_DIR": cache, **user_folders(home)})))
    return columns


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.0f} ms"


def main(words: list[str]) -> int:
    """A trial that fails gets a row that says so, and the others go on."""
    print("| interface | what | small, cache empty | small, full | large, cache empty | large, full |")
    print("|---" * 6 + "|")
    status = 0
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        both = inputs(Path(name))
        for interface, title, trial in TRIALS:
            if words and not any(word.lower() in f"{interface} {title}".lower() for word in words):
                continue
            try:
                columns = [column for given in both for column in empty_and_full(trial, given, Path(name))]
            except AssertionError as error:
                print(f"| {interface} | {title} | **failed** | | | |", flush=True)
                print(error, file=sys.stderr)
                status = 1
                continue
            for what in columns[0]:
                cells = " | ".join(duration(column[what]) for column in columns)
                print(f"| {interface} | {what} | {cells} |", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
