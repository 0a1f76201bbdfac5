"""Where one viewer is looking. None of this touches the run."""

from dataclasses import dataclass, field
from typing import Literal

from qtui.agents.lessons.lesson import PageCaption
from qtui.envs.world import World
from qtui.tui.debugger.scene import Notice
from qtui.tui.drawing.canvas import Canvas, DrawCache
from qtui.tui.panes.animation import Animator

Pane = Literal["world", "table", "control"]
PANES: tuple[Pane, ...] = ("world", "table", "control")


@dataclass
class ViewState:
    """One viewer's focused pane, selection, view, tab and scrolling."""

    steers: bool = True  # false for one who follows a presenter
    detached: bool = False  # true while such a viewer looks elsewhere
    pane: Pane = "world"  # the one that the arrow keys work in
    state: int | None = None  # None follows the agent
    action: int | None = None
    view: str = "values"
    tab: str = "Update"
    row: int = 0  # of the tab's list
    curve_of_steps: bool = False
    zoomed: bool = False  # the focused pane has the whole screen
    numbers: bool = True  # whether the cells of a grid show them
    route: bool = True
    animator: Animator = field(default_factory=Animator)
    notice: Notice = field(default_factory=Notice)
    draw_cache: DrawCache = field(default_factory=DrawCache)
    _shape: tuple[int, int] | None = None
    _page: PageCaption | None = None
    _scrolled: dict[str, int] = field(default_factory=dict)

    @property
    def needs_tall_control(self) -> bool:
        return self.tab != "Update" or self.pane == "control"

    def arrive_in(self, world: World) -> None:
        """A selection and a view belong to one world, though they outlast an edit."""
        if self._shape not in (None, world.shape):
            self.state, self.action, self.view, self.row = None, None, "values", 0
        self._shape = world.shape

    def turn_to(self, page: PageCaption | None) -> None:
        """A page's view and tab last as long as it does. One who follows a presenter keeps theirs."""
        last, self._page = self._page, page
        if page == last or not self.steers:
            return
        if last:
            self.view, self.tab = "values" if last.view else self.view, "Update" if last.tab else self.tab
        if page:
            self.view, self.tab, self.row = page.view or self.view, page.tab or self.tab, 0
            self.zoomed = False  # which would hide the text

    def scroll(self, name: str, towards: int | None, shown: int, total: int) -> int:
        """The first of `shown` lines to draw. It jumps, and seldom, since scrolling repaints them all."""
        first = self._scrolled.get(name, 0)
        margin = 1 if shown > 8 else 0
        if towards is not None and not first + margin <= towards < first + shown - margin:
            first = towards - shown // 2
        self._scrolled[name] = first = max(0, min(first, total - shown))
        return first


def act(command: str, *arguments: int | str) -> str:
    """The Textual action for a click that runs a command."""
    return f"do({command!r}, {arguments!r})"


def pane_at(canvas: Canvas, x: int, y: int) -> Pane:
    """The pane under the mouse. What is neither the world nor the table counts as Control."""
    under = canvas.actions_at(x, y)
    return next((pane for pane in PANES if act("focus", pane) in under), "control")
