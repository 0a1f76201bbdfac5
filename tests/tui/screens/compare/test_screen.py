import asyncio
from contextlib import asynccontextmanager

import pytest

from qtui.agents.experiments.study import compare
from qtui.agents.setups import set_up
from qtui.tui.screens.compare.screen import CompareScreen
from qtui.tui.terminal.abilities import Abilities
from qtui.tui.terminal.terminal_app import TerminalApp


@asynccontextmanager
async def opened(episodes=30, **changes):
    setup, answers = set_up("cliffwalking", changes={"seed": 100, **changes}), []
    app = TerminalApp(Abilities())
    async with app.run_test(size=(80, 24)) as pilot:
        screen = CompareScreen(setup.world, setup.settings, episodes, jobs=1)
        await app.push_screen(screen, answers.append)
        yield pilot, screen, answers


async def until(pilot, condition):
    async with asyncio.timeout(60):
        while not condition():
            await pilot.pause(0.02)


async def shown(pilot, screen, text):
    await until(pilot, lambda: text in str(screen.surface.canvas))
    return str(screen.surface.canvas)


async def type_into(pilot, key, text):
    await pilot.press(key)
    pilot.app.screen.line.value = text
    await pilot.press("enter")


async def test_it_starts_as_a_duel_and_opens_the_chosen_variants_worst_run():
    async with opened(algorithm="sarsa", alpha=0.5) as (pilot, screen, answers):
        text = await shown(pilot, screen, "2,000 of 2,000 runs")
        assert all(part in text for part in ("▶Sarsa", " Q-learning", "─ episode ─", "esc close", " wins"))
        await pilot.press("down", "w")
        await until(pilot, lambda: answers)
    worst = compare("cliffwalking", algorithm="q-learning", seed=100, runs=1000, episodes=30).worst()[1]
    assert [(answer.algorithm, answer.seed) for answer in answers] == [("q-learning", 100 + worst.k)]


async def test_typed_lists_runs_and_episodes_start_it_again():
    async with opened() as (pilot, screen, answers):
        await type_into(pilot, "r", "12")
        await shown(pilot, screen, "24 of 24 runs")
        await type_into(pilot, "e", "7")
        await shown(pilot, screen, "7 episodes")
        await type_into(pilot, "l", "alpha 0.1,0.2,0.3,0.4,0.5,0.6,0.7")
        assert "─ α ─" in await shown(pilot, screen, "84 of 84 runs")
        await pilot.press("up")
        await shown(pilot, screen, "▶α 0.7")
        await type_into(pilot, "k", "11")
        await until(pilot, lambda: answers)
    assert [(answer.alpha, answer.seed) for answer in answers] == [(0.7, 111)]


@pytest.mark.parametrize(("before", "after"), [(30, 7), (1000, 1000)])
async def test_a_decay_as_long_as_the_runs_stays_so(before, after):
    async with opened(episodes=30, decay_episodes=before) as (pilot, screen, _):
        await type_into(pilot, "e", "7")
        await shown(pilot, screen, "7 episodes")
        assert {variant.decay_episodes for variant in screen.plan.variants} == {after}


async def test_a_bad_list_is_explained_and_changes_nothing():
    async with opened(episodes=2) as (pilot, screen, _):
        experiment = screen.experiment
        await type_into(pilot, "l", "alpha [bold]2")
        problem = pilot.app.screen.query_one("#problem")
        await until(pilot, lambda: problem.display)
        assert "alpha must be" in str(problem.content)
        assert screen.experiment is experiment


async def test_escape_stops_a_run_that_would_never_end():
    # At α 0 and ε 0 the walk is random, and ten million such episodes take hours.
    async with opened(episodes=10**7, alpha=0, epsilon=0, max_steps=0) as (pilot, screen, answers):
        await shown(pilot, screen, "Waiting for the first run")
        await pilot.press("w", "escape")
        await until(pilot, lambda: screen.experiment.wait(0))
    assert answers == [None]
