"""The app's screen of many seeds. It touches no files."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from qtui.agents.experiments.experiment import Experiment
from qtui.agents.experiments.plan import (
    Plan,
    decaying_over,
    duel,
    parse_lists,
    usual_length,
    variants_of,
)
from qtui.agents.experiments.study import USUAL_LIVE_RUNS
from qtui.agents.settings import LARGEST, Settings, parse_count
from qtui.envs.errors import InputError
from qtui.envs.world import World
from qtui.tui.screens.compare.board import CompareView, draw_board
from qtui.tui.screens.dialogs.prompt import Prompt
from qtui.tui.screens.surface import Surface

Reply = TypeVar("Reply")

_RUNS = 1000
_SECONDS_A_FRAME = 0.2
_KEYS = {
    "escape,q": "close",
    "up": "move(-1)",
    "down": "move(1)",
    "l": "lists",
    "r": "runs",
    "e": "episodes",
    "w": "open('worst')",
    "b": "open('best')",
    "k": "run",
    "v": "chart",
}


class CompareScreen(ModalScreen[Settings | None]):
    """A comparison under way. It is dismissed with the settings of the run to open, its seed included."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, priority=True) for key, action in _KEYS.items()
    ]

    def __init__(self, world: World, settings: Settings, episodes: int, *, jobs: int | None = None) -> None:
        super().__init__()
        self._base, self._jobs = settings, jobs
        self._fits_decays = settings.decay_episodes == episodes  # and else the user has chosen their length
        lists = f"algorithm {','.join(duel(settings)['algorithm'])}"
        runs = min(_RUNS if world.model else USUAL_LIVE_RUNS, LARGEST - settings.seed + 1)
        length, by_step = usual_length(world, episodes, duel(settings)["algorithm"])
        self._fits_decays &= not by_step
        plan = Plan(world, variants_of(settings, parse_lists(lists)), runs, length, by_step=by_step)
        self.experiment = Experiment([plan], jobs)
        self.view = CompareView(self.experiment.results[0], lists, 0, 0, "")

    @property
    def plan(self) -> Plan:
        return self.view.results.plan

    def compose(self) -> ComposeResult:
        self.surface = Surface(lambda canvas: draw_board(canvas, self.view))
        yield self.surface

    def on_mount(self) -> None:
        self._clock = self.set_interval(_SECONDS_A_FRAME, self._pull)
        self.experiment.start()

    def on_unmount(self) -> None:
        self.experiment.stop()

    def _pull(self) -> None:
        try:
            ended, problem = self.experiment.wait(0), ""
        except InputError as error:
            ended, problem = True, str(error)
        if ended:
            self._clock.pause()
        if problem or self.experiment.results[0] is not self.view.results:
            self._show(self.view._replace(results=self.experiment.results[0], problem=problem))

    def _show(self, view: CompareView) -> None:
        self.view = view
        self.surface.redraw()

    def _begin(self, plan: Plan, lists: str | None = None) -> None:
        self.experiment.stop()
        self.experiment = Experiment([plan], self._jobs).start()
        self._clock.resume()
        chosen = min(self.view.chosen, len(plan.variants) - 1)
        self._show(
            CompareView(self.experiment.results[0], lists or self.view.lists, chosen, self.view.chart, "")
        )

    async def _ask(self, prompt: Prompt[Reply], then: Callable[[Reply], object]) -> None:
        def answered(answer: Reply | None) -> None:
            if answer is not None:
                then(answer)

        await self.app.push_screen(prompt, answered)

    def _plan_with(self, lists: str, episodes: int) -> Plan:
        base = decaying_over(episodes, self._base) if self._fits_decays else self._base
        return replace(self.plan, variants=variants_of(base, parse_lists(lists)), episodes=episodes)

    async def action_lists(self) -> None:
        def accept(text: str) -> tuple[Plan, str]:
            return self._plan_with(text, self.plan.episodes), text.strip()

        about = "For example: algorithm q-learning,sarsa alpha 0.1,0.5"
        await self._ask(
            Prompt("Compare", about, accept, self.view.lists), lambda answer: self._begin(*answer)
        )

    async def action_runs(self) -> None:
        def accept(text: str) -> Plan:
            return replace(self.plan, runs=parse_count("runs", text))

        about = "Of each variant. Four times as many halve the bands."
        await self._ask(Prompt("Runs", about, accept, str(self.plan.runs)), self._begin)

    async def action_episodes(self) -> None:
        def accept(text: str) -> Plan:
            return self._plan_with(self.view.lists, parse_count(f"{self.plan.unit}s", text))

        await self._ask(
            Prompt(f"{self.plan.unit.title()}s", "In each run.", accept, str(self.plan.episodes)), self._begin
        )

    async def action_run(self) -> None:
        def accept(text: str) -> Settings:
            return self.plan.run(self.view.chosen, parse_count("The run", text))

        first = self.plan.variants[self.view.chosen].seed
        about = f"From 0 to {self.plan.runs - 1:,}. Run k has the seed {first} + k."
        await self._ask(
            Prompt(f"Open a run of {self.plan.label(self.view.chosen)}", about, accept), self._leave
        )

    def action_open(self, which: str) -> None:
        if summary := self.view.results.summaries.get(self.view.chosen):
            self._leave(self.plan.run(self.view.chosen, getattr(summary, which).k))

    def action_choose(self, variant: int) -> None:
        self._show(self.view._replace(chosen=variant % len(self.plan.variants)))

    def action_move(self, rows: int) -> None:
        self.action_choose(self.view.chosen + rows)

    def action_chart(self) -> None:
        self._show(self.view._replace(chart=self.view.chart + 1))

    def action_close(self) -> None:
        self._leave(None)

    def _leave(self, settings: Settings | None) -> None:
        self.experiment.stop()
        if self.app.screen is self:  # a second key may have been on its way
            self.dismiss(settings)
