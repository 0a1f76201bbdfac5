"""The run and its drawings are kept for `--last`, however the app ends."""

import signal
from pathlib import Path

import pytest

from qtui.agents import train
from qtui.agents.run.duel import Duel
from qtui.agents.saving.last import folder, keep_last, kept, open_last
from qtui.agents.saving.run_file import open_run, save_run
from qtui.envs.errors import InputError
from qtui.tui.debugger import autosave
from qtui.tui.debugger.debugger import Debugger

from support.driving import driving
from support.pseudo_terminal import QTUI, PseudoTerminal


@pytest.fixture(autouse=True)
def often(monkeypatch, tmp_path):
    monkeypatch.setattr(autosave, "PERIOD", 0.05)
    monkeypatch.chdir(tmp_path)


def kept_runs():
    """Nothing, while a file is being replaced."""
    try:
        return [open_run(run.path) for run in kept()]
    except InputError:
        return []


def kept_steps():
    return [run.step for run in kept_runs()]


def kept_maps():
    return [run.world.layout.cells[0] for run in kept_runs()]


async def test_a_run_is_kept_as_it_goes_in_one_file_and_a_reset_begins_another():
    async with driving("corridor", keeping=True) as app:
        for keys, steps in ("n", [1]), ("nn", [3]), ("ryn", [1, 3]), ("u", [3, 1]), ("u", [1, 3]):
            await app.press(*keys)
            await app.until(lambda steps=steps: kept_steps() == steps)


async def test_a_run_is_kept_in_the_middle_of_a_job():
    async with driving("corridor", keeping=True) as app:
        await app.send("g", *"1e13", "enter")
        await app.until(kept_steps)
        assert app.player.busy


@pytest.mark.parametrize(("opened", "key"), [(False, "a"), (True, "v")])
async def test_a_run_with_nothing_new_in_it_is_not_kept(opened, key):
    keep_last(train(steps=7))
    before = kept()
    async with driving(timeline=open_last() if opened else None, keeping=True) as app:
        await app.press(key)
        app.player.do(Debugger.keep)
        await app.settle()
    assert kept() == before


async def test_a_drawing_that_a_new_future_drops_is_still_kept(monkeypatch):
    monkeypatch.setattr(autosave, "PERIOD", 1000)
    async with driving("corridor", keeping=True) as app:
        await app.press("n", "n", "d", "home", "l", "l", "l", "H", "enter", "N", "a")
        app.player.do(Debugger.keep)
        await app.settle()
    assert kept_maps() == ["SFFFFG", "SFFHFG"]


async def test_a_discarded_drawing_is_not_kept():
    async with driving("corridor", keeping=True) as app:
        await app.press("d", "l", "H")
        await app.until(lambda: kept_maps() == ["SHFFFG"])
        await app.press("x", "y")
    assert not kept()


async def test_a_folder_that_cannot_be_written_is_told_of_and_tried_again():
    folder().parent.mkdir(parents=True)
    folder().touch()
    async with driving("corridor", keeping=True) as app:
        await app.press("n")
        await app.until(lambda: app.debugger.autosave.trouble)
        await app.press("n")
        await app.until("could not be kept")
        folder().unlink()
        await app.until(lambda: kept_steps() == [2])


async def test_saving_proposes_the_file_that_was_opened_and_spares_other_files():
    save_run(Duel.split(train(steps=5)), Path("two.qtui"))
    Path("notes.py").write_text("mine")
    async with driving(timeline=open_run("two.qtui")) as app:
        await app.press("n", "ctrl+s", "enter")
        await app.until("two.qtui exists")
        await app.press("enter")
        await app.until("Saved two.qtui")
        await app.press("ctrl+s")
        await app.type("notes.py")
        await app.press("enter")
        await app.until("is not a saved run")
    assert (open_run("two.qtui").step, Path("notes.py").read_text()) == (6, "mine")


def test_a_change_on_the_right_side_alone_is_unsaved():
    save_run(Duel.split(train(steps=5)), Path("two.qtui"))
    duel = open_run("two.qtui")
    duel.go_to(2)
    assert not duel.unsaved
    duel.go_to(5)
    duel.retune(duel.settings, duel.second.settings.changed(alpha=0.01))
    assert duel.unsaved


def test_a_kill_in_mid_edit_loses_no_stroke():
    with PseudoTerminal(QTUI, "corridor") as terminal:
        terminal.until("step 0")
        terminal.press("d")
        terminal.until("finish")
        terminal.press("l", "H")
        terminal.until(kept)
    assert open_last().world.layout.cells == ("SHFFFG",)


def test_a_hail_of_interrupts_keeps_the_run_and_says_so():
    with PseudoTerminal(QTUI, "corridor") as terminal:
        terminal.until("step 0")
        terminal.press("n", "n", "n")
        terminal.until(r"step 3\s")

        def interrupt():
            terminal.process.send_signal(signal.SIGINT)
            return b"The run is kept" in terminal.output

        terminal.until(interrupt)
    assert open_last().step == 3
