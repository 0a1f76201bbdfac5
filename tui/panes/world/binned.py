"""A binned world: its picture and a gauge for each dimension, beside a map over two of them."""

from collections.abc import Sequence

import numpy as np

from qtui.envs.bins import Bins, Dimension
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.numbers import fitted
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.bin_map import draw_bin_map, map_width
from qtui.tui.panes.world.car_and_pole import draw_car, draw_pole

_PICTURES = {"car": (draw_car, ("reached the flag", "good")), "pole": (draw_pole, ("fell", "bad"))}
_SMALLEST_PICTURE = 7  # rows


def draw_binned(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet, bins: Bins) -> list[TextRun]:
    """Draw the world, and return its captions."""
    seen, move = _observation(side, bins), side.move
    width = map_width(bins, canvas.width * 3 // 5, canvas.height)
    captions = draw_bin_map(canvas.part(canvas.width - width, 0), context, side, sheet, bins)
    beside = canvas.part(1 if canvas.width > 60 else 0, 0, canvas.width - width - 1 - 2 * (canvas.width > 60))
    if bins.picture not in _PICTURES:
        _draw_gauges(beside.part(0, max(beside.height - len(seen), 0) // 2), bins.dimensions, seen)
        return captions
    draw, ending = _PICTURES[bins.picture]
    gauges = len(seen) + 1 if beside.height > _SMALLEST_PICTURE + len(seen) else 0
    rows = min(beside.height - gauges, max(beside.width * 2 // 5, _SMALLEST_PICTURE + 1))
    top = (beside.height - rows - gauges) // 2
    # The first action pushes left and the last one right, with any others in between.
    push = int(np.sign(2 * move.action - (context.world.shape[1] - 1))) if move else 0
    draw(beside.part(0, top, height=rows), seen, push)
    if gauges:
        _draw_gauges(beside.part(0, top + rows + 1), bins.dimensions, seen)
    return [ending, *captions] if move and move.terminated else captions


def neighbour(bins: Bins, state: int, down: int, across: int) -> int:
    place = list(bins.place(state))
    for axis, way in zip(bins.axes, (across, -down), strict=False):
        place[axis] += way
    return int(np.ravel_multi_index(place, bins.shape, mode="clip"))


def _observation(side: Side, bins: Bins) -> Sequence[float]:
    """What the agent on show sees; or the middle of its bin if that was not kept, as in a saved run."""
    if side.test:
        known: Sequence[Sequence[float]] = [side.test.move.observation]
    else:
        frame = side.latest if side.move else side.frame
        ended = frame.between_episodes and (side.move or side.phases is None)
        known = frame.observations[:1] if ended or frame.cursor.episode_step else frame.observations[1:]
    return next((seen for seen in known if bins.holds(side.centre, seen)), bins.centre(side.centre))


def _draw_gauges(canvas: Canvas, dimensions: Sequence[Dimension], seen: Sequence[float]) -> None:
    names = max(len(dimension.name) for dimension in dimensions) + 1
    length = min(canvas.width - names - 8, 41)
    canvas = canvas.part(max(canvas.width - names - length - 8, 0) // 2, 0)
    for row, ((name, low, high, _), value) in enumerate(zip(dimensions, seen, strict=True)):
        canvas.write(0, row, name, "muted")
        if length > 4:
            canvas.write(names, row, "─" * length, "faint")
            share = min(max((value - low) / (high - low), 0), 1)
            canvas.write(names + round(share * (length - 1)), row, "●", "updated")
        canvas.write(names + length, row, fitted(value, 7, 4 if high - low < 0.5 else 3).rjust(8))
