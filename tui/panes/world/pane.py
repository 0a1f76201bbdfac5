"""The world pane's frame: its titles, and what has just happened."""

from qtui.agents.greedy import preferred_actions
from qtui.agents.notation import counted, number, symbol
from qtui.envs.world import Event
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.numbers import short
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.titles import side_name
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.card import draw_card
from qtui.tui.panes.world.grid import draw_grid

_EVENTS = {
    Event.GOAL: ("goal!", "good"),
    Event.HOLE: ("fell in", "bad"),
    Event.CLIFF: ("fell off the cliff", "bad"),
}


def draw_world(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet) -> None:
    title = side_name(context, side) if len(context.sides) > 1 else context.world.title
    canvas.on_click(act("focus", "world"))
    inside = canvas.box(
        title,
        _status(side, canvas.width - canvas.measure(title) - 9),
        focused=context.view_state.pane == "world",
    )
    captions = _happenings(context, side)
    if context.world.layout and sheet.view not in ("values", "map"):
        captions.insert(0, (sheet.title, "accent bold"))
    if layout := context.world.layout:
        port = draw_grid(inside, context, side, sheet, layout, f"world {context.sides.index(side)}")
        if layout.captions:
            captions.append((layout.captions[port.layer], "muted"))
        if extent := port.extent(layout):
            captions.append((extent, "muted"))
    else:
        draw_card(inside, context, side)
    if side is not context.sides[0]:
        captions.append((f"* {counted(_disagreements(context), 'arrow')} apart", "good"))
    canvas.caption(*[run for caption in captions for run in ((" · ", "muted"), caption)][1:])


def _status(side: Side, room: int) -> str:
    if side.test:
        return "test"
    frame = side.frame
    begun = side.phases is not None and frame.between_episodes
    episode, total = (frame.episode + 1, 0.0) if begun else (frame.episode, frame.episode_return)
    choices = (
        f"episode {episode:,} · return {number(total)}",
        f"episode {episode:,}",
        f"episode {short(episode)}",
    )
    return next((text for text in choices if len(text) <= room), f"ep {short(episode)}")


def _happenings(context: DrawContext, side: Side) -> list[TextRun]:
    move, runs = side.move, []
    if move and move.moved != move.action:
        chosen, happened = (symbol(context.world, move.state, action) for action in (move.action, move.moved))
        runs.append((f"chose {chosen}, slipped {happened}", "bad"))
    if move and move.event in _EVENTS:
        runs.append(_EVENTS[move.event])
    if move and move.truncated:
        runs.append(("time limit", "bad"))
    return runs


def _disagreements(context: DrawContext) -> int:
    ours, theirs = (preferred_actions(side.frame.q, context.world.legal) for side in context.sides)
    both_point = context.world.acts & ours.any(axis=1) & theirs.any(axis=1)
    return int((both_point & (ours != theirs).any(axis=1)).sum())
