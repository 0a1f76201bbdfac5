"""A record of which drawings are in no file, so that none is dropped without a warning."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from textual.widget import Widget

from qtui.envs.world import World
from qtui.tui.screens.command import Power

if TYPE_CHECKING:
    from qtui.envs.maps.grid import GridMap
    from qtui.tui.debugger.debugger import Debugger
    from qtui.tui.screens.editor.drawing import Drawing
    from qtui.tui.screens.main import MainScreen

_PATIENCE = 0.5  # seconds
_LEFT_BEHIND = "The map you drew is not saved, and is no longer part of this run."


class UnsavedMaps(Widget):
    """A hidden widget that tracks unsaved drawings.

    It stays on the main screen from the first `d` on, so that it can warn however the app exits.
    """

    DEFAULT_CSS = "UnsavedMaps { display: none; }"

    def __init__(self, main: MainScreen) -> None:
        super().__init__()
        self._main = main
        self.drawings: WeakKeyDictionary[World, Drawing] = WeakKeyDictionary()  # by the world each became
        self.safe: list[GridMap] = []  # those that can be opened again
        self._latest: World | None = None

    def keep(self, world: World, drawing: Drawing) -> None:
        self.drawings[world], self._latest = drawing, world

    def _at_stake(self) -> list[GridMap]:
        """The latest counts even when the run has been rewound to before it."""
        drawings = (self.drawings.get(world) for world in (self._latest, self._main.context.world) if world)
        return [drawing.grid for drawing in drawings if drawing and drawing.grid not in self.safe]

    @property
    def unsaved(self) -> bool:
        return bool(self._at_stake())

    def left_behind(self) -> list[GridMap]:
        """The latest, if it is unsaved and a change made before its step has given the run a new future."""
        if (world := self._latest) and (grid := self.drawings[world].grid) not in self.safe:
            with suppress(TimeoutError, CancelledError):
                kept = self._main.source.peek(_maps_in).result(_PATIENCE)
                return [] if world.map_text in kept else [grid]
        return []

    def mark_saved(self) -> None:
        missing = self.left_behind()
        self.safe += [grid for grid in self._at_stake() if grid not in missing]

    def let_go(self) -> None:
        self._latest = None

    def on_unmount(self) -> None:
        if self.unsaved:
            words = (
                "The map you drew is gone: guests cannot save."
                if Power.FILES not in self._main.powers
                else f"{_LEFT_BEHIND} In qtui, ctrl+o lists the run that has it."
                if self.left_behind()
                else "The map you drew is not saved. `qtui --last` brings it back."
            )
            self.app.exit(return_code=self.app.return_code or 0, message=words)


def _maps_in(debugger: Debugger) -> set[str]:
    return {world.map_text for world in debugger.editable.worlds} if debugger.editable else set()


def unsaved_maps_of(main: MainScreen) -> UnsavedMaps | None:
    return main.query_one_optional(UnsavedMaps)


def quit_question(powers: Power) -> str:
    fate = "Only `qtui --last` will have it." if Power.FILES in powers else "It will be lost."
    return f"The map you drew is not saved. {fate} Quit?"


def leave_drawing(main: MainScreen, title: str, question: str, leave: Callable[[], None]) -> None:
    """Call `leave`, but ask first if that leaves an unsaved drawing behind."""
    unsaved_maps = unsaved_maps_of(main)
    if not (unsaved_maps and unsaved_maps.unsaved):
        leave()
        return
    from qtui.tui.screens.dialogs.confirm import Confirm

    mend = "\nTo save it first: n, then d and ctrl+s." if Power.FILES in main.powers else ""
    if unsaved_maps.left_behind():
        question, mend = f"{_LEFT_BEHIND} {title}?", "\nTo bring back the last future you left: n, then u."
    main.app.push_screen(Confirm(title, question + mend), lambda yes: leave() if yes else None)
