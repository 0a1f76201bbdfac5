"""No signal and no clash of names loses a result, or destroys another file."""

import os
import signal
from pathlib import Path

import pytest

from qtui.agents.saving import run_file
from qtui.agents.saving.run_file import open_run
from qtui.tui.cli import outputs

from support.command_line import caller
from support.platforms import needs_unix
from support.pseudo_terminal import QTUI, PseudoTerminal

COMPARE = "compare corridor --algorithm q-learning --runs 2 --episodes 3 --jobs 1"


@pytest.fixture
def qtui(capsys, monkeypatch, tmp_path):
    return caller(capsys, monkeypatch, tmp_path)


@pytest.mark.parametrize(
    ("line", "name", "contents"),
    [
        ("train corridor --save", "train.py", b"print('mine')\n"),
        ("train corridor --save", "notes.qtui", b"PK\x03\x04 some other archive"),
        ("train corridor --csv", "its-map.txt", b"S..G\n"),
        ("train corridor --csv", "census.csv", b"state,people\nOhio,11\n"),
        (f"{COMPARE} --csv", "q.csv", b"state,left,right\n0,1.0,2.0\n"),
        (f"{COMPARE} --plot", "thesis.pdf", b"%PDF-1.4 years of work"),
    ],
)
def test_an_output_never_replaces_a_file_of_another_kind(qtui, line, name, contents):
    Path(name).write_bytes(contents)
    assert f"{name} exists, and is not" in qtui(line, name).refusal
    assert Path(name).read_bytes() == contents


def test_a_run_does_not_replace_the_table_that_it_began_with(qtui):
    qtui("train corridor --steps 9 --csv q.csv")
    assert "is not a saved run" in qtui("train corridor --load-q q.csv --save q.csv").refusal


@pytest.mark.parametrize(
    "line",
    [
        *(f"train corridor --steps 9 {output}" for output in ("--save run", "--csv q.csv", "--csv q.npy")),
        *(
            f"{COMPARE} {output}"
            for output in ("--csv c.csv", "--plot c.png", "--plot c.svg", "--plot c.pdf")
        ),
    ],
)
def test_an_output_replaces_an_empty_file_and_then_its_own(qtui, line):
    path = Path(line.split()[-1])
    path.touch()
    for _ in range(2):
        before = path.stat().st_ino
        assert qtui(line).status == 0
        assert path.stat().st_ino != before


def test_a_saved_run_is_known_without_its_suffix(qtui):
    qtui("train corridor --steps 9 --save noext")
    assert "use --resume noext" in qtui("train noext").refusal
    with PseudoTerminal(QTUI, "noext") as terminal:
        terminal.until(r"step 9\s")


def test_a_draft_left_by_a_killed_save_is_cleared_away_but_not_one_in_use(qtui):
    left, in_use = (Path(f".qtui-{digit * 16}.part") for digit in "ab")
    left.touch()
    in_use.touch()
    os.utime(left, (0, 0))
    qtui("train corridor --steps 9 --save run.qtui")
    assert list(Path().glob(".*.part")) == [in_use]


def test_a_long_job_writes_its_files_as_it_goes(qtui, monkeypatch):
    qtui("train corridor --steps 1 --save h.qtui --break", "step == 3")
    monkeypatch.setattr(outputs, "INTERIM_SECONDS", 0)
    monkeypatch.setattr(outputs.Outputs, "write", lambda *_, **__: None)  # as if killed before the end
    qtui("train --resume h.qtui --no-break --steps 50 --save h.qtui --csv h.csv")
    run = open_run("h.qtui")
    assert (run.step, len(run.breakpoints), Path("h.csv").exists()) == (51, 1, True)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", pytest.param("SIGHUP", marks=needs_unix("SIGHUP"))])
def test_a_save_that_has_begun_finishes_and_says_so(qtui, monkeypatch, name):
    write, number = run_file.write_archive, signal.Signals[name]

    def interrupted(*arguments):
        signal.raise_signal(number)
        signal.raise_signal(number)
        write(*arguments)

    monkeypatch.setattr(run_file, "write_archive", interrupted)
    assert "Saved h.qtui" in qtui("train corridor --steps 9 --save h.qtui").err
    assert open_run("h.qtui").step == 9


@pytest.mark.parametrize(
    ("line", "under_way", "files"),
    [
        ("train corridor --steps 1e11 --save h.qtui --csv h.csv", r"[1-9].* of 100", ["h.csv", "h.qtui"]),
        (
            "compare corridor --algorithm q-learning --runs 9999 --jobs 1 --episodes 20k --csv h.csv",
            r"[1-9]\d* of 9,999",
            ["h.csv"],
        ),
    ],
)
def test_closing_the_terminal_keeps_what_was_learned(tmp_path, line, under_way, files):
    with PseudoTerminal(QTUI, *line.split(), cwd=tmp_path) as terminal:
        terminal.until(under_way)
        terminal.hang_up()
        assert terminal.process.wait(60) == 128 + signal.SIGHUP
    assert sorted(path.name for path in tmp_path.iterdir()) == files
