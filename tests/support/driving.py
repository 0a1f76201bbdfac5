"""Driving the app by keys and clicks, and reading its screen."""

import asyncio
import re
from contextlib import asynccontextmanager

from textual.events import Key, MouseDown, MouseUp
from textual.keys import _character_to_key, key_to_character

from qtui.agents import start
from qtui.agents.exact.policies import policy_value
from qtui.agents.setups import as_its_page_opens
from qtui.tui.app.app import QtuiApp
from qtui.tui.debugger.autosave import Autosave
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.player import Player
from qtui.tui.screens.command import Power

GIVE_UP_AFTER = 60  # seconds; only a failing test waits this long


class Driver:
    def __init__(self, app, pilot, player, debugger):
        self.app, self.pilot, self.player, self.debugger = app, pilot, player, debugger

    @property
    def scene(self):
        return self.player.scene

    @property
    def frame(self):
        return self.player.scene.frame

    @property
    def text(self):
        """The whole screen, dialogs included."""
        with self.app._context():
            update = self.app.screen._compositor.render_full_update()
        return "\n".join("".join(strip.text for strip in line).rstrip() for line in update.strips)

    async def settle(self):
        """Wait until every command given so far has been carried out and drawn."""
        await self.pilot.pause(0)
        if self.app.is_running:
            await asyncio.wrap_future(self.player.ask(lambda debugger: None))
            await self.pilot.pause(0)

    async def analysed(self):
        """Wait for the exact value of the table on show to reach the top line."""
        frame = self.frame
        values = tuple(
            policy_value(frame.world, side.q, frame.settings.gamma) for side in (frame, frame.rival) if side
        )
        await self.until(
            lambda: self.player.insight.world is frame.world and self.player.insight.greedy == values
        )
        await self.settle()

    async def go_to(self, step):
        await self.press("g")
        await self.type(str(step))
        await self.until(rf"step {step:,}\s")

    async def send(self, *keys):
        """Press keys without waiting for the run. The pilot's own way waits for an idle processor."""
        for key in keys:
            character = key if len(key) == 1 else key_to_character(key)
            self.app.post_message(Key(_character_to_key(key) if len(key) == 1 else key, character))
        await self.pilot.pause(0)

    async def send_click(self, x, y):
        for kind in (MouseDown, MouseUp):
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))
        await self.pilot.pause(0)

    async def press(self, *keys):
        for key in keys:
            await self.send(key)
            await self.settle()

    async def type(self, text):
        """Type a line, and Enter."""
        await self.send(*text)
        await self.press("enter")

    async def click(self, text, offset=0):
        """Click where this text first stands."""
        await self.until(re.escape(text))
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        await self.send_click(line.index(text) + offset, y)
        await self.settle()

    async def until(self, wanted):
        """Wait for a pattern on the screen, or for a function to be true."""
        met = wanted if callable(wanted) else lambda: re.search(wanted, self.text)
        try:
            async with asyncio.timeout(GIVE_UP_AFTER):
                while not (found := met()):
                    assert not self.app.return_code, "the app crashed"
                    await self.pilot.pause(0.01)
        except TimeoutError:
            raise AssertionError(f"Never saw {wanted!r} on:\n{self.text}") from None
        return found


@asynccontextmanager
async def driving(
    world=None, *, size=(120, 36), powers=Power.ALL, abilities=None, timeline=None, keeping=False, **settings
):
    """The app on a new run, or on `timeline`. `settings` are those of `qtui.agents.start`.

    If `keeping`, the run is kept for `--last` as it goes, though not once more at the end.
    """
    debugger = Debugger(timeline or as_its_page_opens(start(world, **settings)))
    player = Player(debugger)
    if keeping:
        debugger.autosave = Autosave()
        debugger.autosave.start(lambda: player.peek(Debugger.keep))
    app = QtuiApp(player, abilities, powers)
    async with app.run_test(size=size) as pilot:
        app.main.view_state.animator.enabled = False  # so that the screen depends on the keys alone
        driver = Driver(app, pilot, player, debugger)
        await driver.settle()
        yield driver
    if keeping:
        debugger.autosave.close()
