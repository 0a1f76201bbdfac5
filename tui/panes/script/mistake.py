"""A wrong update: the expected and the actual arithmetic, side by side."""

from __future__ import annotations

from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from qtui.agents.explain.explanation import ACT, CHOOSE, OBSERVE
from qtui.agents.notation import symbol
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.draw_context import DrawContext

if TYPE_CHECKING:
    from qtui.agents.scripts.checker.findings import Arithmetic, Finding

_WIDEST = 56  # of a column


def draw_mistake(canvas: Canvas, context: DrawContext, finding: Finding) -> None:
    step = ", ".join(line.text for line in context.sides[0].lines if line.label in (OBSERVE, CHOOSE, ACT))
    where = f"  {finding.place}"
    canvas.write_runs(0, 0, [(step, ""), (where, "muted")])
    gap = int(canvas.height >= 10)
    y = 1 + gap
    if finding.expected and finding.actual:
        width = min((canvas.width - 3) // 2, _WIDEST)
        left, right = canvas.part(0, y, width), canvas.part(width + 3, y, width)
        used = max(
            _draw_side(left, context, "expected", "good", finding.expected, finding.actual),
            _draw_side(right, context, "actual", "bad", finding.actual, finding.expected),
        )
        canvas.part(width + 1, y, 1, used).fill("│", "faint")
        y += used + gap
    for line in finding.lines[-1:] if canvas.height - y > 1 else ():
        canvas.write_runs(0, y, [(f"{line.label}  ", "accent"), (line.note, "")])
        y += 1 + gap
    mend = f"Mend: {finding.mend}"
    if y + len(canvas.wrap(mend)) <= canvas.height:
        canvas.write_paragraph(y, mend, "good")
    else:
        canvas.write(0, y, "8 shows the mend.", "muted")


def _draw_side(
    canvas: Canvas, context: DrawContext, title: str, ink: str, ours: Arithmetic, theirs: Arithmetic
) -> int:
    """Returns the rows used. The words in which the sides differ stand out."""
    known = ours.state < context.world.shape[0] and ours.action < context.world.shape[1]
    cell = f"Q({ours.state},{symbol(context.world, ours.state, ours.action) if known else ours.action})"
    canvas.write_runs(
        0, 0, [(title, f"{ink} bold"), (f"  {cell} = ", ""), (f"{ours.new:.6g}", f"{ink} bold")]
    )
    y = 1
    for text, other, plain in ((ours.formula, theirs.formula, "muted"), (ours.numbers, theirs.numbers, "")):
        words, x = canvas.spell(text).split(), 0
        blocks = SequenceMatcher(None, words, canvas.spell(other).split()).get_matching_blocks()
        alike = {start + offset for start, _, size in blocks for offset in range(size)}
        for index, word in enumerate(words):
            if x and x + canvas.measure(word) > canvas.width:
                x, y = 2, y + 1
            differs = index not in alike and ours.numbers and theirs.numbers
            x = canvas.write(x, y, word, f"{ink} term" if differs else plain) + 1
        y += bool(words)
    return y
