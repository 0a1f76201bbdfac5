"""Commands that change the learner or its world."""

from __future__ import annotations

import re
import threading
from typing import TYPE_CHECKING

from qtui.agents.algorithms import RULES
from qtui.agents.notation import counted
from qtui.agents.presets import PRESETS
from qtui.agents.run.run import Run
from qtui.agents.settings import Settings
from qtui.agents.setups import as_its_page_opens, episodes_for, set_up
from qtui.agents.timeline.editable import EditableTimeline
from qtui.agents.timeline.frame import Frame
from qtui.envs.catalog import BUILT_IN, parse_option
from qtui.envs.chapters import Chapter
from qtui.envs.errors import InputError
from qtui.tui.debugger import run_edits
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.source import Order
from qtui.tui.screens.command import Group, Power
from qtui.tui.screens.editor.unsaved_maps import leave_drawing, unsaved_maps_of

if TYPE_CHECKING:
    from qtui.tui.screens.main import MainScreen

GROUP = Group("Change", Power.STEER | Power.TUNE)


@GROUP.command("a", "switch Q-learning and Sarsa", hint="algorithm", rank=2)
def choose_algorithm(screen: MainScreen, algorithm: str | None = None) -> None:
    screen.source.do(lambda debugger: run_edits.choose_algorithm(debugger, algorithm))


def _rule_files(frame: Frame) -> set[str]:
    return {RULES[side.settings.algorithm].path for side in frame.sides} - {""}


@GROUP.command(
    "R",
    "reload your rule's file",
    hint=lambda context: "reload" if _rule_files(context.frame) else "",
    rank=2,
    needs=Power.ALL,
)
def reload_rule(screen: MainScreen) -> None:
    from qtui.agents.user_rules.loading import load_rule

    if not (paths := _rule_files(screen.context.frame)):
        raise InputError("No rule of your own is running. Start one with: qtui --algorithm my_rule.py")

    def reload() -> None:
        try:
            versions = {path: load_rule(path) for path in paths}
        except InputError as error:
            complaint = str(error)
            screen.source.do(lambda debugger: debugger.say(complaint, "bad"))
        else:
            screen.source.do(lambda debugger: run_edits.use_versions(debugger, versions))

    screen.source.do(lambda debugger: debugger.say("Reloading…"))
    threading.Thread(target=reload, name="reload", daemon=True).start()  # compiling takes a second or two


@GROUP.command("p", "parameters, more algorithms", hint="parameters", rank=10)
async def parameters(screen: MainScreen, first: str = "alpha") -> None:
    from qtui.tui.screens.dialogs.parameters import Parameters

    sides = [side.settings for side in screen.context.frame.sides]
    await screen.ask(
        Parameters(sides, first),
        lambda chosen: screen.source.do(lambda debugger: run_edits.retune(debugger, *chosen)),
    )


@GROUP.command("w", "choose a world or preset", hint="world", rank=4)
async def choose_world(screen: MainScreen) -> None:
    from qtui.tui.screens.dialogs.picker import Picker, PickerItem

    trusted = Power.FILES in screen.powers
    choices = []
    for chapter in Chapter:
        rows = [(name, entry.summary, "") for name, entry in BUILT_IN.items() if entry.chapter == chapter]
        rows += [
            (name, f"preset: {each.text}", each.text)
            for name, each in PRESETS.items()
            if each.chapter == chapter
        ]
        choices += [PickerItem(*row, group=chapter.heading) for row in rows]
    others = ", a Gymnasium id, or a map or MDP file" if trusted else ""
    about = f"A name{others}, then any options: frozenlake is_slippery=false"
    picker = Picker("World or preset", about, lambda text: _new_run(text, trusted), choices, completes=True)
    await screen.ask(picker, lambda run: switch_to(screen, run))


def switch_to(screen: MainScreen, run: EditableTimeline) -> None:
    leave_for(screen, run.world.title, lambda debugger: run_edits.become(debugger, run))


def leave_for(screen: MainScreen, what: str, order: Order) -> None:
    """Give an order that replaces the run, once any unsaved map may go."""

    def switch() -> None:
        if unsaved_maps := unsaved_maps_of(screen):
            unsaved_maps.let_go()
        screen.source.do(order)

    question = f"The map you drew is not saved. Leave it for {what}?"
    leave_drawing(screen, "Leave the map", question, switch)


def _new_run(text: str, trusted: bool) -> EditableTimeline:
    name, *options = re.split(r"\s+(?:--set\s+)?(?=[\w-]+=)", text.strip())
    preset = name if name.lower() in PRESETS else None
    setup = set_up(None if preset else name, preset, dict(map(parse_option, options)), trusted=trusted)
    return as_its_page_opens(setup.start())


@GROUP.command(
    "d", "draw: edit the map", hint=lambda context: "draw" if context.world.map_text else "", rank=9
)
async def draw(screen: MainScreen) -> None:
    from qtui.tui.screens.editor.screen import open_editor

    await open_editor(screen)


@GROUP.command("m", "play by hand", hint="play", rank=14)
def play_by_hand(screen: MainScreen) -> None:
    screen.view_state.state = None
    screen.source.do(run_edits.play_by_hand)


@GROUP.command(
    "x",
    "side by side, or one again",
    hint=lambda context: "close" if context.frame.rival else "side by side",
    rank=11,
)
def side_by_side(screen: MainScreen) -> None:
    screen.source.do(run_edits.split_or_join)


@GROUP.command(
    "f", "to their first difference", hint=lambda context: "difference" if context.frame.rival else "", rank=1
)
def first_difference(screen: MainScreen) -> None:
    screen.view_state.tab = "Update"
    screen.source.do(run_edits.first_difference)


@GROUP.command("X", "compare over many seeds")
async def compare(screen: MainScreen) -> None:
    from qtui.tui.screens.compare.screen import CompareScreen

    frame = screen.context.frame
    if frame.sweeps:
        raise InputError("No seed changes a sweep. x puts two planners side by side, with both their curves.")
    episodes = episodes_for(frame.world, screen.source.scene.page, frame.settings.algorithm)

    def debug(settings: Settings) -> None:
        screen.source.do(lambda debugger: run_edits.become(debugger, Run.start(frame.world, settings)))

    screen.source.do(Debugger.pause)
    await screen.ask(CompareScreen(frame.world, frame.settings, episodes), debug)


@GROUP.command("r", "reset")
async def reset(screen: MainScreen) -> None:
    from qtui.tui.screens.dialogs.confirm import Confirm

    scene = screen.source.scene
    if scene.unsaved:
        question = f"Go back to an empty table, and drop {counted(scene.frame.furthest, 'step')} of learning?"
        await screen.ask(Confirm("Reset", question), lambda yes: screen.source.do(run_edits.reset))
    else:
        screen.source.do(run_edits.reset)


@GROUP.command("u", "undo a reset or a new future")
def undo(screen: MainScreen) -> None:
    screen.source.do(run_edits.undo)
