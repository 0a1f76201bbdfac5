"""The agent on the grid: where it is part of the way through a move, and what happens to it."""

import math
from typing import NamedTuple

from qtui.agents.timeline.effects import Transition
from qtui.envs.world import Event, Layout, World
from qtui.tui.drawing.pixels import Sprite, paint, write_over
from qtui.tui.panes.animation import has_finale
from qtui.tui.panes.side import Side
from qtui.tui.panes.world import figures
from qtui.tui.panes.world.geometry import Viewport, place_of
from qtui.tui.panes.world.route_line import landing_of
from qtui.tui.panes.world.terrain import reward_ink, signed
from qtui.tui.panes.world.tile_art import has_pictures

Point = tuple[float, float]  # a row and a column, which may lie between cells

_LEAN = 0.3  # of a cell: how far the agent gets towards a wall, or the way it meant to go
_BEFORE_THE_FINALE = 0.4  # of an eventful move's time
_MOST_FRAMES = (12, 10, 7, 6)  # by the figure's size, since a larger one takes more bytes to redraw
_SPARKS = 8
_LETTER_INKS = {Event.GOAL: "won", Event.HOLE: "lost"}


class Pose(NamedTuple):
    """The agent at one instant of a move."""

    point: Point
    facing: tuple[int, int] = (0, 0)
    glide: float = 1.0  # how much of the way it has gone
    finale: float = 1.0  # and how much of its fall or its cheer is over


def waypoints(world: World, layout: Layout, move: Transition) -> list[Point]:
    """A slip sets out the way that was chosen, a bump comes back, and the wind lifts the agent last."""
    start, end = place_of(layout, move.state), landing_of(world, layout, move)
    chosen, moved = (world.actions_in(move.state)[action].move for action in (move.action, move.moved))

    def leaning(direction: tuple[int, int]) -> Point:
        return start[0] + _LEAN * direction[0], start[1] + _LEAN * direction[1]

    points: list[Point] = [start, leaning(chosen)] if chosen and chosen != moved else [start]
    if end == start:
        points.append(leaning(moved or (-1, 0)))
    elif moved and not moved[0] and end[0] != start[0]:
        points.append((start[0], end[1]))
    return [*points, end]


def pose_of(world: World, layout: Layout, side: Side, agent: int, progress: float) -> Pose:
    if not (move := side.move):
        return Pose(place_of(layout, agent))
    facing = world.actions_in(move.state)[move.action].move or (0, 0)
    if progress >= 1:
        return Pose(place_of(layout, agent), (0, 0) if has_finale(side) else facing)
    share = _BEFORE_THE_FINALE if has_finale(side) else 1.0
    glide, points = min(progress / share, 1.0), waypoints(world, layout, move)
    along = glide * (len(points) - 1)
    leg = min(int(along), len(points) - 2)
    finale = (progress - share) / (1 - share) if progress > share else 0.0
    return Pose(between(points[leg], points[leg + 1], along - leg), facing, glide, finale)


def between(one: Point, other: Point, share: float) -> Point:
    """It starts and stops gently."""
    eased = (share + share * share * (3 - 2 * share)) / 2
    return one[0] + (other[0] - one[0]) * eased, one[1] + (other[1] - one[1]) * eased


def draw_agent(port: Viewport, world: World, side: Side, progress: float, size: int | None) -> None:
    """`progress` is 1 for an agent at rest, and `size` is None for a letter."""
    if side.agent is None:
        return
    if side.quiet and not side.test and size is not None:  # a figure would only flicker over the route
        write_over(port.canvas, *centre_of(port, place_of(port.layout, side.agent)), "●", "in:agent")
        return
    frames = _MOST_FRAMES[size or 0]
    progress = math.ceil(progress * frames) / frames
    pose = pose_of(world, port.layout, side, side.agent, progress)
    if side.move:
        _draw_traces(port, world, side.move, pose, progress)
    if size is None:
        _write_letter(port, side, pose)
    else:
        _paint_figure(port, world, side, pose, size)
    if side.move and side.move.reward and (progress < 1 or side.move.event):
        _write_reward(port, world, side.move, pose)


def figure_size(port: Viewport) -> int | None:
    pictures = has_pictures(port.canvas, port.across, port.down)
    return figures.size_for(port.across, port.down) if pictures else None


def centre_of(port: Viewport, point: Point) -> tuple[int, int]:
    """The cell of the canvas at the middle of a tile."""
    x, y = port.corner(*point)
    return x + (port.across - 1) // 2, (y + port.down - 1) // 2


def _write_letter(port: Viewport, side: Side, pose: Pose) -> None:
    event = side.move.event if side.move and pose.glide >= 1 else Event.NOTHING
    falling = event == Event.CLIFF and pose.finale < 1
    ink = "lost" if falling else _LETTER_INKS.get(event, "agent")
    marked = pose.finale >= 1 and next(
        (ends for ends, cells in (("[]", side.written), ("()", side.read)) if side.agent in dict(cells)), ""
    )
    text = "o".join(marked or "  ") if port.across >= 3 else "o".ljust(port.across)
    x, y = centre_of(port, pose.point)
    port.canvas.write(x - (port.across >= 3), y, text, ink)


def _paint_figure(port: Viewport, world: World, side: Side, pose: Pose, size: int) -> None:
    event = side.move.event if side.move and pose.glide >= 1 else Event.NOTHING
    picture = _picture(port, world, side, pose, size, event)
    x, y = port.corner(*pose.point)
    x += (port.across - len(picture[0])) // 2
    y += max((2 * port.down - 1 - len(picture)) // 2, 0)
    if event == Event.GOAL:
        port.tile_at(place_of(port.layout, side.centre)).fill(" ", "on:goal")  # it has taken the prize
        y -= round(port.down / 2 * abs(math.sin(2 * math.pi * pose.finale)))
    elif event == Event.HOLE or (event == Event.CLIFF and pose.finale < 1):
        # It sinks behind the rim. In a hole its eyes stay in sight.
        sunk = round(pose.finale * len(picture) * (0.3 if event == Event.HOLE else 1))
        picture, y = picture[: max(len(picture) - sunk, 1)], y + sunk
    paint(port.canvas, x, y, picture)


def _picture(port: Viewport, world: World, side: Side, pose: Pose, size: int, event: Event) -> Sprite:
    if markers := port.layout.markers:
        waiting = any(marker.letter == "P" for marker in markers[port.layer])
        occupied = not waiting and bool(world.acts[side.agent])
        return figures.taxi(size, occupied=occupied, leftwards=pose.facing[1] < 0)
    if event == Event.GOAL or (side.move and side.move.moved != side.move.action and pose.glide < 1):
        return figures.figure(size, "cheering", (0, 0))  # on ice, its arms fly up as well
    return figures.figure(size, "striding" if int(pose.glide * 4) % 2 else "standing", pose.facing)


def _draw_traces(port: Viewport, world: World, move: Transition, pose: Pose, progress: float) -> None:
    """What a move leaves around it: a cross on the cliff, a knock, a skid, a gust or sparks."""
    layout, canvas = port.layout, port.canvas
    start, end = place_of(layout, move.state), landing_of(world, layout, move)
    moved = world.actions_in(move.state)[move.moved].move
    if move.event == Event.CLIFF and progress >= 1:
        x, y = centre_of(port, end)
        text = " ✗ " if port.across >= 3 else "✗"
        canvas.write(x - len(text) // 2, y, text, "lost")
    if progress >= 1 or port.across < 3:
        return
    if moved and end == start and pose.glide > 0.3:
        x, y = centre_of(port, (start[0] + moved[0] / 2, start[1] + moved[1] / 2))
        for offset in -1, 1:
            spot = (
                x + offset * abs(moved[0]) * (port.across // 2),
                y + offset * abs(moved[1]) * (port.down // 2),
            )
            write_over(
                canvas,
                min(max(spot[0], 0), canvas.width - 1),
                min(max(spot[1], 0), canvas.height - 1),
                "*",
                "bold",
            )
    elif move.moved != move.action and 0.5 < pose.glide < 1:
        x, y = centre_of(port, between(start, pose.point, 0.2))
        write_over(canvas, x - 1, y, "≈≈≈" if moved and moved[1] else "¦ ¦", "breeze bold")
    elif any(layout.wind) and layout.wind[start[1]] and 0.4 < pose.glide < 1:
        lift = math.copysign(0.8, layout.wind[start[1]])
        x, y = centre_of(port, (pose.point[0] + lift, pose.point[1]))
        write_over(canvas, x - 1, y, "¦¦¦", "breeze bold")
    if move.event == Event.GOAL and pose.finale:
        for spark in range(_SPARKS):
            angle, reach = 2 * math.pi * (spark + 0.5) / _SPARKS, 0.4 + 0.45 * pose.finale
            x, y = centre_of(port, (end[0] + reach * math.sin(angle), end[1] + reach * math.cos(angle)))
            write_over(
                canvas, x, y, "*" if pose.finale < 0.7 else "·", "good bold" if spark % 2 else "updated"
            )


def _write_reward(port: Viewport, world: World, move: Transition, pose: Pose) -> None:
    """At the cell where it was paid. The reward of a plain step shows only while the agent moves."""
    text = signed(move.reward)
    if port.down < 2 or len(text) > port.across or (move.event and pose.glide < 1):
        return
    x, y = port.corner(*landing_of(world, port.layout, move))
    row = y // 2 + (port.down - 1 if move.event else 0)
    if port.down < (3 if move.event else 4) and y:  # the figure leaves no room in the tile
        row = y // 2 - 1
    ink = {"good": "won", "bad": "lost"}[reward_ink(move.reward)]
    if move.event:
        text = text.center(min(len(text) + 2, port.across))
        port.canvas.write(x + (port.across - len(text) + 1) // 2, row, text, ink)
    else:
        write_over(port.canvas, x + port.across - len(text), row, text, f"{reward_ink(move.reward)} bold")
