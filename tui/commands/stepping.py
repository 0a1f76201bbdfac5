"""Commands that move through time."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from qtui.agents.settings import parse_count
from qtui.envs.errors import InputError
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.playback import can_be_tested
from qtui.tui.debugger.scene import TIME_LAPSE, Activity
from qtui.tui.debugger.source import Order
from qtui.tui.screens.command import Group, Power

if TYPE_CHECKING:
    from qtui.tui.screens.main import MainScreen

GROUP = Group("Step and run (a capital goes back)", Power.STEER)


@GROUP.command("space", "run or pause", hint=lambda context: "pause" if context.scene.moving else "run")
def run_or_pause(screen: MainScreen) -> None:
    if screen.source.scene.activity is Activity.SEARCHING:
        screen.source.cancel()
    elif screen.source.scene.activity is Activity.TESTING:
        screen.source.do(Debugger.set_running)
    else:
        screen.source.do(Debugger.run_or_pause)


@GROUP.command("s", "step into: one phase", hint="step into", rank=1)
def step_into(screen: MainScreen) -> None:
    screen.view_state.tab = "Update"
    screen.source.do(Debugger.step_into)


@GROUP.command("S", "one phase back")
def step_out(screen: MainScreen) -> None:
    screen.view_state.tab = "Update"
    screen.source.do(Debugger.step_out)


@GROUP.command("n", "next: one whole update", hint="next", rank=1)
def next_(screen: MainScreen) -> None:
    screen.source.do(Debugger.next)


@GROUP.command("N", "one update back", hint="back", rank=3)
def previous(screen: MainScreen) -> None:
    screen.source.do(Debugger.previous)


@GROUP.command(
    "e",
    "to an episode's or sweep's end",
    hint=lambda context: "sweep" if context.frame.sweeps else "episode",
    rank=5,
)
def finish_episode(screen: MainScreen) -> None:
    screen.source.do(Debugger.finish_episode)


@GROUP.command("E", "one episode back")
def previous_episode(screen: MainScreen) -> None:
    screen.source.do(Debugger.previous_episode)


@GROUP.command("i", "policy iteration's next stage", hint=lambda context: context.frame.next_stage, rank=1)
def finish_stage(screen: MainScreen) -> None:
    screen.source.do(Debugger.finish_stage)


@GROUP.command("g", "go to a step or episode", hint="go to", rank=12)
async def go_to(screen: MainScreen) -> None:
    from qtui.tui.screens.dialogs.prompt import Prompt

    unit = "sweep" if screen.context.frame.sweeps else "episode"
    about = f"A step, such as 2500 or 1M. Or: {unit} 30, +100, -100, end."
    await screen.ask(Prompt("Go to", about, _destination), screen.source.do)


def _destination(text: str) -> Order:
    text = text.strip().lower()
    if text == "end":
        return lambda debugger: debugger.go_to(debugger.timeline.frame().furthest)
    if found := re.fullmatch(r"(?:e|ep|episode)\s*(\d.*)", text):
        if not (episode := parse_count("An episode", found[1])):
            raise InputError("Episodes count from 1.")
        return lambda debugger: debugger.go_to_episode(episode)
    if found := re.fullmatch(r"(?:k|sw|sweep)\s*(\d.*)", text):
        sweep = parse_count("A sweep", found[1])
        return lambda debugger: debugger.go_to_sweep(sweep)
    if text.startswith(("+", "-")):
        steps = parse_count("A number of steps", text[1:]) * (1 if text[0] == "+" else -1)
        return lambda debugger: debugger.go_by(steps)
    step = parse_count("A step", text.removeprefix("step"))
    return lambda debugger: debugger.go_to(step)


@GROUP.command()
def go_to_step(screen: MainScreen, step: int) -> None:
    screen.view_state.row = 0
    screen.source.do(lambda debugger: debugger.go_to(step))


@GROUP.command()
def go_to_finding(screen: MainScreen, step: int) -> None:
    screen.view_state.tab, screen.view_state.pane, screen.view_state.state = "Update", "world", None
    go_to_step(screen, step)


@GROUP.command()
def go_to_episode(screen: MainScreen, episode: int) -> None:
    screen.view_state.row = 0
    screen.source.do(lambda debugger: debugger.go_to_episode(episode))


@GROUP.command()
def go_to_sweep(screen: MainScreen, sweep: int) -> None:
    screen.view_state.row = 0
    screen.source.do(lambda debugger: debugger.go_to_sweep(sweep))


@GROUP.command("plus equals_sign", "faster, up to full speed", hint="faster", rank=9, shown_as="+")
def faster(screen: MainScreen) -> None:
    screen.source.do(lambda debugger: debugger.change_speed(1))


@GROUP.command("minus", "slower")
def slower(screen: MainScreen) -> None:
    screen.source.do(lambda debugger: debugger.change_speed(-1))


@GROUP.command("greater_than_sign", "time-lapse, as at first", shown_as=">")
def time_lapse(screen: MainScreen) -> None:
    screen.source.do(lambda debugger: debugger.set_speed(TIME_LAPSE))


@GROUP.command(
    "t", "test the greedy policy", hint=lambda context: "test" if can_be_tested(context.frame) else "", rank=7
)
def test(screen: MainScreen) -> None:
    screen.source.do(Debugger.test)
