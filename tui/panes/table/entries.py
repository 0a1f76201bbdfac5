"""One value of the table, as it is written in either view."""

from qtui.tui.drawing.canvas import TextRun
from qtui.tui.drawing.numbers import cell_number
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.views import Sheet


def entry(
    context: DrawContext, sheet: Sheet, state: int, action: int | None, width: int, *, padded: bool = True
) -> TextRun:
    """At most `width` wide. If it is `padded`, it is exactly so, and on its own heat.

    With no `action`, it is the state's V.
    """
    side, cell = context.sides[sheet.run], (state, action or 0)
    if action is None:
        mark, value, hotness = side.mark_of_state(state), sheet.number_of(state, 1), sheet.hotness_of(state)
    else:
        mark, value, hotness = side.mark_of(cell), sheet.numbers[cell], sheet.hotness[cell]
    bracketed = bool(mark) and width >= 6
    room = width - 2 if bracketed or padded else width
    digits = sheet.heat.digits
    decimals = 0 if sheet.whole else max(1, min(3 if digits == 1 else 2, room - digits - (room > 4)))
    text = cell_number(float(value), room, decimals) or "…"
    paper, _, far = sheet.heat.ink(float(hotness)).partition(" ")
    inks = [paper if padded else "", far] if sheet.known[cell] else ["faint"]
    if mark:
        inks.append(mark)
    elif cell in side.held:
        inks.append("term")
    if context.selected == state and context.cell == (state, action):
        inks.append("chosen")
    text = text.join("[]" if mark == "updated" else "()") if bracketed else f"{text} " if padded else text
    return text.rjust(width if padded else 0), " ".join(inks)
