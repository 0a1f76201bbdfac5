"""Every key, and what the marks mean."""

from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from qtui.tui.screens.command import Group
from qtui.tui.screens.dialogs.dialog import Dialog

_COLUMN_WIDTH = 40
_MARKS = {
    "o": "the agent",
    "→ ←↑ =": "the best action, or a tie",
    "━▶━": "the greedy route",
    "[ ]": "the value being updated",
    "( )": "the one it bootstraps from",
    "● • ·": "traces, or steps in hand",
    "s a r": "state, action, reward",
    "s' a'": "the next state and action",
    "α": "step size",
    "γ": "discount",
    "ε": "chance of exploring",
}


class Help(Dialog[None]):
    """The dialog that lists the keys which this viewer may use."""

    DEFAULT_CSS = """
    Help > Vertical { width: 126; padding-right: 0; }
    Help VerticalScroll { height: auto; max-height: 100vh; }
    Help HorizontalGroup > Static { width: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q,question_mark,enter,space", "cancel", priority=True)
    ]
    KEYS = "↑ ↓: scroll · esc: close"

    def __init__(self, groups: Sequence[Group], allowed: Callable[[str], bool]) -> None:
        super().__init__("Help")
        self._groups, self._allowed = groups, allowed

    def contents(self) -> ComposeResult:
        with VerticalScroll():
            yield HorizontalGroup(*self._columns())

    async def on_resize(self) -> None:
        group = self.query_one(HorizontalGroup)
        if len(columns := self._columns()) != len(group.children):
            await group.remove_children()
            await group.mount_all(columns)

    def _columns(self) -> list[Static]:
        sections = {
            group.title: {c.key_names[0]: c.help for c in group.commands if c.help and self._allowed(c.name)}
            for group in self._groups
        } | {"Marks": _MARKS}
        columns: list[list[Content]] = [[] for _ in range(min(self.app.size.width // _COLUMN_WIDTH, 3) or 1)]
        for title, keys in sections.items():
            min(columns, key=len).extend(self._section(title, keys) if keys else ())
        return [Static(Content("\n").join(lines[:-1])) for lines in columns]

    def _section(self, title: str, keys: dict[str, str]) -> Iterator[Content]:
        yield self.text(title).stylize("bold")
        width = max(7, *(len(self.text(key)) + 1 for key in keys))
        for key, meaning in keys.items():
            name = self.text(key)
            yield Content.assemble(
                name.stylize("$primary bold"), " " * (width - len(name)), self.text(meaning)
            )
        yield Content("")
