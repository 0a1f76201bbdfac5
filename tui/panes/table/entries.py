"""One value of the table, as it is written in either view."""

from qtui.tui.drawing.canvas import TextRun
from qtui.tui.drawing.numbers import cell_number
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.views import Sheet


def entry(
    context: DrawContext, sheet: Sheet, state: int, action: int, width: int, *, padded: bool = True
) -> TextRun:
    """At most `width` wide. If it is `padded`, it is exactly so, and on its own heat."""
    side, cell = context.sides[sheet.run], (state, action)
    mark = "updated" if cell in side.written else "source" if cell in side.read else ""
    bracketed = bool(mark) and width >= 6
    room = width - 2 if bracketed or padded else width
    digits = sheet.heat.digits
    decimals = 0 if sheet.whole else max(1, min(3 if digits == 1 else 2, room - digits - (room > 4)))
    text = cell_number(float(sheet.numbers[cell]), room, decimals) or "…"
    paper, _, far = sheet.heat.ink(float(sheet.hotness[cell])).partition(" ")
    inks = [paper if padded else "", far] if sheet.known[cell] else ["faint"]
    if mark:
        inks.append(mark)
    elif cell in side.held:
        inks.append("term")
    if context.selected == state and context.cell == cell:
        inks.append("chosen")
    text = text.join("[]" if mark == "updated" else "()") if bracketed else f"{text} " if padded else text
    return text.rjust(width if padded else 0), " ".join(inks)
