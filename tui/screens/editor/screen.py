"""The editor's keys and mouse. The run stands still meanwhile, and changes only on finishing."""

from __future__ import annotations

import asyncio
from functools import partial
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen

from qtui.agents.notation import number
from qtui.envs.errors import InputError
from qtui.envs.maps.grid import CellRules
from qtui.envs.maps.writing import needs_toml
from qtui.envs.options import parse_option, read_options
from qtui.envs.world import World
from qtui.tui.debugger import run_edits
from qtui.tui.debugger.autosave import Draft
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.scene import Notice
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.bottom_lines import Hint
from qtui.tui.panes.view_state import act
from qtui.tui.panes.world.geometry import Place
from qtui.tui.screens.command import Power
from qtui.tui.screens.dialogs.confirm import Confirm
from qtui.tui.screens.dialogs.file_name import file_stem, save_prompt
from qtui.tui.screens.dialogs.prompt import Prompt
from qtui.tui.screens.editor import applying
from qtui.tui.screens.editor.board import GridOnScreen, draw_editor
from qtui.tui.screens.editor.drawing import CELL_KINDS, Drawing
from qtui.tui.screens.editor.preview import editor_context, editor_view_state, preview
from qtui.tui.screens.editor.unsaved_maps import UnsavedMaps, quit_question, unsaved_maps_of
from qtui.tui.screens.surface import Surface

if TYPE_CHECKING:
    from qtui.tui.screens.main import MainScreen

_FAR = 1000
_ARROWS = {"left": ("h", 0, -1), "down": ("j", 1, 0), "up": ("k", -1, 0), "right": ("l", 0, 1)}
_KEYS = {
    **{f"{arrow},{letter}": act("move", down, across) for arrow, (letter, down, across) in _ARROWS.items()},
    **{f"shift+{arrow}": act("paint_along", down, across) for arrow, (_, down, across) in _ARROWS.items()},
    **{",".join(kind.keys): act("paint", letter) for letter, kind in CELL_KINDS.items()},
    "pageup": act("move", -10, 0),
    "pagedown": act("move", 10, 0),
    "home": act("move", 0, -_FAR),
    "end": act("move", 0, _FAR),
    "space": act("pen"),
    "r": act("reward"),
    "u,ctrl+z": act("undo"),
    "U,ctrl+y,ctrl+r": act("redo"),
    "ctrl+s": act("save"),
    "enter,escape,d": act("finish"),
    "x": act("discard"),
    "q": act("quit"),
}
_HINTS = (
    Hint("enter", "finish", "finish", 0),
    Hint("u", "undo", "undo", 0),
    Hint("U", "redo", "redo", 0),
    Hint("ctrl+s", "save the map", "save", 0),
    Hint("x", "discard", "discard", 0),
    Hint("q", "quit", "quit", 0),
)
_LEFT_BUTTON, _RIGHT_BUTTON = 1, 3


async def open_editor(main: MainScreen) -> None:
    applying.grid_of(main.context.world)  # a refusal leaves the run going
    main.source.cancel()
    main.source.do(Debugger.stand_still)
    await asyncio.wrap_future(main.source.ask(lambda debugger: None))
    if (unsaved_maps := unsaved_maps_of(main)) is None:
        await main.mount(unsaved_maps := UnsavedMaps(main))
    await main.app.push_screen(Editor(main, unsaved_maps))


class Editor(Screen[None]):
    """The screen on which a run's map is edited."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(keys, action, show=False, priority=True) for keys, action in _KEYS.items()
    ]

    def __init__(self, main: MainScreen, unsaved_maps: UnsavedMaps) -> None:
        super().__init__()
        self._main, self._unsaved_maps, context = main, unsaved_maps, main.context
        self._scene, self._world = context.scene, context.world
        self._guest = Power.FILES not in main.powers
        grid, before = applying.grid_of(context.world), unsaved_maps.drawings.get(context.world)
        if before is None and grid not in unsaved_maps.safe:
            unsaved_maps.safe.append(grid)
        state = context.frame.cursor.state if context.selected is None else context.selected
        self.drawing = Drawing(grid, divmod(state, grid.shape[1]), before.earlier if before else ())
        self._view_state = editor_view_state(main.view_state)
        self._shown = grid, preview(self._scene, grid)
        self._grids: list[GridOnScreen] = []
        self._dragging: GridOnScreen | None = None
        self._closed_by_user = False
        self.surface = Surface(self._draw)

    def compose(self) -> ComposeResult:
        yield self.surface

    def on_unmount(self) -> None:
        """However the app ends in mid-edit, the drawing joins the run that is kept for `--last`."""
        if not self._closed_by_user and (world := applying.rescued_world(self._world, self.drawing)):
            self._apply(world)

    @property
    def _unsaved(self) -> bool:
        return self.drawing.grid not in self._unsaved_maps.safe

    def _draw(self, canvas: Canvas) -> None:
        drawing = self.drawing
        if self._shown[0] is not drawing.grid:
            self._shown = drawing.grid, preview(self._scene, drawing.grid)
        context = editor_context(self._shown[1], self._main.context.insight, drawing, self._view_state)
        flags = {"pen down": drawing.pen_down, "not saved": self._unsaved}
        status = " · ".join(text for text, holds in flags.items() if holds)
        hints = [hint for hint in _HINTS if not (self._guest and hint.command == "save")]
        self._grids = draw_editor(canvas, context, drawing, hints, status, self._main.audience)

    async def action_do(self, name: str, arguments: tuple[Any, ...] = ()) -> None:
        self._view_state.notice, before = Notice(), self.drawing.grid
        try:
            if isawaitable(result := getattr(self, f"_do_{name}")(*arguments)):
                await result
        except InputError as error:
            self._view_state.notice = Notice(str(error), "bad")
        if self.drawing.grid is not before:
            self._keep_draft(partial(applying.rescued_world, self._world, self.drawing.copy()))
        self.surface.redraw()

    def _keep_draft(self, draft: Draft | None) -> None:
        self._main.source.ask(lambda debugger: run_edits.keep_draft(debugger, draft))

    # Painting

    def _beside(self, down: int, across: int) -> Place:
        self._view_state.by_mouse = False
        return self.drawing.cursor[0] + down, self.drawing.cursor[1] + across

    def _do_move(self, down: int, across: int) -> None:
        if self.drawing.pen_down:
            self._do_paint_along(down, across)
        else:
            self._do_jump(down, across)

    def _do_jump(self, down: int, across: int) -> None:
        self.drawing.lift_pen()
        self.drawing.move_to(self._beside(down, across))

    def _do_paint_along(self, down: int, across: int) -> None:
        self.drawing.paint_to(self._beside(down, across))

    def _do_pen(self) -> None:
        self.drawing.end_stroke()
        self.drawing.pen_down = not self.drawing.pen_down
        self._do_move(0, 0)

    def _do_pick(self, brush: str | float) -> None:
        self.drawing.end_stroke()
        self.drawing.brush = brush

    def _do_paint(self, brush: str | float) -> None:
        self._do_pick(brush)
        self.drawing.paint()
        if self.drawing.letter == "C" and brush != "C":
            self._view_state.notice = Notice("All cliff cells share one reward.")

    async def _do_reward(self) -> None:
        self.drawing.grid.with_reward(*self.drawing.cursor, self.drawing.grid.reward_of(self.drawing.letter))
        await self._ask_for_a_reward("Entering this cell pays it, instead of the step reward.", "paint")

    async def _do_pick_reward(self) -> None:
        await self._ask_for_a_reward("The cells that you then click pay it on being entered.", "pick")

    async def _ask_for_a_reward(self, about: str, then: str) -> None:
        now = number(self.drawing.grid.reward_of(self.drawing.letter))

        async def answered(reward: float | None) -> None:
            if reward is not None:
                await self.action_do(then, (reward,))

        await self.app.push_screen(Prompt("Reward", about, _reward, now), answered)

    def _do_undo(self) -> None:
        self._view_state.by_mouse = False
        self.drawing.undo()

    def _do_redo(self) -> None:
        self._view_state.by_mouse = False
        self.drawing.redo()

    # The mouse

    async def on_mouse_down(self, event: events.MouseDown) -> None:
        self._dragging = next((grid for grid in self._grids if grid.place_at(event.x, event.y)), None)
        await self._drag(event, "press")

    async def on_mouse_move(self, event: events.MouseMove) -> None:
        await self._drag(event, "drag")

    async def _drag(self, event: events.MouseEvent, command: str) -> None:
        place = self._dragging and self._dragging.place_at(event.x, event.y)
        if event.button not in (_LEFT_BUTTON, _RIGHT_BUTTON):  # released, perhaps outside the window
            self._dragging = None
        elif place and (command == "press" or place != self.drawing.cursor):
            await self.action_do(command, (place, event.button == _RIGHT_BUTTON))

    def _do_press(self, place: Place, erasing: bool) -> None:
        self.drawing.lift_pen()
        self.drawing.move_to(place)
        self._do_drag(place, erasing)
        if not erasing and not isinstance(self.drawing.brush, str) and self.drawing.letter in "S#C":
            self._do_paint(self.drawing.brush)  # which a drag passes over without a word

    def _do_drag(self, place: Place, erasing: bool) -> None:
        self._view_state.by_mouse, brush = True, self.drawing.brush
        self.drawing.brush = "F" if erasing else brush
        try:
            self.drawing.paint_to(place)
        finally:
            self.drawing.brush = brush

    async def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        await self.action_do("jump", (0, 3) if event.shift or event.ctrl else (3, 0))

    async def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        await self.action_do("jump", (0, -3) if event.shift or event.ctrl else (-3, 0))

    # Saving and leaving

    async def _do_save(self) -> None:
        self._main.commands["save"].check(self._main.powers)
        grid = self.drawing.grid
        applying.check_start(grid)
        suffix, about = (
            (".toml", "This map has rules or rewards of its own, which need a .toml file.")
            if needs_toml(grid)
            else (".txt", "A plain grid, in a .txt or a .toml file.")
        )

        def saved(path: object) -> None:
            self._unsaved_maps.safe.append(grid)
            self._view_state.notice = Notice(f"Saved {path}")
            self.surface.redraw()

        name = file_stem(self._world) + suffix
        await self._main.ask(
            save_prompt("Save the map", about, name, lambda path: applying.save_map(grid, path)), saved
        )

    def _do_finish(self) -> None:
        if self.drawing.changed:
            self._apply(applying.edited_world(self._world, self.drawing.grid, guest=self._guest))
        self._close()

    def _apply(self, world: World) -> None:
        self._unsaved_maps.keep(world, self.drawing)
        self._main.source.do(lambda debugger: applying.apply_edit(debugger, world))

    def _close(self) -> None:
        if not self._closed_by_user:
            self._closed_by_user = True
            self._keep_draft(None)
            self.dismiss()

    async def _do_discard(self) -> None:
        if self.drawing.changed and self._unsaved:
            question = "Drop all that you have drawn since pressing d?"
            await self._main.ask(Confirm("Discard", question), lambda yes: self._close())
        else:
            self._close()

    async def _do_quit(self) -> None:
        if self._unsaved or self._unsaved_maps.unsaved:
            await self._main.ask(
                Confirm("Quit", quit_question(self._main.powers)), lambda yes: self.app.exit()
            )
        else:
            self._close()
            await self._main.action_do("quit")


def _reward(text: str) -> float:
    _, value = parse_option(f"reward={text.strip().replace('−', '-') or '?'}")
    return read_options(CellRules, {"reward": value}).reward or 0.0
