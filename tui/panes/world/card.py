"""A world with no grid: its own picture if it has one, and the agent's state with each action's value."""

from qtui.agents.notation import number, state_name
from qtui.tui.drawing.arrows import shown_actions
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.drawing.numbers import fitted
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.side import Side

_WIDEST = 60


def draw_card(canvas: Canvas, context: DrawContext, side: Side) -> None:
    world, move = context.world, side.move
    agent = side.centre
    picture = side.frame.rendering.strip("\n").splitlines()
    if picture and not side.test:
        left = max(canvas.width - max(map(canvas.measure, picture)), 0) // 2
        top = max(canvas.height - len(picture) - 2, 0) // 2
        for row, line in enumerate(picture[: canvas.height - 1]):
            canvas.write(left, top + row, line)
        canvas.write_centred(
            min(top + len(picture) + 1, canvas.height - 1), f" o {state_name(world, agent)} ", "agent"
        )
        return

    state = move.state if move and (move.terminated or not world.acts[agent]) else agent
    bars = min(len(world.actions_in(state)), canvas.height - 4)
    width = min(canvas.width - 2, _WIDEST)
    canvas = canvas.part((canvas.width - width) // 2, max(canvas.height - bars - 5, 0) // 2, width)
    if move:
        action = world.actions_in(move.state)[move.action].name
        canvas.write_centred(0, state_name(world, move.state), "updated")
        canvas.write_centred(1, f"↓ {action}, r = {number(move.reward)}", "muted")
    here = "the end" if move and move.terminated else state_name(world, agent)
    canvas.write_centred(2, f" {here} " if side.agent is None else f" o  {here} ", "agent")
    _draw_bars(canvas.part(0, 4), context, side, state)


def _draw_bars(canvas: Canvas, context: DrawContext, side: Side, state: int) -> None:
    actions = context.world.actions_in(state)
    values = side.frame.q[state, : len(actions)].tolist()
    best = shown_actions(context.world, state, values)
    names = min(max(canvas.measure(action.name) for action in actions), 10)
    reach = max((canvas.width - names - 12) // 2, 1)
    largest = max(1.0, *(abs(value) for value in values if value - value == 0))
    shown = sorted(sorted(range(len(actions)), key=lambda action: -values[action])[: canvas.height])
    for row, action in enumerate(shown):
        value, ink = values[action], "accent" if action in best else "muted"
        brackets = "[]" if (state, action) in side.written else "()" if (state, action) in side.read else "  "
        canvas.part(0, row, names).write_runs(0, 0, [(actions[action].name, ink)])
        mark = {"[]": "updated", "()": "source"}.get(brackets, ink)
        canvas.write(names, row, fitted(value, 6, 3).join(brackets).rjust(9), mark)
        length = round(min(abs(value) / largest, 1) * reach) if value == value else 0
        middle = names + 10 + reach
        canvas.write(middle, row, "│", "faint")
        canvas.write(middle + 1 if value > 0 else middle - length, row, "━" * length, ink)
