"""One run at the moment on show: where its agent is, and which values are lit."""

from dataclasses import dataclass
from functools import cached_property

from qtui.agents.explain.lines import Line
from qtui.agents.timeline.effects import Effects, Transition
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.timeline import Cell
from qtui.tui.debugger.scene import TestMove


@dataclass(frozen=True)
class Side:
    """One run as it is drawn: the only one, or either of two side by side."""

    frame: Frame  # whose table is on show
    latest: Frame  # whose update is on show: part way through one, that is the next frame
    phases: tuple[str, ...] | None = None  # those shown so far; None for the whole update
    test: TestMove | None = None
    quiet: bool = False  # nothing is lit
    unmarked: bool = False  # the values on show are not those that the update touched

    def reached(self, phase: str) -> bool:
        return self.phases is None or phase in self.phases

    @property
    def taken_over(self) -> bool:
        """Whether the latest update was made by another rule than the one that now has the table."""
        made = self.latest.explanation and self.latest.explanation.settings
        return bool(made and made.algorithm != self.latest.settings.algorithm)

    @property
    def lines(self) -> list[Line]:
        return (
            [line for line in self.latest.explanation.lines if self.reached(line.label)]
            if self.latest.explanation
            else []
        )

    @cached_property
    def effects(self) -> Effects:
        """Those of the latest step that are to be shown."""
        if self.test:
            return Effects(self.test.move.next_state, self.test.move)
        effects = self.latest.effects.after(self.phases)
        if self.quiet:
            return Effects(effects.agent)
        if self.unmarked or self.taken_over:
            return Effects(effects.agent, effects.move)
        return effects._replace(held=self.frame.effects.whole.held)

    @property
    def agent(self) -> int | None:
        return self.effects.agent

    @property
    def move(self) -> Transition | None:
        return self.effects.move

    @cached_property
    def written(self) -> frozenset[Cell]:
        return frozenset(self.effects.written)

    @cached_property
    def read(self) -> frozenset[Cell]:
        """The values bootstrapped from."""
        return frozenset(self.effects.read)

    def mark_of(self, cell: Cell) -> str:
        """The ink of an action's value: `updated`, `source` or none. A planner works out one at a time."""
        if self.frame.sweeps:
            return "updated" if self.phases and self.phases[1:] and cell in self.written else ""
        return "updated" if cell in self.written else "source" if cell in self.read else ""

    def mark_of_state(self, state: int) -> str:
        """The ink of a state's V, which an improvement leaves alone."""
        writes = self.phases is None and not (self.latest.sweeps and self.latest.sweeps.improving)
        return (
            "updated"
            if writes and (state, 0) in self.written
            else "source"
            if (state, 0) in self.read
            else ""
        )

    def inks_by_state(self) -> dict[int, str]:
        """The ink of each state that was read or written, for a diagram that has one square for each."""
        read = {state: "carried" for state, _ in self.read}
        return read | {state: "updated" for state, _ in self.written}

    @cached_property
    def held(self) -> dict[Cell, float]:
        """The cells that the rule has in hand, with their weights."""
        return {(state, action): weight for state, action, weight in self.effects.held if weight}

    @cached_property
    def focus(self) -> int:
        """The state whose row matters most."""
        if self.written:
            return self.effects.written[0][0]
        model = self.frame.world.model
        return int(model.start.argmax()) if self.agent is None and model else self.agent or 0

    @property
    def centre(self) -> int:
        """The state that a picture of the world keeps in sight."""
        return self.focus if self.agent is None else self.agent


def by_state(cells: frozenset[Cell]) -> dict[int, int | None]:
    """The states of these cells, each with its action, or with None if it has several."""
    actions: dict[int, int | None] = {}
    for state, action in cells:
        actions[state] = None if state in actions else action
    return actions
