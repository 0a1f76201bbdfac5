"""The Q-table pane's frame."""

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.table import map as map_view
from qtui.tui.panes.table.pairs import draw_pairs, lists_pairs, pairs_size
from qtui.tui.panes.table.rows import draw_rows, first_states, wanted_columns
from qtui.tui.panes.table.states import draw_states, lists_states, states_size
from qtui.tui.panes.titles import side_name
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet, current_view
from qtui.tui.panes.world.geometry import grid_shape


def wanted_size(context: DrawContext) -> tuple[int, int]:
    if all(lists_states(context, side) for side in context.sides):
        width, height = states_size(context.world)
        return width + 2, height + 2
    if current_view(context) == "map":
        (rows, columns), (across, down) = grid_shape(context.world), map_view.USUAL
        return columns * across + 2, rows * down + 2
    if lists_pairs(context.world):
        width, height = pairs_size(context.world, bool(context.frame.sweeps))
        return width + 2, height + 2
    width = wanted_columns(context.world, bool(context.frame.sweeps)).width
    return width + 3, len(first_states(context.world)) + 3  # with a blank before the values


def draw_table(canvas: Canvas, context: DrawContext, sheet: Sheet) -> None:
    """The table of the run that the sheet is of."""
    side, split = context.sides[sheet.run], len(context.sides) > 1
    canvas.on_click(act("focus", "table"))
    name = "V" if lists_states(context, side) else "V and Q" if side.frame.sweeps else "Q-table"
    title = f"{name} of {side_name(context, side)}" if split else name
    longest = max(canvas.measure(f"{name} of ", side_name(context, each)) for each in context.sides)
    if split and longest + canvas.measure(sheet.title) + 9 > canvas.width:
        title = name  # its colour, and the world beside it, say whose it is
    focused = context.view_state.pane == "table"
    inside = canvas.box(title, sheet.title, focused=focused, ink=f"series{sheet.run}" if split else "")
    canvas.part(canvas.width // 2, 0, height=1).on_click(act("next_view"))
    caption = sheet.caption
    if sheet.instead:
        inside.part(1, 0, inside.width - 2).write_paragraph(0, sheet.instead, "muted")
    elif lists_states(context, side):
        draw_states(inside, context, sheet)
    elif current_view(context) == "map" and context.world.layout:
        caption = map_view.draw_map(inside, context, sheet, context.world.layout)
    elif lists_pairs(context.world):
        draw_pairs(inside, context, sheet)
    else:
        draw_rows(inside, context, sheet)
    if caption or context.selected is not None:
        canvas.caption((caption or "enter: its history · esc: follow", "muted"))
    elif side.written:
        read = "successor" if side.frame.sweeps else "bootstrap"
        canvas.caption(("[updated]", "updated"), (f" ({read})" if side.read else "", "source"))
