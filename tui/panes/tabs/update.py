"""The latest update, with its real numbers in the formula."""

import re

from qtui.agents.algorithms import RULES, predicts
from qtui.agents.explain.explanation import ACT, CHOOSE, CHOOSE_NEXT, OBSERVE, TARGET, UPDATE
from qtui.agents.explain.lines import Line
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.script.mistake import draw_mistake
from qtui.tui.panes.side import Side
from qtui.tui.panes.tabs.backup import draw_backup, draw_backup_briefly
from qtui.tui.panes.tabs.curve import draw_curve
from qtui.tui.panes.titles import side_name

PhaseParts = list[tuple[str, list[TextRun]]]  # parts, each with the phase that it belongs to

_TAKES_OVER = "takes over the table here. n makes its first update."
_TABLE_IN_WORDS = "The Q-table holds what the agent expects of each action in each state."
_V_IN_WORDS = "V is the return to expect from each state, under a policy that stays fixed."
_PLACE = re.compile(r" \(\d+,\d+\)")  # after a state's number
_LABEL = 10
_TEXT_WIDTH = 72
_BACKUP_WIDTH = 82
_SMALLEST_CURVE = 4


def draw_update(canvas: Canvas, context: DrawContext) -> bool:
    """Spare room goes to the curve. Returns whether there was any."""
    if (script := context.scene.script) and script.finding and not context.scene.inside:
        draw_mistake(canvas.part(1, 0, canvas.width - 2), context, script.finding)
        return False
    least = _BACKUP_WIDTH if context.frame.sweeps else _TEXT_WIDTH
    beside = canvas.width >= least + 36 and canvas.height < (12 if canvas.width < 150 else 22)
    roomy = min(canvas.width * 3 // 5, 120) if context.frame.sweeps else min(canvas.width * 2 // 3, 92)
    text_width = max(least, roomy)
    text = canvas.part(0, 0, text_width if beside else None)
    if not context.scene.latest.explanation:
        used = _draw_welcome(text, context)
    elif len(context.sides) > 1:
        used = _draw_both(text, context)
    elif context.sides[0].taken_over:
        used = text.part(1, 0).write_paragraph(0, f"{context.frame.algorithm} {_TAKES_OVER}", "muted")
    elif (sweeps := context.scene.latest.sweeps) and sweeps.backup:
        used = max(draw_backup(text, context.sides[0], sweeps.backup), min(context.world.shape[1], 10) + 2)
    else:
        used = _draw_explanation(text, context.sides[0])
    rows = max(used, 6 if len(context.sides) > 1 or canvas.height < 13 else 7)
    spare = canvas.part(text_width + 1, 0) if beside else canvas.part(0, rows + (canvas.height - rows > 6))
    if spare.height >= _SMALLEST_CURVE:
        draw_curve(spare, context)
    return spare.height >= _SMALLEST_CURVE


def _draw_welcome(canvas: Canvas, context: DrawContext) -> int:
    keys = [
        ("Press ", ""),
        ("space", "key"),
        (" to run, ", ""),
        ("s", "key"),
        (f" to step through one {'backup' if context.frame.sweeps else 'update'}, or ", ""),
    ]
    waiting = [("The presenter has yet to take a step. Press ", "")]
    canvas.write_runs(
        1, 0, [*(keys if context.view_state.steers else waiting), ("?", "key"), (" for help.", "")]
    )
    row = 2
    for side in context.sides if not context.scene.script else ():
        rule = RULES[side.frame.settings.algorithm]
        row = canvas.part(1, 0, canvas.width - 2).write_paragraph(
            row, f"{rule.title}. {rule.summary}", "muted"
        )
    if not (context.scene.script or context.frame.sweeps or context.frame.rival):
        row = canvas.part(1, 0, canvas.width - 2).write_paragraph(
            row, (_V_IN_WORDS if predicts(context.frame.settings) else _TABLE_IN_WORDS), "muted"
        )
    return row


def _runs(line: Line) -> list[TextRun]:
    """Marked as in the other panes: the value written in brackets, its source in parentheses."""
    marked = {"updated": "[{}]", "source": "({})"}
    return [
        (marked[role].format(text.strip("()")) if role in marked else text, "" if role == "plain" else role)
        for text, role in line.spans
    ]


def _draw_explanation(canvas: Canvas, side: Side) -> int:
    assert side.latest.explanation
    whole = side.latest.explanation.lines
    rows = _best_rows(canvas, whole)
    current = side.phases[-1] if side.phases else UPDATE
    for y, row in enumerate(rows):
        runs = [run for label, runs in row if side.reached(label) for run in runs]
        marker = "▶" if any(label == current for label, _ in row) and runs and runs[0][0].strip() else " "
        canvas.write_runs(0, y, [(marker, "updated"), *runs])
    return len(rows)


def _best_rows(canvas: Canvas, lines: tuple[Line, ...]) -> list[PhaseParts]:
    """As roomy as the height allows: a long note gets its own row, and if need be short lines share one."""
    if len(roomy := _rows(canvas, lines, 0, True)) <= canvas.height:
        return roomy
    layouts = (_rows(canvas, lines, shared, wraps) for wraps in (True, False) for shared in range(3))
    return min(layouts, key=lambda rows: (max(len(rows) - canvas.height, 0), _cut_off(canvas, rows)))


def _cut_off(canvas: Canvas, rows: list[PhaseParts]) -> int:
    widths = (canvas.measure(*(text for _, runs in row for text, _ in runs)) for row in rows)
    return sum(max(width + 1 - canvas.width, 0) for width in widths)


def _rows(canvas: Canvas, lines: tuple[Line, ...], shared: int, wraps: bool) -> list[PhaseParts]:
    rows: list[PhaseParts] = []
    for line in lines:
        body, note = _runs(line), [(f"  {line.note}", "muted")] if line.note else []
        if line.label in (CHOOSE, CHOOSE_NEXT)[:shared] and rows:
            rows[-1].append((line.label, [(f"   {line.label} ", "accent"), *body, *note]))
            continue
        runs = [(line.label.ljust(_LABEL - 1), "accent"), *body]
        if wraps and len(body) > 1 and canvas.measure(*(text for text, _ in runs)) >= canvas.width:
            rows += [[(line.label, runs[:-1])], [(line.label, [(" " * (_LABEL - 1), ""), runs[-1], *note])]]
        elif note and wraps and canvas.measure(*(text for text, _ in (*runs, *note))) >= canvas.width:
            rows += [[(line.label, runs)], [(line.label, [(" " * (_LABEL - 3), ""), *note])]]
        else:
            rows.append([(line.label, [*runs, *note])])
    return rows


def draw_in_a_line_each(canvas: Canvas, context: DrawContext) -> None:
    """Each run's target and update; or, part of the way there, the phase that it has reached."""
    if not context.scene.latest.explanation:
        _draw_welcome(canvas, context)
        return
    names = [side_name(context, side) for side in context.sides]
    for index, side in enumerate(context.sides):
        lines = [line for line in side.lines if line.label in (TARGET, UPDATE)] or side.lines[-2:]
        runs = [(names[index].ljust(max(map(len, names))), f"series{index} bold")]
        if _takes_over(side):
            canvas.write_runs(1, index, [*runs, (f"  {_TAKES_OVER}", "muted")])
            continue
        for line in lines:
            runs += [(f"  {line.label} ", "accent"), *_runs(line)]
        if (
            lines
            and lines[-1].label == UPDATE
            and canvas.measure(*(text for text, _ in runs)) >= canvas.width
        ):
            working = _runs(lines[-1])  # gives way, so that the value written stays
            runs[-len(working) : -1] = [(lines[-1].text.partition("=")[0] + "= ", "")]
        canvas.write_runs(1, index, runs)


def _takes_over(side: Side) -> bool:
    return (side.latest.explanation and side.latest.explanation.settings) not in (None, side.latest.settings)


def _draw_both(canvas: Canvas, context: DrawContext) -> int:
    """Three rows each. The term in which the rules differ is underlined."""
    names = [side_name(context, side) for side in context.sides]
    for index, side in enumerate(context.sides):
        lines = {line.label: line for line in side.lines}
        happened = [
            lines[label].text.split(" (p =")[0].removesuffix(" greedy")
            for label in (OBSERVE, CHOOSE, ACT, CHOOSE_NEXT)
            if label in lines
        ]
        name = names[index].ljust(max(map(len, names)))
        if canvas.measure(name, *happened) + 2 * len(happened) >= canvas.width:
            happened = [_PLACE.sub("", text) for text in happened]
        if _takes_over(side):
            canvas.write_runs(1, 3 * index, [(name, f"series{index} bold"), (f"  {_TAKES_OVER}", "muted")])
            continue
        if (sweeps := side.latest.sweeps) and sweeps.backup:
            draw_backup_briefly(canvas.part(0, 3 * index), side, sweeps.backup, (name, f"series{index} bold"))
            continue
        canvas.write_runs(1, 3 * index, [(name, f"series{index} bold"), ("  " + "  ".join(happened), "")])
        for row, label in enumerate((TARGET, UPDATE), 3 * index + 1):
            if label in lines:
                x = canvas.write_runs(3, row, [(label.ljust(_LABEL - 2), "accent"), *_runs(lines[label])])
                if x + 2 + canvas.measure(lines[label].note) <= canvas.width:
                    canvas.write(x + 2, row, lines[label].note, "muted")
    return 6
