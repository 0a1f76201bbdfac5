"""One value of the table, as it is written in either view."""

from qtui.tui.drawing.canvas import TextRun
from qtui.tui.drawing.numbers import fitted, short
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.views import Sheet


def entry(
    context: DrawContext, sheet: Sheet, state: int, action: int, width: int, paper: str = ""
) -> TextRun:
    """Exactly `width` wide, on its own heat or on `paper`."""
    side, cell = context.sides[0], (state, action)
    mark = "updated" if cell in side.written else "source" if cell in side.read else ""
    brackets = "[]" if mark == "updated" else "()"
    after_a_mark = (state, action - 1) in (*side.written, *side.read)
    roomy = width - 1 if width >= 6 else width
    room = roomy - 1 if (mark or after_a_mark) and width >= 6 else roomy
    value = float(sheet.numbers[cell])
    if sheet.whole:
        text = next(
            (text for text in (f"{value:.0f}", short(value)) if len(text) <= room), fitted(value, room, 0)
        )
    else:
        digits = sheet.heat.digits
        text = fitted(value, room, max(1, min(3 if digits == 1 else 2, roomy - digits - (roomy > 4))))
    heat = sheet.heat.ink(float(sheet.hotness[cell])) if sheet.known[cell] else "" if mark else "faint"
    ink = f"{heat} {paper} {mark}"
    if not mark and cell in side.held:
        ink += " term"
    elif not mark and side.phases and state == side.focus:
        ink += " bold"
    if context.selected == state and context.cell == cell:
        ink += " chosen"
    return ((text.join(brackets) if mark else f"{text} ") if width >= 6 else text).rjust(width), ink
