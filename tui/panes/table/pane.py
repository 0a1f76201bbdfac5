"""The Q-table pane's frame."""

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.layout import grid_shape
from qtui.tui.panes.table import map as map_view
from qtui.tui.panes.table.rows import draw_rows, wanted_columns
from qtui.tui.panes.titles import side_name
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet, current_view


def wanted_size(context: DrawContext) -> tuple[int, int]:
    if current_view(context) == "map":
        rows, columns = grid_shape(context.world)
        return min(columns, 6) * map_view.USUAL + 2, rows * (map_view.cell_height(context) + 1) + 2
    return wanted_columns(context.world).width + 2, context.world.shape[0] + 3


def draw_table(canvas: Canvas, context: DrawContext, sheet: Sheet) -> None:
    canvas.on_click(act("focus", "table"))
    title = f"Q-table of {side_name(context, context.sides[0])}" if context.frame.rival else "Q-table"
    inside = canvas.box(title, sheet.title, focused=context.view_state.pane == "table")
    canvas.part(canvas.width // 2, 0, height=1).on_click(act("next_view"))
    caption = sheet.caption
    if sheet.instead:
        inside.part(1, 0, inside.width - 2).write_paragraph(0, sheet.instead, "muted")
    elif current_view(context) == "map" and context.world.layout:
        caption = map_view.draw_map(inside, context, sheet, context.world.layout)
    else:
        draw_rows(inside, context, sheet)
    if caption or context.selected is not None:
        canvas.caption((caption or "enter: its history · esc: follow", "muted"))
    elif context.sides[0].written:
        canvas.caption(("[updated]", "updated"), (" (bootstrap)" if context.sides[0].read else "", "source"))
