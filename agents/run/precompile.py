"""Compiles the loops that the app is likely to need, while the user looks at the first screen.

Numba's compiler is mostly Python, and on a thread it would slow every key. So other processes, which run
this module, fill the cache, and a thread only loads from it.
"""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple

from qtui.agents.algorithms import PLANNERS, RULES
from qtui.agents.loop import compiler
from qtui.agents.loop.steps import Loop
from qtui.agents.run.learner import Learner, first_snapshot, loop_for
from qtui.agents.run.run import Run
from qtui.agents.settings import Settings
from qtui.envs.catalog import open_world

_USUAL_ALGORITHMS = "q-learning", "sarsa"
_MOST_PROCESSES = 2  # so that those two are ready together
_USUAL_WIDTHS = 4, 2  # the actions of a grid, and of the corridor


class LoopKind(NamedTuple):
    """What a built-in rule's loop is compiled for, in a world with a model."""

    algorithm: str
    exploration: str
    width: int

    @property
    def loop(self) -> Loop:
        return loop_for(*self, False)

    def compile(self) -> None:
        """Every world with a model gives the loop arguments of the same types, so the smallest will do."""
        settings = Settings().changed(algorithm=self.algorithm)
        compiler.compiled(
            self.loop, Learner(first_snapshot(open_world("corridor"), settings)).sample_arguments()
        )


def likely_kinds(runs: Sequence[Run]) -> list[LoopKind]:
    """Those of the runs themselves, and then Q-learning and Sarsa: in their world, and in the usual ones."""
    tabled = [(run.settings, run.world.shape[1]) for run in runs if run.world.model]
    kinds = [
        LoopKind(algorithm, settings.exploration, width)
        for usual in ((), _USUAL_ALGORITHMS)
        for settings, width in tabled
        for algorithm in usual or [settings.algorithm]
        if algorithm not in PLANNERS and RULES[algorithm].built_in
    ]
    kinds += [LoopKind(name, Settings().exploration, n) for n in _USUAL_WIDTHS for name in _USUAL_ALGORITHMS]
    return list(dict.fromkeys(kinds))


def precompile(kinds: Sequence[LoopKind]) -> threading.Thread:
    """Returns at once, with the thread that ends when all of these are ready."""
    ours = [kind for kind in kinds if compiler.undertake(kind.loop)]
    thread = threading.Thread(target=_load, args=(ours,), name="precompiler", daemon=True)
    thread.start()
    return thread


def _load(kinds: Sequence[LoopKind]) -> None:
    missing = [kind for kind in kinds if not compiler.seems_cached(kind.loop)]
    count = min(len(missing), os.cpu_count() or 1, _MOST_PROCESSES)
    with ExitStack() as stack:
        reports: dict[LoopKind, IO[bytes] | None] = {}
        for share in (missing[first::count] for first in range(count)):
            with suppress(OSError):  # this thread compiles whatever the other processes do not
                reports |= dict.fromkeys(share, stack.enter_context(_start_compiling(share)).stdout)
        if missing:
            compiler.start_numba()
        for kind in kinds:
            if report := reports.get(kind):
                report.readline()
            kind.compile()


def _start_compiling(kinds: Sequence[LoopKind]) -> subprocess.Popen[bytes]:
    # -P keeps the user's own files, such as a random.py, from being imported.
    command = [sys.executable, "-P", "-m", __name__, *(",".join(map(str, kind)) for kind in kinds)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def _end_with_the_app() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _fill_cache(kinds: Sequence[str]) -> None:
    """Prints a line as each is done."""
    gc.disable()
    sys.modules["scipy"] = None  # type: ignore[assignment]  # Numba would import it for linear algebra
    if sys.platform != "win32":  # there a read that waits also blocks the loading of libraries
        threading.Thread(target=_end_with_the_app, daemon=True).start()
    for algorithm, exploration, width in (kind.split(",") for kind in kinds):
        LoopKind(algorithm, exploration, int(width)).compile()
        print(flush=True)


if __name__ == "__main__":
    _fill_cache(sys.argv[1:])
