"""Commands for a class: quizzes and lessons."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from qtui.envs.errors import InputError
from qtui.tui.commands.changing import leave_for
from qtui.tui.debugger import run_edits
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.screens.command import Group, Power

if TYPE_CHECKING:
    from qtui.agents.quiz.question import Problem
    from qtui.tui.screens.main import MainScreen

GROUP = Group("Teach", Power.STEER)


@GROUP.command(
    {"full_stop": (1,), "comma": (-1,)},
    "a lesson's next page, or back",
    hint=lambda context: "page" if context.scene.page else "",
    rank=1,
    needs=Power.STEER | Power.TUNE,
    shown_as=". ,",
)
def turn_page(screen: MainScreen, direction: int = 1) -> None:
    if not screen.source.scene.page:
        raise InputError("No lesson is open. w lists the presets, each of which is a page of one.")
    leave_for(screen, "another page", lambda debugger: run_edits.turn_page(debugger, direction))


@GROUP.command("Q", "quiz: predict the next update")
async def quiz(screen: MainScreen) -> None:
    from qtui.agents.quiz.asking import next_problem
    from qtui.tui.screens.dialogs.quiz import Quiz

    def problem_of(debugger: Debugger) -> Problem:
        return next_problem(debugger.timeline)

    def take_step(_: bool) -> None:
        screen.view_state.tab = "Update"
        screen.source.do(Debugger.next)

    screen.source.do(Debugger.stand_still)
    problem = await asyncio.wrap_future(screen.source.ask(problem_of))
    await screen.ask(Quiz(problem), take_step)
