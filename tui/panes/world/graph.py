"""A small MDP as a graph: a box for each state, and a labelled arc for each outcome."""

from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.numbers import fitted, short
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet
from qtui.tui.panes.world.edges import (
    EdgeStyle,
    edge_style,
    greedy_in,
    label_runs,
    node_name,
    node_run,
)
from qtui.tui.panes.world.graph_layout import Arc, GraphLayout, Node

# Along, across, the left and right corners, where it leaves a box, and its head: above the boxes and below.
_LIGHT = {True: "─│╭╮┴▼", False: "─│╰╯┬▲"}
_HEAVY = {True: "━┃┏┓┸▼", False: "━┃┗┛┰▲"}


def draw_graph(canvas: Canvas, context: DrawContext, side: Side, sheet: Sheet, layout: GraphLayout) -> None:
    """The arcs of greedy actions are heavy."""
    canvas = canvas.part((canvas.width - layout.width) // 2, (canvas.height - layout.height) // 2)
    for node in layout.nodes:
        box = canvas.part(node.x, layout.box_top, node.width, layout.spacing.box_height)
        _draw_node(box, context, side, sheet, node)
    best = {node.state: greedy_in(context.world, sheet, node.state) for node in layout.nodes}
    for arc in sorted(layout.arcs, key=lambda arc: arc.lane):  # an outer arc passes over an inner one
        _draw_arc(canvas, context, layout, arc, edge_style(arc.edge, best[arc.edge.state], side))


def _draw_node(box: Canvas, context: DrawContext, side: Side, sheet: Sheet, node: Node) -> None:
    world, state = context.world, node.state
    box.on_click(act("select", state))
    here, acts = state == side.agent, world.acts[state]
    mark = side.mark_of_state(state) if side.frame.sweeps else ""
    lit = here or (side.frame.sweeps and side.written and state == side.focus)
    border = "updated" if lit else mark or ("focus" if state == context.selected else "muted")
    top, bottom = ("╭╮", "╰╯") if acts else ("┌┐", "└┘")
    for y, ends in enumerate([top, *["││"] * (box.height - 2), bottom]):
        box.write(0, y, ("─" * (box.width - 2)).join(ends), border)
    inside = box.part(1, 1, box.width - 2, box.height - 2)
    value, paper = (
        _value(sheet, state, len(world.actions_in(state)), inside.width - 2) if acts else ("end", "")
    )
    name, ink = node_run(context, side, state, node_name(world, state))
    value = "" if node_name(world, state) == value == "end" else value  # once is enough
    paper = "agent" if here else paper
    inside.fill(" ", paper)
    value_ink = f"{paper} {mark}" if acts or here else "muted"
    if mark and acts and len(value) + 2 <= inside.width:
        value = value.join("[]" if mark == "updated" else "()")
    if inside.height > 1:
        inside.write(max((inside.width - inside.measure(name) - 2) // 2, 0), 0, name, f"{paper} {ink}")
        inside.write_centred(1, value, value_ink)
    else:
        inside.write(0, 0, name, f"{paper} {ink}")
        inside.write_right(
            0, value if inside.measure(name, value) + 2 > inside.width else f"{value} ", value_ink
        )


def _value(sheet: Sheet, state: int, actions: int, room: int) -> tuple[str, str]:
    """A state's number in this view, and its heat."""
    number = sheet.number_of(state, actions)
    text = short(number) if sheet.summed else fitted(number, min(room, 6), 2)
    wrong = "✗" if sheet.wrong is not None and sheet.wrong[state] else "*" if sheet.has_flipped(state) else ""
    return wrong + text, sheet.heat.ink(float(sheet.hotness_of(state))) if sheet.known[
        state
    ].any() else "heat0"


def _draw_arc(canvas: Canvas, context: DrawContext, layout: GraphLayout, arc: Arc, style: EdgeStyle) -> None:
    along, across, left_corner, right_corner, foot, head = tuple(
        (_HEAVY if style.best else _LIGHT)[arc.above]
    )
    away = -1 if arc.above else 1
    border = layout.box_top + (0 if arc.above else layout.spacing.box_height - 1)
    y, (left, right) = border + away * (arc.lane + layout.spacing.stem), arc.span
    canvas.write(left, y, left_corner + along * (right - left - 1) + right_corner, style.line)
    for row in range(border + away, y, away):
        canvas.write(left, row, across, style.line)
        canvas.write(right, row, across, style.line)
    quiet = style.line == "faint"
    canvas.write(arc.start, border, foot, "muted" if quiet else style.line)
    canvas.write(arc.end, border + away * layout.spacing.stem, head, "muted" if quiet else style.line)
    label = [
        (style.brackets[0], style.name),
        *label_runs(context.world, arc.edge, style.name),
        (style.brackets[1], style.name),
    ]
    canvas.button(arc.label, y, label, act("select", arc.edge.state, arc.edge.actions[0]))
