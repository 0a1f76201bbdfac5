"""What a viewer's keys do: the app's own commands for looking, and a few for the show."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from qtui.tui.commands import looking
from qtui.tui.commands.catalog import COMMANDS as APP_COMMANDS
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.bottom_lines import Hint
from qtui.tui.screens.command import Group
from qtui.tui.serving.presenting.copies import COPY_KEY

if TYPE_CHECKING:
    from qtui.tui.serving.viewers.viewer import Viewer

GROUP = Group("The show")


@GROUP.command("escape", "follow the presenter again")
def follow(viewer: Viewer) -> None:
    viewer.follow()


@GROUP.command(COPY_KEY, f"take a copy of the run, to steer yourself; {COPY_KEY} again rejoins")
def take_copy(viewer: Viewer) -> None:
    viewer.take_copy()


@GROUP.command("ctrl+t", "light or dark theme")
def switch_theme(viewer: Viewer) -> None:
    viewer.switch_theme()


@GROUP.command("question_mark f1", "this help", shown_as="?")
def help_(viewer: Viewer) -> None:
    viewer.open_help()


@GROUP.command("q ctrl+c ctrl+q", "quit")
def quit_(viewer: Viewer) -> None:
    viewer.quit()


LOOKING = {each.name: each for each in looking.GROUP.commands if not each.needs and each.name != "escape"}
COMMANDS = LOOKING | {each.name: each for each in GROUP.commands}
# The app's other keys are known too, so that they can be refused.
KEYS = {
    key: (command.name, arguments)
    for command in (*APP_COMMANDS.values(), *COMMANDS.values())
    for key, arguments in command.keys.items()
}


@cache
def hints_of(*, follows: bool) -> tuple[Hint, ...]:
    return (
        Hint("arrows", "look around", "", 3) if follows else Hint("esc", "follow the presenter", "follow", 0),
        Hint("v", "view", "next_view", 4),
        Hint(COPY_KEY, "take a copy", "take_copy", 1),
        Hint("?", "help", "help", 0),
        Hint("q", "quit", "quit", 0),
    )


def draw_help(canvas: Canvas) -> None:
    inside, y = canvas.box("Help", "any key closes this", focused=True).part(1, 0), 0
    for title, commands in (GROUP.title, GROUP.commands), ("Look around by yourself", LOOKING.values()):
        inside.write(0, y + 1, title, "bold")
        y += 2
        for command in filter(lambda each: each.help, commands):
            inside.write(0, y, command.key_names[0], "key")
            inside.write_runs(9, y, [(command.help, "")])
            y += 1
