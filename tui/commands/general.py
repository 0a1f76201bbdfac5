"""Files, help and quitting."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qtui.agents.saving.kinds import PICTURE, SAVED_RUN, TABLE, names_a_saved_run
from qtui.agents.setups import as_its_page_opens, set_up
from qtui.agents.timeline.editable import EditableTimeline
from qtui.envs.errors import InputError
from qtui.envs.paths import typed_path
from qtui.tui.commands.changing import switch_to
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.source import SceneSource
from qtui.tui.drawing.palette import palette_for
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
    file = await screen.peek(lambda debugger: debugger.editable and debugger.editable.file)
    name = str(file) if file else _file_name(screen, ".qtui")
    await _ask_for_a_file(
        screen, "Save the run", name, "It keeps the world, settings, history and breakpoints."
    )


@GROUP.command("ctrl+e", "export the table", needs=Power.STEER | Power.FILES)
async def export(screen: MainScreen) -> None:
    name = _file_name(screen, ".csv")
    await _ask_for_a_file(screen, "Export the table", name, "A name that ends in .csv or .npy.")


@GROUP.command("P", "save a picture of the screen", needs=Power.FILES)
async def save_screen(screen: MainScreen) -> None:
    from qtui.tui.pictures.screen_svg import save_svg
    from qtui.tui.screens.dialogs.file_name import save_prompt

    canvas, palette = screen.surface.canvas, palette_for(screen.app.current_theme.dark, "truecolor")

    def check(path: Path) -> None:
        if path.suffix.lower() != ".svg":
            raise InputError("The picture's name ends in .svg.")
        PICTURE.check_replaceable(path)

    prompt = save_prompt(
        "Save a picture",
        "The screen as it was when you pressed the key, as SVG.",
        _file_name(screen, f"-{screen.context.frame.step}.svg"),
        lambda path: save_svg(path, canvas, palette),
        check,
    )
    await screen.ask(prompt, lambda path: screen.say(f"Saved {path}"))


def _file_name(screen: MainScreen, suffix: str) -> str:
    from qtui.tui.screens.dialogs.file_name import file_stem

    return file_stem(screen.context.world) + suffix


async def _ask_for_a_file(screen: MainScreen, title: str, suggestion: str, about: str) -> None:
    from qtui.tui.screens.dialogs.file_name import save_prompt

    def is_table(path: Path) -> bool:
        return path.suffix.lower() in _TABLE_SUFFIXES

    def check(path: Path) -> None:
        (TABLE if is_table(path) else SAVED_RUN).check_replaceable(path)

    def write(path: Path) -> None:
        (_write_table if is_table(path) else _write_run)(screen.source, path)

    def saved(path: Path) -> None:
        if not is_table(path) and (unsaved_maps := unsaved_maps_of(screen)):
            unsaved_maps.mark_saved()
        screen.say(f"Saved {path}")

    await screen.ask(save_prompt(title, about, suggestion, write, check), saved)


def _write_table(source: SceneSource, path: Path) -> None:
    from qtui.agents.saving.tables import save_table

    frame = source.peek(lambda debugger: debugger.scene().frame).result()
    save_table(frame.world, frame.q, path)


def _write_run(source: SceneSource, path: Path) -> None:
    """It writes a fork, so that the run, or a job under way, goes on meanwhile."""
    from qtui.agents.saving.run_file import save_run

    def fork(debugger: Debugger) -> tuple[EditableTimeline, EditableTimeline, int]:
        if not debugger.editable:
            raise InputError("A table's file name ends in .csv or .npy.")
        return debugger.editable, debugger.editable.fork(), debugger.shown_step

    timeline, twin, step = source.peek(fork).result()
    twin.go_to(step)
    save_run(twin, path)
    timeline.file, timeline.saved_revision = path, twin.revision


@GROUP.command("ctrl+o", "open a run or a map", needs=Power.ALL)
async def open_(screen: MainScreen) -> None:
    from qtui.agents.saving.last import kept, open_kept
    from qtui.agents.saving.run_file import open_run
    from qtui.tui.screens.dialogs.picker import Picker, PickerItem

    world = screen.context.world
    named = None if world.model else world
    recent = {f"recent {number}: {run.when}": run for number, run in enumerate(kept(), 1)}

    def read(text: str) -> EditableTimeline:
        if text in recent:
            return open_kept(recent[text], named)
        path = typed_path(text.strip())
        if names_a_saved_run(text.strip()):
            return open_run(path, named=named)
        return as_its_page_opens(set_up(path).start())

    kinds = {".qtui": "a saved run", ".toml": "perhaps a map or a lesson", ".txt": "perhaps a map"}
    files = [
        PickerItem(path.name, kind)
        for suffix, kind in kinds.items()
        for path in sorted(Path().glob(f"*{suffix}"))
    ]
    choices = [
        *files[:_LISTED_FILES],
        *(PickerItem(name, run.summary or "kept by itself") for name, run in recent.items()),
    ]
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
