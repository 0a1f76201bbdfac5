"""Where the panes go: zoom, two runs, and a preset's text."""

import pytest

from qtui.agents import start
from qtui.agents.presets import PRESETS
from qtui.agents.setups import with_rival
from qtui.envs.catalog import BUILT_IN
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.debugger.insight import Insight
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.panes.board import pane_boxes
from qtui.tui.panes.draw_context import DrawContext
from qtui.tui.panes.view_state import ViewState

from support.boards import drawn
from support.driving import driving

SIZES = [
    (width, height) for width in (80, 100, 110, 116, 120, 200, 250) for height in (24, 29, 30, 36, 50, 70)
]


def context_of(timeline, step=0, **view):
    debugger = Debugger(timeline)
    debugger.go_to(step)
    return DrawContext(debugger.scene(), Insight(), ViewState(**view))


@pytest.mark.parametrize("world", BUILT_IN)
@pytest.mark.parametrize("view", [{}, {"tab": "Curve"}, {"view": "map"}], ids=str)
def test_the_panes_tile_the_screen_and_none_is_a_sliver(world, view):
    run = start(world)
    for timeline in (run, run.side_by_side()) if run.world.model else (run,):
        context = context_of(timeline, **view)
        for width, height in SIZES:
            worlds, tables, control = pane_boxes(Canvas(width, height), context)
            boxes = [*worlds, *tables, control]
            assert sum(box.width * box.height for box in boxes) == width * (height - 3)
            assert all(box.width >= 24 and box.height >= 6 for box in (*worlds, *tables)), (width, height)
            assert control.width >= 76
            assert control.height >= (11 if view.get("tab") else 4)


def test_the_cliffs_duel_has_two_large_worlds_two_routes_and_two_tables():
    context = context_of(with_rival(start(preset="cliff-duel")), 25_000)
    worlds, tables, _ = pane_boxes(Canvas(120, 36), context)
    assert [(box.width, box.height) for box in worlds] == [(12 * 7 + 2, 4 * 3 + 2)] * 2
    text = str(drawn(context))
    assert (len(tables), text.count("Q-table"), text.count(" route ")) == (2, 2, 2)
    assert "max Q(s',·)" in text
    assert "Q(s',a')" in text


@pytest.mark.parametrize("preset", PRESETS)
def test_a_presets_whole_text_stays_on_the_smallest_screen(preset):
    text = str(drawn(context_of(with_rival(start(preset=preset)), 3), (80, 24)))
    assert " ".join(PRESETS[preset].text.split()) in " ".join(text.split())


async def test_zoom_gives_the_screen_to_the_focused_pane_and_a_key_hides_the_numbers():
    async with driving("cliffwalking", size=(80, 24)) as app:
        await app.go_to(9000)
        await app.press("z")
        assert (app.text.count("╭─ "), "Q-table" in app.text, "-8.6" in app.text) == (1, False, True)
        await app.press("#")
        assert "-8.6" not in app.text
        await app.press("tab")
        assert "Q-table" in app.text
        await app.press("2")
        assert "Control" in app.text
        await app.press("escape")
        assert app.text.count("╭─ ") == 3


def test_a_duel_under_a_presets_text_still_has_its_buttons():
    assert "Step into" in str(drawn(context_of(with_rival(start(preset="cliff-duel")))))
