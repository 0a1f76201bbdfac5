"""Every command, in the order of the help."""

from qtui.tui.commands import breaking, changing, general, looking, stepping, teaching

GROUPS = stepping.GROUP, breaking.GROUP, changing.GROUP, looking.GROUP, teaching.GROUP, general.GROUP
COMMANDS = {command.name: command for group in GROUPS for command in group.commands}
