"""Commands about breakpoints and where values come from."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qtui.agents.timeline.breakpoints import with_breakpoint
from qtui.agents.timeline.conditions import FLAGS, NUMBERS, action_word
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.tabs.listing import cursor_in
from qtui.tui.screens.command import Group, Power

if TYPE_CHECKING:
    from qtui.tui.screens.main import MainScreen

GROUP = Group("Debug", Power.STEER)


@GROUP.command("b", "add a breakpoint", hint="break", rank=6)
async def add_breakpoint(screen: MainScreen) -> None:
    from qtui.tui.screens.dialogs.picker import Picker, PickerItem

    context = screen.context
    ready_made = {
        "reward > 0": "a reward",
        "reward < -10": "a heavy penalty",
        "abs(td_error) > 5": "a big surprise",
        "flipped": "the greedy action changed",
        "explored": "it explored",
        "terminated": "the episode ended",
        "truncated": "the time limit came",
        f"episode == {(context.frame.episode // 100 + 1) * 100}": "that episode's first step",
        _on_cell(context, whole_state=False): "this value is updated",
    }
    fields = [name for name in (*NUMBERS, *FLAGS) if name not in ("sweep", "change")]
    if sweeps := context.frame.sweeps:
        fields = ["step", "sweep", "state", "action", "old", "new", "change", "flipped"]
        ready_made = {
            "flipped": "an arrow flipped",
            "change != 0": "a value changed",
            "abs(change) > 0.1": "a large change",
            f"sweep == {(sweeps.sweep // 10 + 1) * 10}": "that sweep's first backup",
            _on_cell(context, whole_state=True): "this state is backed up",
        }
    about = f"Join with and, or, not. Fields: {', '.join(fields)}."
    picker = Picker(
        "Break when",
        about,
        lambda text: with_breakpoint(context.scene.breakpoints, text, context.world) and text,
        [PickerItem(text, meaning) for text, meaning in ready_made.items()],
    )
    await screen.ask(picker, lambda text: screen.source.do(lambda debugger: _add(debugger, str(text))))


def _add(debugger: Debugger, text: str) -> None:
    debugger.timeline.break_on(text)
    debugger.say(f"Breakpoint set: {text}. c runs to it, and C goes back to it.")


def _on_cell(context: DrawContext, *, whole_state: bool) -> str:
    state, action = context.cell
    name = action_word(context.world.actions_in(state)[action].name)
    return f"state == {state}" + (
        "" if whole_state else f" and action == {name if name.isidentifier() else action}"
    )


@GROUP.command("B", "break on the selected cell")
def break_here(screen: MainScreen) -> None:
    text = _on_cell(
        screen.context, whole_state=screen.view_state.action is None or bool(screen.context.frame.sweeps)
    )

    def toggle(debugger: Debugger) -> None:
        points = debugger.timeline.breakpoints
        debugger.timeline.breakpoints = tuple(point for point in points if point.text != text)
        if debugger.timeline.breakpoints == points:
            _add(debugger, text)
        else:
            debugger.say(f"Breakpoint removed: {text}")

    screen.source.do(toggle)


@GROUP.command(
    "c",
    "continue to a breakpoint",
    hint=lambda context: "continue" if context.scene.breakpoints else "",
    rank=2,
)
def continue_to_breakpoint(screen: MainScreen) -> None:
    screen.source.do(Debugger.continue_to_breakpoint)


@GROUP.command("C", "back to the previous hit")
def search_back(screen: MainScreen) -> None:
    screen.source.do(Debugger.search_back)


@GROUP.command()
def switch_breakpoint(screen: MainScreen, row: int) -> None:
    def switch(debugger: Debugger) -> None:
        points = debugger.timeline.breakpoints
        for point in points[row : row + 1]:
            if point.enabled:
                debugger.timeline.breakpoints = (
                    *points[:row],
                    point._replace(enabled=False),
                    *points[row + 1 :],
                )
            else:
                debugger.timeline.break_on(point.text)

    screen.source.do(switch)


@GROUP.command("delete backspace", "remove a listed breakpoint", shown_as="delete")
def remove_breakpoint(screen: MainScreen) -> None:
    row = cursor_in(screen.context, len(screen.source.scene.breakpoints))

    def remove(debugger: Debugger) -> None:
        points = debugger.timeline.breakpoints
        debugger.timeline.breakpoints = (*points[:row], *points[row + 1 :])

    if screen.view_state.tab == "Breakpoints":
        screen.source.do(remove)


@GROUP.command("y", "why? to the value's source", hint="why", rank=13)
def follow_to_source(screen: MainScreen) -> None:
    screen.view_state.tab, screen.view_state.state = "Update", None
    screen.source.do(Debugger.follow_to_source)
