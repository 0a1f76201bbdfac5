"""Seeded random keys, clicks and resizes over every screen, with endless jobs under way."""

import os
import random
import threading
from contextlib import asynccontextmanager, closing, redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import pytest

from qtui.agents import start
from qtui.agents.algorithms import PLANNERS
from qtui.agents.scripts.timeline.run import ScriptRun
from qtui.tui.app.app import QtuiApp
from qtui.tui.app.script_app import POWERS, ScriptApp
from qtui.tui.commands.catalog import COMMANDS
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.player import Player
from qtui.tui.debugger.script_debugger import ScriptDebugger
from qtui.tui.screens.command import Power
from qtui.tui.screens.main import MainScreen
from qtui.tui.terminal.abilities import Abilities

from support.debugged_scripts import CORRIDOR, GROWING, lake
from support.driving import GIVE_UP_AFTER, Driver, driving
from support.script_runs import written

KEYS = sorted({key for command in COMMANDS.values() for key in command.keys} - {"q"})
KEYS += ["enter", "escape", "escape", "down"] * 4
SIZES = [(80, 24), (120, 36), (200, 50), (81, 60), (250, 24), (40, 10), (1, 1)]
WORLDS = [
    "corridor",
    "cliffwalking",
    "frozenlake8x8",
    "taxi",
    "maximization-bias",
    "blackjack",
    "windy",
    "cartpole",
]
PLANTED_BUG = (Path(__file__).parents[3] / "examples" / "planted_bug.py").read_text(encoding="utf-8")
SCRIPTS = [PLANTED_BUG, CORRIDOR, GROWING, lake(3, after="print(input('Go on?'))", last="1 / 0")]


def plain(turn, offset=0, **options):
    return driving(WORLDS[(turn + offset) % len(WORLDS)], **options)


@asynccontextmanager
async def script(turn):
    path = written(Path.cwd(), SCRIPTS[turn % len(SCRIPTS)])
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()), closing(ScriptRun(path)) as run:
        run.listen(GIVE_UP_AFTER)
        debugger = ScriptDebugger(run)
        player = Player(debugger)
        app = ScriptApp(debugger, player, None, POWERS)
        async with app.run_test() as pilot:
            yield Driver(app, pilot, player, debugger)


def side_by_side(turn):
    return driving(preset="cliff-duel", seed=turn, keeping=True)


def planner(turn):
    worlds = "cs188-grid", "taxi", "maximization-bias", "blocking-maze", "blackjack"
    return driving(
        worlds[turn % len(worlds)], algorithm=[*PLANNERS][(turn + 1) % len(PLANNERS)], keeping=True
    )


def large_map(turn):
    rows = ["S" + "." * 99, *[".#.." * 25, "." * 100] * 30, "." * 99 + "G"]
    return driving(written(Path.cwd(), "\n".join(rows), "large.txt"), seed=turn, keeping=True)


SETTINGS = {
    "plain": partial(plain, keeping=True),
    "script": script,
    "guest": partial(plain, offset=1, powers=Power.STEER | Power.TUNE),
    "onlooker": partial(plain, offset=4, powers=Power.NONE),
    "ascii": partial(plain, offset=3, abilities=Abilities(ascii_only=True, depth="none")),
    "side by side": side_by_side,
    "large map": large_map,
    "planner": planner,
}
STORMS = int(os.environ.get("QTUI_STORMS", len(SETTINGS)))


@pytest.mark.parametrize("seed", range(STORMS))
async def test_a_storm_of_input_neither_crashes_nor_hangs(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chance = random.Random(seed)
    turn, setting = divmod(seed, len(SETTINGS))
    async with list(SETTINGS.values())[setting](turn) as app:
        await app.pilot.resize_terminal(80, 24)
        for _ in range(150):
            kind, (width, height) = chance.random(), app.app.size
            if kind < 0.8:
                await app.send(chance.choice(KEYS))
            elif kind < 0.97:
                # Not the last row, where a click may mean quit.
                await app.send_click(chance.randrange(width), chance.randrange(max(height - 1, 1)))
            else:
                await app.pilot.resize_terminal(*chance.choice(SIZES))
            if chance.random() < 0.05:
                app.player.do(lambda debugger: debugger.go_to(10**13))
        assert app.app.return_code is None
        await app.send("ctrl+c")
        await app.until(lambda: app.app.return_code is not None)
        assert app.app.return_code == 0
    assert not app.player.stuck


async def test_a_key_that_comes_before_the_first_paint_is_obeyed(monkeypatch):
    monkeypatch.setattr(MainScreen, "call_after_refresh", lambda *_: True)
    debugger = Debugger(start())
    player = Player(debugger)
    app = QtuiApp(player)
    async with app.run_test() as pilot:
        driver = Driver(app, pilot, player, debugger)
        await driver.send("n")
        await driver.until(r"step 1\s")


async def test_no_solving_is_left_under_way_for_the_exit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("qtui.tui.debugger.analyst.LONGEST_WAIT_AT_EXIT", GIVE_UP_AFTER)
    others = set(threading.enumerate())
    async with large_map(0) as app:
        (analyst,) = (thread for thread in set(threading.enumerate()) - others if thread.name == "analyst")
    app.player.wait_for_analyst()
    assert not analyst.is_alive()
