"""Short names for runs and settings."""

from qtui.agents.notation import number
from qtui.agents.settings import Settings, declared, shown
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side


def setting_text(name: str, value: object) -> str:
    return (
        f"{declared()[name].meta.title} {number(value) if isinstance(value, float) else shown(name, value)}"
    )


def whose(context: DrawContext) -> str:
    """Side by side, a heading for what belongs to the left run alone."""
    return f"{side_name(context, context.sides[0])}: " if context.frame.rival else ""


def side_name(context: DrawContext, side: Side) -> str:
    """The algorithm, and whatever else sets this run apart from the other."""
    ours, theirs = side.frame.settings, context.sides[context.index_of(side) - 1].frame.settings
    apart = [
        setting_text(name, getattr(ours, name))
        for name in Settings.__struct_fields__
        if name != "algorithm" and getattr(ours, name) != getattr(theirs, name)
    ]
    return " ".join([side.frame.algorithm, *apart[:2]])
