"""Commands for a class: quizzes and lessons."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from qtui.tui.debugger.debugger import Debugger
from qtui.tui.screens.command import Group, Power

if TYPE_CHECKING:
    from qtui.agents.quiz.question import Problem
    from qtui.tui.screens.main import MainScreen

GROUP = Group("Teach", Power.STEER)


@GROUP.command("Q", "quiz: predict the next update")
async def quiz(screen: MainScreen) -> None:
    from qtui.agents.quiz.asking import next_problem
    from qtui.tui.screens.dialogs.quiz import Quiz

    def problem_of(debugger: Debugger) -> Problem:
        return next_problem(debugger.timeline)

    screen.source.do(Debugger.stand_still)
    problem = await asyncio.wrap_future(screen.source.ask(problem_of))
    screen.view_state.tab = "Update"
    await screen.ask(Quiz(problem), lambda _: screen.source.do(Debugger.next))
