"""Every setting, in a form made from their declarations."""

from collections.abc import Sequence
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, HorizontalGroup
from textual.widgets import Button, Label, Static

from qtui.agents.algorithms import RULES
from qtui.agents.settings import Settings, declared
from qtui.agents.used_settings import is_used
from qtui.tui.screens.dialogs.dialog import Dialog
from qtui.tui.screens.dialogs.field import Field, caught_up
from qtui.tui.screens.dialogs.switch import Switch

_SIDES = "both runs", "the left run", "the right run"
_ROWS_AROUND = 12  # the rest of the dialog, and a margin


class Parameters(Dialog[list[Settings]]):
    """A form that answers with new settings for each run. Only what the user edits is changed."""

    DEFAULT_CSS = """
    Parameters Grid {
        grid-size: 4; grid-columns: 13 1fr 13 1fr; grid-rows: 1; grid-gutter: 0 1; height: auto; margin: 1 0;
    }
    Parameters Label { width: 100%; text-align: right; color: $primary; }
    Parameters Field.-textual-compact { padding: 0 0 0 2; }
    Parameters Field:blur, Parameters Switch:blur { background: $background; }
    Parameters .unused:blur { color: $text-muted; text-style: dim italic; }
    Parameters.roomy Grid { grid-gutter: 1 1; }
    Parameters.roomy Field:blur, Parameters.roomy Switch:blur { background: $surface; }
    Parameters .about { height: 2; }
    Parameters HorizontalGroup { align-horizontal: right; }
    Parameters Button { margin-left: 2; min-width: 10; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "apply", priority=True),
        Binding("down,tab", "go(1)", priority=True),
        Binding("up,shift+tab", "go(-1)", priority=True),
    ]
    KEYS = "↑ ↓: field · ← →: choice · enter: apply · esc: cancel"

    def __init__(self, sides: Sequence[Settings], first: str) -> None:
        super().__init__("Parameters")
        self._sides, self._first = sides, first
        self._shown = self._texts(sides[0])
        self._fields: dict[str, Field | Switch] = {
            name: Switch(self._choices(name), self._shown[name], name)
            if setting.choices
            else Field(self._shown[name], name)
            for name, setting in declared().items()
        }
        self._target = Switch(_SIDES, _SIDES[0], "target")

    def _choices(self, name: str) -> list[str]:
        """The declared ones, and any that only these runs have, such as a table for the policy."""
        return [
            *dict.fromkeys([*declared()[name].choices, *(self._texts(side)[name] for side in self._sides)])
        ]

    @staticmethod
    def _texts(settings: Settings) -> dict[str, str]:
        return {name: str(getattr(settings, name)).removesuffix(".0") for name in declared()}

    def contents(self) -> ComposeResult:
        names, half = list(self._fields), (len(self._fields) + 1) // 2
        with Grid():
            for name in sorted(names, key=lambda name: names.index(name) % half):
                yield Label(self.text(str(declared()[name].meta.title)), id=f"{name}-label")
                yield self._fields[name]
            if len(self._sides) > 1:
                yield Label("change")
                yield self._target
        yield Static(classes="about")
        with HorizontalGroup():
            for button in (
                Button("Apply", "primary", action="screen.apply"),
                Button("Cancel", action="screen.cancel"),
            ):
                button.compact, button.can_focus = True, False
                yield button

    def on_mount(self) -> None:
        self.set_focus(self._fields[self._first])

    def on_resize(self, event: events.Resize) -> None:
        """Fields have a background only where there is room for a gap between them."""
        self.set_class(event.size.height >= len(self._fields) + _ROWS_AROUND, "roomy")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        self._describe()

    def on_switch_changed(self, event: Switch.Changed) -> None:
        if event.switch is self._target:
            self._shown = self._texts(self._sides[self._target.value == _SIDES[2]])
            for name, field in self._fields.items():
                field.value = self._shown[name]
        self._describe()

    def _describe(self) -> None:
        rule, name = RULES[self._fields["algorithm"].value], self.focused.id if self.focused else None
        form = {name: field.value for name, field in self._fields.items()}
        unused = {other for other in form if not is_used(other, form)}
        for other, field in self._fields.items():
            for widget in (field, self.query_one(f"#{other}-label")):
                widget.set_class(other in unused, "unused")
        if name in self._fields:
            setting = declared()[name]
            about = (
                f"{rule.title}. {rule.summary}"
                if name == "algorithm"
                else f"{setting.meta.description} It is {setting.valid}."
            )
            self.query_one(".about", Static).update(
                self.text(f"{about} Not used now." if name in unused else about)
            )

    async def _settle(self) -> None:
        if isinstance(self.focused, Field | Switch):
            await caught_up(self.focused)

    async def action_go(self, direction: int) -> None:
        await self._settle()
        order: list[Any] = [*self._fields.values(), *([self._target] if len(self._sides) > 1 else [])]
        place = order.index(self.focused) if self.focused in order else 0
        self.set_focus(order[(place + direction) % len(order)])

    async def action_apply(self) -> None:
        await self._settle()
        await self.answer_with(self._settings, {name: field.value for name, field in self._fields.items()})

    def _settings(self, texts: dict[str, str]) -> list[Settings]:
        edits = {name: text for name, text in texts.items() if text != self._shown[name]}
        changed = [self._target.value != _SIDES[2], self._target.value != _SIDES[1]]
        shared = {name: edits[name] for name in edits.keys() & {"seed"}}
        # Passing every setting keeps each decay as the form shows it.
        return [
            settings.changed(**self._texts(settings) | (edits if wanted else shared))
            for settings, wanted in zip(self._sides, changed, strict=False)
        ]
