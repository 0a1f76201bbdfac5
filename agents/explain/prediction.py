"""The lines of an update to V."""

from qtui.agents.explain.lines import ROOM, Line, UpdateContext, fitted, largest_first, line, moved_line
from qtui.agents.loop.records import Records
from qtui.agents.loop.step_sizes import of_state
from qtui.agents.notation import number


def value_name(context: UpdateContext, state: int) -> str:
    """Such as `V(C)`, or `V(14)` where states have no short names."""
    names = context.world.state_names
    return f"V({names[state] if names and len(names[state]) <= 8 else state})"


def value_line(context: UpdateContext, alpha: float | None = None) -> Line:
    state = context.backup.state
    name = "V(s)" if state == context.experience.state else value_name(context, state)
    return moved_line(context, name, of_state(context.alphas, state) if alpha is None else alpha)


def values_line(context: UpdateContext, label: str, text: str, writes: Records) -> Line:
    """`text`, and as its note some of the states written, the largest change first."""
    values = (f"{value_name(context, state)} = {number(new)}" for state, _, new in largest_first(writes))
    return line(label, text, note=fitted(values, ", ", ROOM - len(text) - 2))
