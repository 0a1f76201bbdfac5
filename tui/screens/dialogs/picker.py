"""A prompt with ready-made choices."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from qtui.tui.screens.dialogs.dialog import Reply
from qtui.tui.screens.dialogs.field import caught_up
from qtui.tui.screens.dialogs.prompt import Prompt

_MOST_ROWS = 13


class PickerItem(NamedTuple):
    """One choice in a `Picker`."""

    text: str
    summary: str
    about: str = ""  # shown while it is highlighted
    group: str = ""  # the heading above it, while the whole list is on show


class _ChoiceList(OptionList):
    """A list that changes as one types."""

    def on_click(self, event: events.Click) -> None:
        """A click is aimed at what was painted, which may have had more rows."""
        if event.style.meta.get("option", -1) >= self.option_count:
            event.prevent_default()


class Picker(Prompt[Reply]):
    """A prompt above a list of choices.

    If it `completes`, typing narrows the list, and part of a choice stands for all of it.
    """

    DEFAULT_CSS = """
    Picker OptionList, Picker OptionList:focus {
        max-height: 50vh; padding: 0; margin-bottom: 1; border: none;
        background: $background; text-wrap: nowrap; text-overflow: ellipsis;
        & > .option-list--option-disabled { color: $primary; }
        & > .option-list--option-highlighted {
            color: $block-cursor-foreground; background: $block-cursor-background;
        }
    }
    Picker .about { min-height: 3; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "highlight(1)", priority=True),
        Binding("up", "highlight(-1)", priority=True),
    ]
    KEYS = "type, or ↑ ↓ · enter: ok · esc: cancel"

    def __init__(
        self,
        title: str,
        about: str,
        accept: Callable[[str], Reply],
        choices: Sequence[PickerItem],
        *,
        completes: bool = False,
    ) -> None:
        super().__init__(title, about, accept)
        self._choices = choices
        self._shown: list[PickerItem | None] = []  # by row; None for a heading
        self._completes = completes
        self._list = _ChoiceList()
        self._list.can_focus = False
        self._list.styles.height = min(len(choices), _MOST_ROWS)
        self._listed_for: str | None = None

    def contents(self) -> ComposeResult:
        yield self.line
        yield self._list
        yield Static(self.text(self._about), classes="about")

    def on_mount(self) -> None:
        self._narrow()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow()

    def _narrow(self) -> None:
        typed = self.line.value.strip().lower()
        if typed == self._listed_for:
            return
        self._listed_for = typed
        choices = self._choices
        if self._completes and typed:
            matching = (
                choice
                for choice in self._choices
                if all(word in choice.text.lower() for word in typed.split())
            )
            choices = sorted(
                matching,
                key=lambda choice: (choice.text.lower() != typed, not choice.text.lower().startswith(typed)),
            )
        width = min(max((len(choice.text) for choice in self._choices), default=0), 40) + 2
        rows, self._shown = [], []
        for group, members in groupby(choices, lambda choice: "" if typed else choice.group):
            if group:
                rows.append(Option(self.text(group).stylize("bold"), disabled=True))
                self._shown.append(None)
            for choice in members:
                name = self.text(("  " if group else "") + f"{choice.text}  ".ljust(width))
                rows.append(Option(Content.assemble(name, self.text(choice.summary).stylize("italic"))))
                self._shown.append(choice)
        self._list.set_options(rows)
        self._list.highlighted = 0 if self._completes and typed and self._shown else None
        self._describe()

    def _highlighted(self) -> PickerItem | None:
        return None if self._list.highlighted is None else self._shown[self._list.highlighted]

    def _describe(self) -> None:
        choice = self._highlighted()
        self.query_one(".about", Static).update(self.text((choice and choice.about) or self._about))
        self.complain("")

    async def action_highlight(self, direction: int) -> None:
        await caught_up(self.line)
        self._narrow()
        (self._list.action_cursor_down if direction > 0 else self._list.action_cursor_up)()
        if self._list.highlighted == 1:  # keep the first heading in sight
            self._list.scroll_home(animate=False)
        if choice := self._highlighted():
            self._listed_for = choice.text.strip().lower()
            self.line.value, self.line.cursor_position = choice.text, len(choice.text)
        self._describe()

    def typed(self) -> str:
        self._narrow()
        choice = self._highlighted()
        return choice.text if choice else self.line.value

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        await self.action_accept()
