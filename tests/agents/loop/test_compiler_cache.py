"""Whatever state Numba's cache is in, a run gives the same table."""

import os
import shutil
import subprocess
import sys

import pytest

from qtui.agents.run.precompile import likely_kinds
from qtui.agents.run.run import Run
from qtui.agents.settings import Settings
from qtui.envs.catalog import open_world

from support.runs import interpreted

STEPS = 3000
PROGRAM = f"""
from qtui.agents import start
from qtui.agents.settings import Settings
from qtui.agents.run.run import Run
run = Run.start(start("corridor").world, Settings())
run.warm_up()
run.advance(steps={STEPS})
print(run.q.tolist())
"""


def table_with(cache, prelude="", **environment):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)} | environment
    command = [sys.executable, "-c", prelude + PROGRAM]
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def table():
    run = Run.start(open_world("corridor"), Settings())
    with interpreted():
        run.advance(steps=STEPS)
    assert run.q.any()
    return str(run.q.tolist())


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    cache = tmp_path_factory.mktemp("filled")
    table_with(cache)
    return cache


def with_a_hole(data):
    middle = len(data) // 8  # in the machine code, so the file still unpickles
    return data[:middle] + bytes(512) + data[middle + 512 :]


@pytest.mark.parametrize(
    ("suffix", "damage"), [("nbc", lambda data: b""), ("nbc", with_a_hole), ("nbi", bytes.upper)]
)
def test_a_damaged_file_is_compiled_again(table, filled, tmp_path, suffix, damage):
    cache = shutil.copytree(filled, tmp_path / "cache")
    (path,) = cache.rglob(f"*.{suffix}")
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert table_with(cache) == table
    assert path.read_bytes() != damaged


def test_a_sound_cache_is_used(table, filled):
    (path,) = filled.rglob("*.nbc")
    written = path.stat().st_mtime_ns
    assert table_with(filled) == table
    assert path.stat().st_mtime_ns == written


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_cache_that_cannot_be_written_is_done_without(table, tmp_path):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert table_with(tmp_path, full_disk, PYTHONDONTWRITEBYTECODE="1") == table
    assert not list(tmp_path.rglob("*.nbc"))


def test_numba_may_be_switched_off(table, tmp_path):
    assert table_with(tmp_path, NUMBA_DISABLE_JIT="1") == table


PRECOMPILING = """
from qtui.agents.loop import compiler
from qtui.agents.run.precompile import LoopKind, precompile
kinds = [LoopKind(algorithm, "epsilon-greedy", 2) for algorithm in ("q-learning", "sarsa")]
precompile(kinds).join()
for kind in kinds:
    assert compiler.seems_cached(kind.loop)
    assert not compiler.ready(kind.loop).stats.cache_misses, "another process compiled it"
"""


def test_a_loop_is_compiled_beforehand_by_another_process(table, tmp_path):
    assert table_with(tmp_path, PRECOMPILING) == table


def test_the_runs_own_loop_comes_first_and_then_the_usual_ones():
    run = Run.start(open_world("taxi"), Settings(algorithm="dyna-q"))
    assert [(kind.algorithm, kind.width) for kind in likely_kinds([run])] == [
        ("dyna-q", 6), ("q-learning", 6), ("sarsa", 6),
        ("q-learning", 4), ("sarsa", 4), ("q-learning", 2), ("sarsa", 2),
    ]  # fmt: skip


def test_numba_still_has_the_private_names_that_spare_it_work():
    from numba.core.registry import cpu_target

    from qtui.agents.loop.inlining import KernelLibrary, is_supported

    assert is_supported(KernelLibrary(cpu_target.target_context.codegen(), "probe"))
