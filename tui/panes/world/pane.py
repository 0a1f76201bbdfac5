"""The world pane's frame: its titles, and what has just happened."""

from qtui.agents.algorithms import PLANNERS
from qtui.agents.notation import number, symbol
from qtui.agents.timeline.frame import Frame
from qtui.agents.timeline.sweeps import SweepStatus
from qtui.envs.world import Event
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.numbers import short
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.titles import side_name
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.card import draw_card
from qtui.tui.panes.world.diagrams import draw_diagram, has_diagram
from qtui.tui.panes.world.grid import draw_grid
from qtui.tui.panes.world.mdp import draw_mdp
from qtui.tui.panes.world.true_values import true_values_shown

_EVENTS = {
    Event.GOAL: ("goal!", "good"),
    Event.HOLE: ("fell in", "bad"),
    Event.CLIFF: ("fell off the cliff", "bad"),
}

_TOO_NARROW_FOR_TABLES = 50  # two worlds of this width fill the screen


def draw_world(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet) -> None:
    index, split = context.index_of(side), len(context.sides) > 1
    title, colour = side_name(context, side) if split else context.world.title, f"series{index}"
    canvas.on_click(act("focus", "world"))
    status = _status(side, canvas.width - canvas.measure(title) - 9)
    inside = canvas.box(
        title, status, focused=context.view_state.pane == "world", ink=colour if split else ""
    )
    captions = _happenings(context, side) + _about_arrows(side)
    if layout := context.world.layout:
        port, route = draw_grid(inside, context, side, sheet, layout, f"world {index}")
        task = layout.captions[port.layer] if layout.captions else ""
        view = "" if sheet.view in ("values", "map") else sheet.title
        if sheet.view == "map" and split and canvas.width < _TOO_NARROW_FOR_TABLES:
            view = "map: tab, then z"
        captions = [
            (view, "accent bold"),
            (port.extent, "muted"),
            *captions,
            (task, "muted"),
            (_about_walls(side.frame), "muted"),
            ("" if true_values_shown(context, side, sheet, port) is None else "top: true value", "good"),
            (route.summary, colour),
            ("each cell's largest error" if sheet.view == "error" and sheet.v is None else "", "muted"),
        ]
    elif has_diagram(context.world):
        captions = [*captions, *draw_diagram(inside, context, side, sheet)]
    elif context.world.is_graph:
        view = "" if sheet.view == "values" else sheet.title
        captions = [(view, "accent bold"), (draw_mdp(inside, context, side, sheet), "muted"), *captions]
    else:
        draw_card(inside, context, side)
    _write_captions(canvas, captions, colour)


def _write_captions(canvas: Canvas, captions: list[TextRun], right_hand_ink: str) -> None:
    """The first that fit. The route's is on the right, where it stays still as others come and go."""
    room, left = canvas.width - 3, []
    for text, ink in captions:
        if text and (width := canvas.measure(text) + 3) <= room:
            room -= width
            if ink == right_hand_ink:
                canvas.part(0, canvas.height - 1, canvas.width - 2).write_right(0, f" {text} ", ink)
            else:
                left += [(" · ", "muted"), (text, ink)]
    canvas.caption(*left[1:])


def _status(side: Side, room: int) -> str:
    if side.test:
        return "test"
    if sweeps := side.latest.sweeps:
        return _sweep_status(sweeps, room, part_way=bool(side.phases))
    frame = side.frame
    begun = side.phases is not None and frame.between_episodes
    episode, total = (frame.episode + 1, 0.0) if begun else (frame.episode, frame.episode_return)
    choices = (
        f"episode {episode:,} · return {number(total)}",
        f"episode {episode:,}",
        f"episode {short(episode)}",
    )
    return next((text for text in choices if len(text) <= room), f"ep {short(episode)}")


def _sweep_status(sweeps: SweepStatus, room: int, *, part_way: bool) -> str:
    sweep, whole = f"sweep {sweeps.sweep:,}", sweeps.done == sweeps.length
    if not sweeps.sweep:
        return sweep
    place = "done" if whole and not part_way else f"{sweeps.done:,}/{sweeps.length:,}"
    stage = f"improvement {sweeps.improvements + (not whole):,}" if sweeps.improving else sweep
    return next(
        (text for text in (f"{stage} · {place}", f"{stage} {place}", stage) if len(text) <= room), sweep
    )


def _about_walls(frame: Frame) -> str:
    if not (change := frame.world.change) or frame.sweeps:
        return ""
    return f"walls {'changed' if change.done else 'change'} at step {change.step:,}"


def _about_arrows(side: Side) -> list[TextRun]:
    """A planner's."""
    sweeps, settings = side.frame.sweeps, side.frame.settings
    if sweeps and PLANNERS[settings.algorithm].arrows_are_greedy(settings):
        return [("arrows: greedy for V", "muted")]
    return [(f"* {sweeps.flips:,} flipped", "good")] if sweeps and sweeps.flips and not side.quiet else []


def _happenings(context: DrawContext, side: Side) -> list[TextRun]:
    move, runs = side.move, []
    if move and move.moved != move.action:
        chosen, happened = (symbol(context.world, move.state, action) for action in (move.action, move.moved))
        runs.append((f"chose {chosen}, slipped {happened}", "bad"))
    if move and move.event in _EVENTS:
        runs.append(_EVENTS[move.event])
    if (
        move
        and context.world.layout
        and move.state == move.next_state
        and not move.event
        and context.world.actions_in(move.state)[move.moved].move
    ):
        runs.append(("bumped", "muted"))
    if move and move.truncated:
        runs.append(("time limit", "bad"))
    return runs
