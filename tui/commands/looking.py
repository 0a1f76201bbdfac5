"""Commands that change only what one viewer sees. While playing by hand, the same keys steer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qtui.tui.debugger import run_edits
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.scene import Activity
from qtui.tui.panes.tabs.catalog import TABS, tab_names
from qtui.tui.panes.tabs.listing import cursor_in
from qtui.tui.panes.view_state import PANES, Pane
from qtui.tui.panes.views import current_view, view_names
from qtui.tui.panes.world.diagrams import has_diagram, neighbour
from qtui.tui.screens.command import Group, Power

if TYPE_CHECKING:
    from qtui.tui.screens.main import MainScreen

GROUP = Group("Look")

_DIRECTIONS = {
    "left h": (0, -1),
    "down j": (1, 0),
    "up k": (-1, 0),
    "right l": (0, 1),
    "pageup": (-10, 0),
    "pagedown": (10, 0),
}


def _steering(screen: MainScreen) -> bool:
    return screen.source.scene.activity is Activity.BY_HAND and Power.TUNE in screen.powers


@GROUP.command(
    {key: way for keys, way in _DIRECTIONS.items() for key in keys.split()},
    "select a state; hjkl too",
    shown_as="arrows",
)
def arrow(screen: MainScreen, down: int, across: int) -> None:
    if _steering(screen):
        screen.source.do(lambda debugger: run_edits.move_towards(debugger, (down, across)))
    else:
        _move_in(screen, screen.view_state.pane, down, across)


def _move_in(screen: MainScreen, pane: Pane, down: int, across: int) -> None:
    context, view_state = screen.context, screen.view_state
    layout, rows = context.world.layout, TABS[view_state.tab].rows
    state = context.sides[0].agent if context.selected is None else context.selected
    state = context.sides[0].focus if state is None else state
    if pane == "control" and across:
        names = tab_names(context)
        view_state.tab, view_state.row = names[(names.index(view_state.tab) + across) % len(names)], 0
    elif pane == "control":
        count = len(rows(context)) if rows else 0
        down = -down if TABS[view_state.tab].upwards else down
        view_state.row = max(0, min(cursor_in(context, count) + down, count - 1))
    elif layout and (pane == "world" or current_view(context) == "map"):
        layer, row, column = layout.places[state].tolist()
        _, height, width = layout.states.shape
        select(
            screen, int(layout.states[layer, _within(row + down, height), _within(column + across, width)])
        )
    elif pane == "world" and has_diagram(context.world):
        select(screen, neighbour(context.world, state, down, across))
    else:
        state = _within(state + down, context.world.shape[0])
        select(screen, state, _within(context.cell[1] + across, len(context.world.actions_in(state))))


def _within(index: int, count: int) -> int:
    return max(0, min(index, count - 1))


@GROUP.command()
def wheel(screen: MainScreen, pane: Pane, rows: int) -> None:
    _move_in(screen, pane, rows * (3 if pane == "table" and current_view(screen.context) != "map" else 1), 0)


@GROUP.command()
def select(screen: MainScreen, state: int, action: int | None = None) -> None:
    screen.view_state.state, screen.view_state.action, screen.view_state.row = state, action, 0


@GROUP.command(
    {"left_square_bracket": (-1,), "right_square_bracket": (1,)}, "select an action", shown_as="[ ]"
)
def other_action(screen: MainScreen, direction: int) -> None:
    state, action = screen.context.cell
    select(screen, state, (action + direction) % len(screen.context.world.actions_in(state)))


@GROUP.command("enter", "a value's history; go to a row")
async def enter(screen: MainScreen) -> None:
    view_state = screen.view_state
    if view_state.pane != "control":
        select(screen, *screen.context.cell)
        view_state.tab, view_state.pane = "History", "control"
    elif view_state.tab == "Curve":
        switch_curve(screen)
    else:
        await choose_row(screen, view_state.row)


@GROUP.command()
async def choose_row(screen: MainScreen, row: int) -> None:
    screen.view_state.pane, screen.view_state.row = "control", row
    context, rows = screen.context, TABS[screen.view_state.tab].rows
    if actions := rows(context) if rows else []:
        await screen.run_action(actions[cursor_in(context, len(actions))])


@GROUP.command("escape", "follow the agent; cancel")
def escape(screen: MainScreen) -> None:
    activity = screen.source.scene.activity
    if Power.STEER in screen.powers and activity is Activity.SEARCHING:
        screen.source.cancel()
    elif Power.STEER in screen.powers and activity in (Activity.BY_HAND, Activity.CONTINUING):
        screen.source.do(Debugger.pause)
    else:
        screen.view_state.zoomed &= screen.view_state.state is not None
        screen.view_state.state, screen.view_state.action = None, None
        screen.view_state.pane = screen.view_state.pane if screen.view_state.zoomed else "world"
        if Power.STEER in screen.powers:
            screen.source.do(Debugger.end_test)


@GROUP.command(
    {"tab": (1,), "shift+tab": (-1,)},
    "arrows to the next pane",
    hint=lambda context: "next pane" if context.view_state.zoomed else "",
    rank=1,
    shown_as="tab",
)
def next_pane(screen: MainScreen, direction: int = 1) -> None:
    screen.view_state.pane = PANES[(PANES.index(screen.view_state.pane) + direction) % len(PANES)]


@GROUP.command()
def focus(screen: MainScreen, pane: Pane) -> None:
    screen.view_state.pane = pane


@GROUP.command(
    "z",
    "zoom the focused pane",
    hint=lambda context: "unzoom" if context.view_state.zoomed else "zoom",
    rank=lambda context: 0 if context.view_state.zoomed else 5,
)
def zoom(screen: MainScreen) -> None:
    screen.view_state.zoomed = not screen.view_state.zoomed


@GROUP.command("number_sign", "hide or show the numbers", shown_as="#")
def switch_numbers(screen: MainScreen) -> None:
    screen.view_state.numbers = not screen.view_state.numbers


@GROUP.command({"v": (1,), "V": (-1,)}, "view: map, visits, Q*, error", hint="view", rank=8, shown_as="v")
def next_view(screen: MainScreen, direction: int = 1) -> None:
    names = view_names(screen.context)
    screen.view_state.view = names[(names.index(current_view(screen.context)) + direction) % len(names)]
    if screen.view_state.zoomed and (screen.view_state.view == "map" or screen.view_state.pane == "control"):
        screen.view_state.pane = "table"  # or else nothing would seem to happen


@GROUP.command(
    {str(number % 10): (number,) for number in range(1, 11)}, "a tab; 2 again plots steps", shown_as="1 2 3…"
)
def digit(screen: MainScreen, number: int) -> None:
    if _steering(screen):
        screen.source.do(lambda debugger: run_edits.move(debugger, number - 1))
    else:
        show_tab(screen, number)


@GROUP.command()
def show_tab(screen: MainScreen, number: int) -> None:
    view_state = screen.view_state
    for name in tab_names(screen.context)[number - 1 : number]:
        if name == view_state.tab == "Curve":
            switch_curve(screen)
        view_state.tab, view_state.row = name, 0
        view_state.pane = (
            "control"
            if TABS[name].rows or view_state.zoomed
            else "world"
            if view_state.pane == "control"
            else view_state.pane
        )


@GROUP.command(hint=lambda context: "output" if context.scene.script else "", rank=2, shown_as="7")
def show_output(screen: MainScreen) -> None:
    show_tab(screen, 7)


@GROUP.command(hint=lambda context: "checker" if context.scene.script else "", rank=2, shown_as="8")
def show_checker(screen: MainScreen) -> None:
    show_tab(screen, 8)


@GROUP.command()
def switch_curve(screen: MainScreen) -> None:
    screen.view_state.curve_of_steps = not screen.view_state.curve_of_steps
