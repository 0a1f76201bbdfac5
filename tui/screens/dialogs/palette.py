"""The command palette. Unlike Textual's own, it has no entry that writes a file unasked."""

from collections.abc import Callable, Mapping, Sequence
from inspect import signature

from qtui.envs.errors import unknown
from qtui.tui.panes.view_state import act
from qtui.tui.screens.command import Command
from qtui.tui.screens.dialogs.picker import Picker, PickerItem


def command_palette(
    commands: Mapping[str, Command], allowed: Callable[[str], bool], tabs: Sequence[str]
) -> Picker[str]:
    """A picker of the commands that are allowed. It answers with a Textual action."""
    entries = {
        command.help: (command.key_names[0], act(name))
        for name, command in commands.items()
        if command.help and allowed(name) and _stands_alone(command)
    } | {f"show the {tab} tab": (str(number), act("show_tab", number)) for number, tab in enumerate(tabs, 1)}

    def action_for(text: str) -> str:
        if text not in entries:
            raise unknown("command", text, entries)
        return entries[text][1]

    choices = [PickerItem(text, key) for text, (key, _) in entries.items()]
    return Picker("Commands", "Type part of a command's name.", action_for, choices, completes=True)


def _stands_alone(command: Command) -> bool:
    _, *arguments = signature(command.do).parameters.values()
    return all(argument.default is not argument.empty for argument in arguments) and command.name != "palette"
