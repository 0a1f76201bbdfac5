"""The line that says what eligibility traces did in an update."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, line, writes_line
from qtui.agents.notation import counted, number


def explain_traces(context: UpdateContext) -> Iterator[Line]:
    backup, writes = context.backup, context.writes
    others = writes[(writes["state"] != backup.state) | (writes["action"] != backup.action)]
    if len(others):
        change = number(context.experience.alpha * (backup.target - backup.old))
        if context.settings.alpha_decay == "visits":
            change = f"{number(backup.target - backup.old)}/N"
        moved = f"{counted(context.written - 1, 'more value')} += {change} × trace"
        yield writes_line(context, "traces", moved, others)
    else:
        yield line("traces", "no earlier step has a trace")
