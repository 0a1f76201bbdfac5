"""The panes, drawn from frames without an app."""

import dataclasses

import numpy as np
import pytest

from qtui.agents import start
from qtui.agents.algorithms import RULES
from qtui.agents.run.duel import Duel
from qtui.agents.timeline.effects import Effects, StepEffects, row_cells
from qtui.envs.catalog import BUILT_IN
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight
from qtui.tui.debugger.scene import Scene
from qtui.tui.drawing.canvas import DrawCache
from qtui.tui.panes.animation import Animator
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.heat import Heat
from qtui.tui.panes.tabs.catalog import tab_names
from qtui.tui.panes.view_state import ViewState, pane_at
from qtui.tui.panes.views import view_names

from support.boards import drawn, look_at


@pytest.mark.parametrize(("world", "algorithm"), list(zip(BUILT_IN, [*RULES] * 2, strict=False)))
def test_every_view_and_tab_of_every_world_keeps_three_whole_panes(world, algorithm):
    debugger = Debugger(start(world, algorithm=algorithm))
    debugger.go_to(250)
    context = look_at(debugger)
    for size in ((80, 24), (120, 36), (200, 50), (250, 70), (80, 70), (250, 24)):
        for view, tab in zip(view_names(context) * 3, tab_names(context) * 2, strict=False):
            context.view_state.view, context.view_state.tab = view, tab
            text = str(drawn(context, size))
            corners = [text.count(corner) for corner in ("╭─ ", "─╮")]
            assert min(corners) >= 3 if context.world.is_graph else corners == [3, 3]  # a graph has its own
            assert "step 250" in text
    assert str(drawn(context, ascii_only=True)).isascii()


@pytest.mark.parametrize(("world", "split"), [("frozenlake", False), ("cliffwalking", True), ("taxi", False)])
def test_what_is_remembered_is_what_would_be_drawn_afresh(world, split):
    run = start(world, algorithm="q-lambda", initial_q=0.5)
    debugger, view_state = (
        Debugger(Duel.split(run) if split else run),
        ViewState(animator=Animator(enabled=False)),
    )
    for turn in range(150):
        debugger.step_into() if turn % 3 else debugger.next()
        view_state.view = ("values", "visits", "traces")[turn // 50]
        context = DrawContext(debugger.scene(), Insight(), view_state)
        remembered = drawn(context)
        fresh = drawn(
            dataclasses.replace(context, view_state=dataclasses.replace(view_state, draw_cache=DrawCache()))
        )
        assert (remembered.characters, remembered.inks) == (fresh.characters, fresh.inks)


def test_the_updated_value_and_its_source_are_marked_alike_in_all_three_panes():
    run = start("corridor")
    for _ in range(9):
        run.move(1)
    canvas = drawn(look_at(Debugger(run)), (80, 24))
    marked = [(text.strip(), ink) for y in range(canvas.height) for text, ink in canvas.runs(y)]
    assert {"[→]", "[0.009]"} <= {text for text, ink in marked if "updated" in ink}
    assert {"(0.100)", "(0.1)"} <= {text for text, ink in marked if "source" in ink}
    assert str(canvas).count("[0.009]") == 2
    assert "(o)" in str(drawn(look_at(Debugger(run)), ascii_only=True))


def test_a_slip_shows_both_moves():
    debugger = Debugger(start("frozenlake"))
    while (
        frame := debugger.scene().frame
    ).explanation is None or frame.explanation.moved == frame.update.experience.choice.action:
        debugger.next()
    chosen, moved = "←↓→↑"[frame.update.experience.choice.action], "←↓→↑"[frame.explanation.moved]
    assert f"chose {chosen}, slipped {moved}" in str(drawn(look_at(debugger)))


def test_a_large_map_scrolls_to_the_selection():
    debugger = Debugger(start("randomlake", options={"size": 256}))
    text = str(drawn(DrawContext(debugger.scene(), Insight(), ViewState(state=256 * 256 - 1))))
    assert "–255, columns" in text
    assert "65535" in text


def test_a_fall_from_the_cliff_does_not_flatten_the_heat():
    rows = np.column_stack([np.linspace(-13, -1, 36), np.full(36, -100)])
    heat = Heat(np.vstack([rows, [-100, -100]]))
    assert len({heat.ink(value) for value in rows[:, 0]}) >= 6
    assert "bad" in heat.ink(-100)


@pytest.mark.parametrize("world", ["frozenlake", "corridor", "maximization-bias"])
def test_a_step_with_no_agent_lights_the_row_written_and_the_rows_read(world):
    frame = start(world).frame()
    effects = Effects(written=row_cells(frame.world, 0), read=row_cells(frame.world, 1))
    scene = Scene(dataclasses.replace(frame, effects=StepEffects(effects)))
    canvas = drawn(DrawContext(scene, Insight(), ViewState()))
    runs = [(text.strip(), ink.split()) for y in range(canvas.height) for text, ink in canvas.runs(y)]
    assert "".join(text for text, ink in runs if "updated" in ink).count("[0]") >= len(effects.written)
    assert any("(0)" in text for text, ink in runs if "source" in ink)
    assert not frame.world.layout or not any("agent" in ink for _, ink in runs)


def test_the_wheel_turns_the_pane_under_the_mouse():
    canvas = drawn(look_at(Debugger(start("corridor"))), (80, 24))
    panes = [pane_at(canvas, x, y) for x, y in ((5, 3), (70, 3), (40, 18))]
    assert panes == ["world", "table", "control"]
