"""Work done once in the template, so that guests share its time and its memory."""

import asyncio
import gc
import pkgutil
from contextlib import suppress
from importlib import import_module

from qtui.agents.run.duel import other_algorithm
from qtui.agents.run.run import Run
from qtui.agents.setups import set_up
from qtui.envs.errors import InputError
from qtui.tui.app.app import QtuiApp
from qtui.tui.debugger.analysis import Analysis
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight, Interest
from qtui.tui.debugger.player import Player
from qtui.tui.serving.worker import WorkerConfig

_PACKAGES = (
    "qtui.tui.screens.dialogs",
    "qtui.tui.screens.compare",
    "qtui.tui.screens.editor",
    "qtui.tui.terminal",
)
_USUAL_WORLDS = "corridor", "cliffwalking"  # a loop is compiled for a number of actions: these have 2 and 4


def warmed(config: WorkerConfig) -> Debugger | None:
    """The run that each guest starts with. None if they take copies of a presenter's."""
    debugger = None
    # A copy needs the host's rule loaded too. But a presenter may have named a saved run, which is no world.
    with suppress(*[InputError] if config.copies is not None else []):
        debugger = config.offer.debugger(config.offer.limits.history_bytes)
    if config.crowd:
        for package in _PACKAGES:
            for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
                import_module(module.name)
        sample = Debugger(set_up("cliffwalking").start())
        sample.next()
        analysis = Analysis(sample.timeline.fork)
        list(analysis.insights(sample.scene().frame, Interest(), Insight(), lambda wanted: None))
        asyncio.run(_start_app_once(Player(sample)))
        if debugger and debugger.run:
            _compile_loops(debugger.run)
    gc.collect()
    gc.freeze()  # the collector would write to every object, and so copy every page
    gc.set_threshold(10_000, 10, 100)  # as in the app
    gc.collect()  # now it counts no old objects, and so does not put off collecting new ones
    return debugger if config.copies is None else None


async def _start_app_once(player: Player) -> None:
    """Fill Textual's caches of styles and classes."""
    async with QtuiApp(player).run_test() as pilot:
        await pilot.pause()
    player.close()
    player.wait_for_analyst()  # no thread may be left to upset a fork


def _compile_loops(offered: Run) -> None:
    usual = [(setup.world, setup.settings) for setup in map(set_up, _USUAL_WORLDS)]
    for world, settings in [*usual, (offered.world, offered.settings)]:
        for algorithm in (settings.algorithm, other_algorithm(settings)) if world.model else ():
            Run.start(world, settings.changed(algorithm=algorithm)).warm_up()
