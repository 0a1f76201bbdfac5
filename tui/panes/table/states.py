"""The table of a policy that is evaluated: a row for each state, with its V beside the true value."""

from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from qtui.agents.algorithms import predicts
from qtui.envs.world import Ints, World
from qtui.tui.drawing.canvas import Canvas, TextRun
from qtui.tui.drawing.numbers import cell_number, short
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.heat import Heat
from qtui.tui.panes.side import Side
from qtui.tui.panes.view_state import act
from qtui.tui.panes.views import Sheet, current_view

_LONGEST_NAME, _VALUE, _NUMBER = 14, 9, 8  # widths: of a state's name, its V, and each other number
_USUAL_NUMBERS = 2


def lists_states(context: DrawContext, side: Side) -> bool:
    """Policy evaluation also works out each action's value, which its other views show."""
    return predicts(side.frame.settings) and (not side.frame.sweeps or current_view(context) == "values")


@lru_cache(maxsize=2)
def _states(world: World) -> Ints:
    return np.flatnonzero(world.acts)


def _name(world: World, state: int) -> str:
    named = world.state_names or (world.layout and len(world.layout.cells) > 1)
    return f"{state:>{len(str(world.shape[0] - 1))}} {world.place(state) if named else ''}".rstrip()


@lru_cache(maxsize=2)
def _name_width(world: World) -> int:
    states = _states(world)
    samples = [*states[:: len(states) // 100 + 1].tolist(), *states[-1:].tolist()]
    return min(max([len("state"), *(cell_len(_name(world, state)) for state in samples)]), _LONGEST_NAME)


def states_size(world: World) -> tuple[int, int]:
    return _name_width(world) + 3 + _VALUE + _USUAL_NUMBERS * _NUMBER, len(_states(world)) + 1


def draw_states(canvas: Canvas, context: DrawContext, sheet: Sheet) -> None:
    world, side, states = context.world, context.sides[sheet.run], _states(context.world)
    v, answer = side.frame.v, context.insight_of(side).answer
    assert v is not None
    v = sheet.v if sheet.view == "values" and sheet.v is not None else v
    titles = ["true", "error"] if answer else []
    if not side.frame.sweeps:  # the view's own number must not be the one that gives way
        own = {"traces": "trace", "visits": "visits"}.get(sheet.title)
        titles.insert(min(len(titles), 1) if own else len(titles), own or "visits")
    value_at = _name_width(world) + 2
    titles = titles[: max((canvas.width - value_at - _VALUE) // _NUMBER, 1)]
    width, gap = value_at + _VALUE + _NUMBER * len(titles), 2 if canvas.height > 2 * len(states) else 1
    value_at -= max(width - canvas.width, 0)
    canvas = canvas.part(
        max(canvas.width - width, 0) // 2, max(canvas.height - 1 - gap * len(states), 0) // 2, width
    )

    followed = context.following(side.focus)
    towards = None if followed is None else int(states.searchsorted(followed))
    first = context.view_state.scroll(f"values {sheet.run}", towards, canvas.height - 1, len(states))
    heat = sheet.heat if sheet.view == "values" else Heat(v[states[:: len(states) // 8192 + 1], None], "heat")
    decimals = max(1, 4 - heat.digits)

    def cell(title: str, state: int) -> TextRun:
        if title == "visits":
            return short(int(side.frame.visits[state].sum())), "muted"
        if title == "trace":
            trace = side.held.get((state, 0), float((state, 0) in side.written))
            return cell_number(trace, _NUMBER - 1, 3), "term" if trace else "faint"
        assert answer
        value = answer.v[state] if title == "true" else v[state] - answer.v[state]
        return cell_number(float(value), _NUMBER - 1, decimals), "" if title == "true" else "muted"

    canvas.write(1, 0, "state", "muted")
    canvas.write(
        value_at, 0, "V   ".rjust(_VALUE) + "".join(title.rjust(_NUMBER) for title in titles), "bold"
    )
    for row, state in enumerate(states[first : first + canvas.height - 1].tolist(), 1):
        line = canvas.part(0, gap * row, height=1)
        line.on_click(act("select", state))
        here = state == side.agent and not context.scene.blurred
        ink = "selected" if state == context.selected else "agent" if here else "muted"
        line.write(0, 0, "▶" if state == side.focus and not side.quiet else "", "updated")
        line.part(1, 0, value_at - 2).write_runs(0, 0, [(_name(world, state), ink)])
        x = line.write(value_at, 0, *_value(side, heat, state, float(v[state]), decimals))
        for text, ink in (cell(title, state) for title in titles):
            x = line.write(x, 0, text.rjust(_NUMBER), ink)


def _value(side: Side, heat: Heat, state: int, value: float, decimals: int) -> TextRun:
    text, cell = cell_number(value, _VALUE - 2, decimals), (state, 0)
    mark = "updated" if cell in side.written else "source" if cell in side.read else ""
    text = text.join("[]" if mark == "updated" else "()") if mark else f"{text} "
    known = side.frame.sweeps or side.frame.visits[state].any() or value != side.frame.settings.initial_q
    inks = heat.ink(value) if known else "faint", mark or ("term" if cell in side.held else "")
    return text.rjust(_VALUE), " ".join(inks)
