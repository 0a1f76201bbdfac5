"""Breakpoints, a value's history and the right answer, in the app."""

import re

import pytest

from qtui.agents import start
from qtui.envs.maps.building import map_world
from qtui.envs.maps.reading import parse_map

from support.driving import driving


async def add_breakpoint(app, condition):
    await app.press("b")
    await app.type(condition)
    await app.until("Breakpoint set")


async def test_continue_stops_at_each_hit_in_both_directions():
    async with driving("cliffwalking") as app:
        await add_breakpoint(app, "reward < -10")
        falls = []
        for _ in range(3):
            await app.press("c")
            await app.until("paused")
            assert "r = -100" in app.text
            falls.append(app.frame.step)
        await app.press("C", "4")
        assert app.frame.step == falls[1]
        assert "4 hits" in app.text
        await app.press("enter")
        assert "off" in app.text
        await app.press("delete")
        assert app.scene.breakpoints == ()


async def test_a_bad_condition_is_pointed_at_and_can_be_mended():
    async with driving() as app:
        await app.press("b")
        await app.type("rewrd")
        await app.until(r"Did you mean 'reward'\?(.*\n){2}.*\^{5}")
        await app.send(*["backspace"] * 2)
        await app.type("ard > 0")
        await app.until("Breakpoint set: reward > 0")


async def test_a_ready_made_breakpoint_is_picked_by_arrows():
    async with driving() as app:
        await app.press("b", "down", "enter")
        await app.until("Breakpoint set: reward > 0")


async def test_one_key_breaks_on_the_selected_cell():
    async with driving("cliffwalking") as app:
        await app.press("up", "right", "B", "c")
        await app.until("Breakpoint: state == 25")
        assert app.frame.update.experience.state == 25


async def test_a_values_history_lists_its_writes_and_enter_goes_to_one():
    async with driving() as app:
        await app.press("m", *["right"] * 15, "m")
        await app.click("0.271")
        await app.press("enter")
        await app.until(r"15 +0.271.*\n.*10 +0.19 .*\n.* 5 +0.1 ")
        assert "Q(4,→) = 0.271 · 3 visits · Q* 1" in app.text
        await app.press("down", "enter")
        assert app.frame.step == 10


async def test_a_reward_is_followed_back_to_its_source():
    async with driving() as app:
        await app.press("m", *["right"] * 13, "m")  # the third lap has reached cell 3
        steps = []
        for _ in range(2):
            await app.press("y")
            steps.append(app.frame.step)
        assert steps == [9, 5]
        await app.press("y")
        assert "This is the source" in app.text


async def test_the_views_show_the_right_answer_and_the_error():
    async with driving() as app:
        await app.analysed()
        assert "best possible 0.6561" in app.text
        await app.press(*"vvv")
        assert re.search(r"0\.590 +0\.656 +→", app.text)
        await app.press("v")
        assert re.search(r"-0?\.590 +-0?\.656", app.text)


async def test_wrong_arrows_are_marked():
    async with driving(initial_q=1) as app:
        await app.press("m", "right", "m", "V")  # Q(0, right) falls below 1, so the arrow points left
        await app.until("1 arrow not optimal")
        assert "←✗" in app.text


async def test_sarsa_is_compared_with_the_best_epsilon_greedy_policy():
    async with driving("cliffwalking", algorithm="sarsa") as app:
        await app.press("n", "6")
        await app.until("Sarsa heads for the best ε-greedy policy")


async def test_values_that_diverge_are_said_to():
    world = map_world(parse_map('map = "S.G"\nstep_reward = 1', toml=True))
    run = start(gamma=1)
    async with driving(timeline=type(run).start(world, run.settings)) as app:
        await app.until("best possible diverges")


@pytest.mark.parametrize(
    ("world", "settings", "line"),
    [
        ("cliffwalking", {"max_steps": 12}, "shorter than the shortest path, 13"),
        ("frozenlake", {"alpha": 1}, "α 1 is too large for a stochastic world"),
    ],
)
async def test_a_quiet_line_says_why_nothing_is_learned(world, settings, line):
    async with driving(world, **settings) as app:
        await app.press("e")
        await app.until(line)


async def test_the_right_answer_is_never_marked_as_updated():
    async with driving("cliffwalking") as app:
        await app.press(*"nvvv")
        await app.until(r"-9\.73? .*↑")
        assert "[" not in app.text.partition("Control")[0]
        assert "[updated]" not in app.text
