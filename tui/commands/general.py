"""Files, help and quitting."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qtui.agents.setups import set_up
from qtui.agents.timeline.editable import EditableTimeline
from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path
from qtui.tui.commands.changing import switch_to
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.panes.tabs.catalog import tab_names
from qtui.tui.screens.command import Group, Power
from qtui.tui.screens.editor.unsaved_maps import leave_drawing, quit_question, unsaved_maps_of

if TYPE_CHECKING:
    from qtui.tui.screens.main import MainScreen

GROUP = Group("Files and help")

_TABLE_SUFFIXES = ".csv", ".npy"
_LISTED_FILES = 200


@GROUP.command("ctrl+s", "save the run", needs=Power.ALL)
async def save(screen: MainScreen) -> None:
    await _ask_for_a_file(
        screen, "Save the run", ".qtui", "It keeps the world, settings, history and breakpoints."
    )


@GROUP.command("ctrl+e", "export the table", needs=Power.STEER | Power.FILES)
async def export(screen: MainScreen) -> None:
    await _ask_for_a_file(screen, "Export the table", ".csv", "A name that ends in .csv or .npy.")


async def _ask_for_a_file(screen: MainScreen, title: str, suffix: str, about: str) -> None:
    from qtui.tui.screens.dialogs.file_name import file_stem, save_prompt

    def write(path: Path) -> None:
        screen.source.ask(lambda debugger: _write(debugger, path)).result()

    def saved(path: Path) -> None:
        if path.suffix.lower() not in _TABLE_SUFFIXES and (unsaved_maps := unsaved_maps_of(screen)):
            unsaved_maps.mark_saved()
        screen.say(f"Saved {path}")

    await screen.ask(save_prompt(title, about, file_stem(screen.context.world) + suffix, write), saved)


def _write(debugger: Debugger, path: Path) -> None:
    from qtui.agents.saving.run_file import save_run
    from qtui.agents.saving.tables import save_table

    if path.suffix.lower() in _TABLE_SUFFIXES:
        frame = debugger.scene().frame
        save_table(frame.world, frame.q, path)
    elif debugger.editable:
        with debugger.as_shown():
            save_run(debugger.editable, path)
            debugger.editable.mark_saved()
    else:
        raise InputError("A table's file name ends in .csv or .npy.")


@GROUP.command("ctrl+o", "open a run or a map", needs=Power.ALL)
async def open_(screen: MainScreen) -> None:
    from qtui.agents.saving.last import kept, kept_at
    from qtui.agents.saving.run_file import open_run
    from qtui.tui.screens.dialogs.picker import Picker, PickerItem

    world = screen.context.world
    recent = {f"recent {number}: {kept_at(path):%d %b %H:%M}": path for number, path in enumerate(kept(), 1)}

    def read(text: str) -> EditableTimeline:
        path = recent.get(text) or typed_path(text.strip())
        if path.suffix.lower() == ".qtui":
            return open_run(path, named=None if world.model else world)
        return set_up(path).start()

    kinds = {".qtui": "a saved run", ".toml": "perhaps a map", ".txt": "perhaps a map"}
    files = [
        PickerItem(path.name, kind)
        for suffix, kind in kinds.items()
        for path in sorted(Path().glob(f"*{suffix}"))
    ]
    choices = [*files[:_LISTED_FILES], *(PickerItem(name, "kept by itself") for name in recent)]
    picker = Picker("Open", "A saved run or a map file.", read, choices, completes=True)
    await screen.ask(picker, lambda run: switch_to(screen, run))


@GROUP.command("ctrl+t", "light or dark theme")
def switch_theme(screen: MainScreen) -> None:
    screen.app.theme = "light" if screen.app.current_theme.dark else "dark"


@GROUP.command("ctrl+p", "command palette")
async def palette(screen: MainScreen) -> None:
    from qtui.tui.screens.dialogs.palette import command_palette

    picker = command_palette(screen.commands, screen.allows, tab_names(screen.context))
    await screen.ask(picker, lambda action: screen.call_later(screen.run_action, action))


@GROUP.command("question_mark f1", "this help", hint="help", shown_as="?")
async def help_(screen: MainScreen) -> None:
    from qtui.tui.screens.dialogs.help import Help

    await screen.ask(Help(screen.groups, screen.allows))


@GROUP.command("q", "quit", hint="quit")
def quit_(screen: MainScreen) -> None:
    leave_drawing(screen, "Quit", quit_question(screen.powers), screen.app.exit)
