"""Moving through time by keys and clicks."""

import re

import numpy as np
import pytest

from qtui.agents import train

from support.driving import driving


async def test_the_app_opens_paused_on_the_corridor_and_says_what_to_press():
    async with driving(size=(80, 24)) as app:
        for words in ("step 0", "o----T", "Press space to run", "paused"):
            assert words in app.text


async def test_any_mix_of_keys_leaves_the_table_that_train_gives():
    async with driving("frozenlake") as app:
        await app.go_to(300)
        await app.press(*"nnsssssNeEtn", "space", "+", "+")
        await app.until(lambda: app.frame.step > 330)
        await app.press("space")
        assert np.array_equal(app.frame.q, train("frozenlake", steps=app.frame.step).q)


async def test_step_into_shows_nothing_before_its_phase():
    async with driving("cliffwalking") as app:
        for shown, hidden in [
            ("observe", "choose"),
            ("choose", "act  "),
            ("act", "target"),
            ("target", "update  "),
        ]:
            await app.press("s")
            assert f"▶{shown}" in app.text
            assert hidden not in app.text
            assert "step 0" in app.text
            assert not app.frame.q.any()
        await app.press("s")
        assert "▶update" in app.text
        assert app.frame.step == 1
        assert np.count_nonzero(app.frame.q) == 1
        await app.press("S")
        assert "▶target" in app.text
        assert not app.frame.q.any()


async def test_sarsa_chooses_its_next_action_before_its_target():
    async with driving("cliffwalking", algorithm="sarsa", size=(80, 24)) as app:
        await app.press(*"ssss")
        assert "a' =" in app.text
        assert "target" not in app.text
        await app.press("s")
        assert "Q-learning:" in app.text


async def test_the_buttons_step_run_and_switch():
    async with driving("cliffwalking", size=(80, 24)) as app:
        await app.click(" Next ")
        assert app.frame.step == 1
        await app.click("( ) Sarsa")
        assert app.frame.settings.algorithm == "sarsa"
        assert np.count_nonzero(app.frame.q) == 1
        await app.click(" Episode ")
        assert app.frame.cursor.episodes == 1
        await app.click("time-lapse  +", 12)
        await app.click(" Run ")
        await app.until(r"running · [\d.]+ steps/s")
        assert app.scene.speed in (10, 30, 100, 300)
        assert not app.scene.time_lapse
        await app.click("Pause")
        assert "paused" in app.text


@pytest.mark.parametrize(
    ("typed", "step"), [("1,200", 1200), ("1.5k", 1500), ("+5", 105), ("-30", 70), ("-999", 0)]
)
async def test_go_to_takes_numbers_as_people_type_them(typed, step):
    async with driving() as app:
        await app.go_to(100)
        await app.press("g")
        await app.type(typed)
        await app.until(f"step {step:,} ")


async def test_a_bad_destination_is_explained_and_never_read_as_markup():
    async with driving() as app:
        await app.press("g")
        await app.type("[b]x[/]")
        await app.until(re.escape("not '[b]x[/]'"))


async def test_an_episode_is_reached_by_number_by_its_row_and_by_the_curve():
    async with driving() as app:
        await app.press("g")
        await app.type("episode 20")
        await app.until("episode 20 ")
        assert app.frame.update.experience.episode_step == 1
        await app.press("3", "down", "down", "enter")
        assert app.frame.episode == 17
        await app.press("2")
        rows = app.text.split("\n")
        axis = next(y for y, row in enumerate(rows) if "└1" in row)
        await app.send_click(rows[axis].index("└") + 1, axis - 1)
        await app.until("step 1 ")


async def test_a_long_journey_shows_progress_and_can_be_cancelled():
    async with driving("cliffwalking") as app:
        await app.press("g")
        await app.send(*"1e14", "enter")
        await app.until("Esc cancels")
        await app.press("escape")
        await app.until("Cancelled")
        assert 0 < app.frame.step < 10**14


async def test_a_preset_pauses_at_its_last_episode_with_the_test_result():
    async with driving(preset="treasure") as app:
        await app.press("c")
        await app.until("paused")
        assert app.frame.cursor.episodes == 30
        assert "Test: reached the goal in 5 steps, return 1." in app.text
        assert app.frame.q[4, 1] == pytest.approx(1 - 0.9**30)


async def test_a_test_reports_a_loop_and_disturbs_nothing():
    async with driving("cliffwalking") as app:
        await app.go_to(2000)
        before = app.frame
        await app.press("t")
        await app.until("Test: .*(loops|steps)")
        assert app.frame.step == 2000
        assert np.array_equal(app.frame.q, before.q)
        assert np.array_equal(app.frame.visits, before.visits)


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
async def test_the_agent_learns_from_moves_made_by_hand(algorithm):
    async with driving(algorithm=algorithm) as app:
        await app.press("m", *["right"] * 5, *["right"] * 4, "left", "m")
        assert app.frame.step == 10
        assert app.frame.q[4, 1] == pytest.approx(0.1)
        # Q-learning bootstraps from the best move at cell 4; Sarsa from the step left that came next.
        assert app.frame.q[3, 1] == pytest.approx(0.1 * 0.9 * 0.1 if algorithm == "q-learning" else 0)


async def test_a_relative_journey_counts_from_the_step_on_show():
    async with driving() as app:
        await app.press(*"nnnss", "g")
        await app.type("+1")
        await app.until(r"step 4\s")
