"""Changing the learner, and getting back what a change replaced."""

import numpy as np
import pytest

from qtui.agents import train
from qtui.agents.saving.last import kept
from qtui.tui.screens.command import Power

from support.driving import driving


async def test_a_parameter_keeps_the_table_and_applies_from_the_next_update():
    async with driving() as app:
        await app.press("m", *["right"] * 9, "p")
        await app.type("0.5")
        await app.until("α 0.5")
        await app.press("right")
        assert app.frame.q[4, 1] == pytest.approx(0.1 + 0.5 * (1 - 0.1))


async def test_a_parameter_out_of_range_is_refused_with_its_range():
    async with driving() as app:
        await app.click("γ 0.9")
        await app.type("1.5")
        await app.until("gamma must be a number from 0 to 1")
        await app.press("escape")
        assert app.frame.settings.gamma == 0.9


async def test_the_other_algorithms_are_in_the_parameters():
    async with driving() as app:
        await app.press("p", "up", "d", "enter")
        await app.until(r"\(•\) Double Q-learning")
        await app.press("n", "v", "v", "v")
        assert "table A" in app.text


async def test_a_change_in_the_past_starts_a_new_future_and_undo_brings_back_the_old():
    async with driving("cliffwalking") as app:
        await app.go_to(500)
        await app.go_to(100)
        await app.press("a")
        assert "u brings back the 400 steps" in app.text
        await app.press("u", "g")
        await app.type("end")
        await app.until("step 500 ")
        assert np.array_equal(app.frame.q, train("cliffwalking", steps=500).q)


async def test_reset_asks_only_if_work_would_be_lost():
    async with driving() as app:
        await app.press("r")
        assert "drop" not in app.text
        await app.press("e", "r")
        await app.until(r"drop \d+ steps")
        await app.press("n")
        step = app.frame.step
        assert step > 0
        await app.press("r", "y")
        await app.until("step 0 ")
        await app.press("u")
        assert app.frame.step == step


@pytest.mark.parametrize(
    ("typed", "title", "states"),
    [
        ("taxi", "Taxi", 500),
        ("FrozenLake-v0", "FrozenLake", 16),
        ("corridor length=9", "Corridor", 9),
        ("cliff-s", "Sarsa", 48),
    ],
)
async def test_a_world_is_chosen_by_typing(typed, title, states):
    async with driving("maze") as app:
        await app.press("n", "w")
        await app.type(typed)
        await app.until(f"{title} .*step 0")
        assert len(app.frame.q) == states
        await app.press("u")
        assert "Maze" in app.text


async def test_worlds_are_offered_by_chapter_and_the_arrows_pass_over_headings():
    async with driving("maze") as app:
        await app.press("w")
        await app.until(r"(?s)Chapter 3.*corridor.*randomlake.*Chapter 4.*four-by-three")
        await app.press(*["down"] * 5, "enter")
        await app.until("Four by three .*step 0")


async def test_a_saved_run_opens_again_and_can_be_rewound(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with driving("cliffwalking") as app:
        await app.go_to(200)
        await app.press("s", "ctrl+s", "enter")
        await app.until("Saved cliffwalking.qtui")
        await app.press("ctrl+s", "enter")
        await app.until("exists. Enter again replaces it")
    async with driving() as app:
        await app.press("ctrl+o", "down", "enter")
        await app.until("step 200 ")
        await app.press("N")
        assert np.array_equal(app.frame.q, train("cliffwalking", steps=199).q)


async def test_the_table_is_exported(tmp_path):
    async with driving("cliffwalking") as app:
        await app.press("e", "ctrl+e")
        await app.type(str(tmp_path / "q.npy"))
        await app.until("Saved")
        assert np.array_equal(np.load(tmp_path / "q.npy"), app.frame.q)


async def test_the_palette_runs_a_command_and_offers_only_what_is_allowed():
    async with driving(powers=Power.STEER | Power.TUNE) as app:
        await app.press("ctrl+p")
        await app.type("save")
        await app.until("Unknown command")
        await app.send(*["backspace"] * 4)
        await app.type("whole update")
        await app.until("step 1 ")
        await app.press("ctrl+s")
        assert "Guests cannot" in app.text


async def test_side_by_side_runs_rewinds_and_finds_the_first_difference():
    async with driving(preset="cliff-duel", size=(80, 24)) as app:
        await app.go_to(400)
        assert np.array_equal(app.frame.rival.q, train(preset="cliff-duel", algorithm="sarsa", steps=400).q)
        await app.press("f")
        assert not np.array_equal(app.frame.q, app.frame.rival.q)
        assert "max Q(s',·)" in app.text
        assert "Q(s',a')" in app.text
        await app.press("N")
        assert np.array_equal(app.frame.q, app.frame.rival.q)
        await app.press("x")
        assert app.frame.rival is None


async def test_side_by_side_one_run_can_get_another_setting():
    async with driving("cliffwalking") as app:
        await app.press("n", "x", "a", "p", "up", "up", "left", "down", "down")
        await app.type("0.25")
        await app.until("Sarsa α 0.25")
        assert (app.frame.settings.alpha, app.frame.rival.settings.alpha) == (0.5, 0.25)


async def test_a_run_that_is_left_for_another_world_is_kept_and_can_be_opened(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with driving("cliffwalking", keeping=True) as app:
        await app.go_to(500)
        await app.press("down", "v")
        for world in ("FrozenLake", "Maze"):
            await app.press("w")
            await app.type(world)
            await app.until(f"{world} .*step 0")
        assert (app.app.main.view_state.state, app.app.main.view_state.view) == (None, "values")
        await app.until(kept)
        await app.press("ctrl+o")
        await app.type("recent 1")
        await app.until("CliffWalking .*step 500")


async def test_a_step_that_was_only_begun_does_not_use_up_undo():
    async with driving("cliffwalking") as app:
        await app.go_to(500)
        await app.go_to(100)
        await app.press("a", "s", "a", "u")
        assert app.frame.furthest == 500
