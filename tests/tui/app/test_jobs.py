"""No key waits behind a job."""

import threading

import pytest
from rich.style import Style
from textual.events import Click
from textual.widgets import OptionList

from qtui.agents.loop import compiler
from qtui.agents.saving.run_file import open_run

from support.driving import GIVE_UP_AFTER, driving


async def on_an_endless_journey(app):
    await app.send("g", *"1e13", "enter")
    await app.until("Going to")


@pytest.fixture
def endless(monkeypatch):
    """Gives a function that makes another, named by its path, block until the test is over."""
    over = threading.Event()
    yield lambda path: monkeypatch.setattr(path, lambda *_, **__: over.wait(GIVE_UP_AFTER)) or over
    over.set()


async def test_a_run_is_saved_in_the_middle_of_a_job_which_goes_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with driving("corridor") as app:
        await on_an_endless_journey(app)
        await app.send("ctrl+s", "enter")
        await app.until("Saved corridor.qtui")
        assert open_run("corridor.qtui").step > 0
        assert app.player.busy
        await app.send("escape")
        await app.until("Cancelled")


@pytest.mark.parametrize(("key", "result"), [("a", "Sarsa"), ("d", "discard"), ("t", "Test: ")])
async def test_a_command_takes_the_place_of_a_job(key, result):
    async with driving("corridor") as app:
        await on_an_endless_journey(app)
        await app.send(key)
        await app.until(result)


async def test_a_job_that_waits_for_the_compiler_says_so(monkeypatch):
    monkeypatch.setattr(compiler, "under_way", lambda loop: True)
    async with driving("corridor") as app:
        await on_an_endless_journey(app)
        await app.until("Compiling Q-learning")
        await app.press("escape")


async def test_escape_also_cancels_the_jobs_that_were_typed_ahead():
    async with driving("corridor") as app:
        for _ in range(3):
            app.player.do(lambda debugger: debugger.go_to(10**13))
        await app.until("Going to")
        await app.press("escape")
        assert not app.player.busy


async def test_a_slow_test_of_the_policy_can_be_cancelled(endless):
    endless("qtui.tui.debugger.playback.try_greedy")
    async with driving("corridor") as app:
        await app.send("t")
        await app.until("Testing. Esc cancels")
        await app.press("escape", "n")
        await app.until(r"step 1\s")


async def test_a_slow_dialog_can_be_left(endless):
    over = endless("qtui.tui.commands.changing.set_up")
    async with driving("corridor") as app:
        await app.press("w")
        await app.type("maze")
        await app.until("Working on it")
        await app.press("escape", "n")
        await app.until(r"step 1\s")
    over.set()


async def test_a_click_on_a_row_that_typing_has_just_removed_is_ignored():
    async with driving("corridor") as app:
        await app.press("w", "l", "f")
        rows = app.app.screen.query_one(OptionList)
        rows.post_message(Click(rows, 1, 9, 0, 0, 1, False, False, False, style=Style(meta={"option": 9})))
        await app.press("escape", "n")
        await app.until(r"step 1\s")
