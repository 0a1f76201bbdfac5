"""The world and the map view: the route, the terrain's colours, and every size."""

import pytest

from qtui.agents import start
from qtui.agents.exact.solver import solve
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.drawing.palette import palette_for
from qtui.tui.panes.table.pane import draw_table
from qtui.tui.panes.view_state import ViewState

from support.boards import cells_in, look_at, pane_of


def solved(world, view="values", **settings):
    run = start(world, **settings)
    run = start(world, q=solve(run.world, 0.95).q, **settings)
    return look_at(Debugger(run), ViewState(view=view))


def connected(cells):
    reached = [min(cells)]
    for x, y in reached:
        reached += ({(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} & cells) - set(reached)
    return len(reached) == len(cells)


@pytest.mark.parametrize("size", [(38, 6), (74, 14), (110, 18)])
@pytest.mark.parametrize("abilities", [{}, {"shaded": False}, {"ascii_only": True}])
def test_the_route_is_one_line_with_its_length(size, abilities):
    canvas = pane_of(solved("cliffwalking"), size, **abilities)
    line = {(x, y) for x, y in cells_in(canvas, "series0") if y < size[1] - 1}
    assert connected(line)
    assert max(x for x, _ in line) - min(x for x, _ in line) == 11 * ((size[0] - 2) // 12)
    assert "route 13 steps" in str(canvas)


@pytest.mark.parametrize(("size", "sign"), [((62, 9), "▸╮"), ((20, 5), "↻")])
def test_a_loop_looks_like_one(size, sign):
    run = start("corridor", q=[[0, 1]] * 3 + [[1, 0]] * 3)
    text = str(pane_of(look_at(Debugger(run)), size))
    assert (sign in text, "route loops" in text) == (True, True)


def test_on_ice_the_line_is_heavier_where_more_episodes_go():
    rows = str(pane_of(solved("frozenlake"), (38, 14))).splitlines()
    assert ("━" in rows[8], "━" in rows[2]) == (True, False)


@pytest.mark.parametrize("view", ["values", "map"])
def test_a_reward_is_green_and_a_loss_red_whatever_the_letter(tmp_path, view):
    path = tmp_path / "own.toml"
    path.write_text('map = """\nSM\nFX\n"""\n[cells.X]\nreward = 10\nends = true\n[cells.M]\nreward = -1\n')
    context = solved(str(path), view)
    canvas = pane_of(context, (40, 14), draw_table) if view == "map" else pane_of(context, (40, 14))
    inks = {
        letter: ink
        for row in zip(canvas.characters, canvas.inks, strict=True)
        for letter, ink in zip(*row, strict=True)
    }
    assert ("goal" in inks["X"], "bad" in inks["M"]) == (True, True)
    assert not cells_in(canvas, "abyss") | cells_in(canvas, "hole")


@pytest.mark.parametrize("size", [(40, 10), (44, 30), (120, 33), (200, 47)])
def test_the_map_view_shows_the_whole_cliff(size):
    text = str(pane_of(solved("cliffwalking", "map"), size, draw_table))
    assert "columns" not in text
    assert "G" in text


def test_the_map_view_puts_each_value_on_its_own_side():
    run = start("four-by-three", q=[[1, 2, 3, 4]] + [[0] * 4] * 11)
    canvas = pane_of(look_at(Debugger(run), ViewState(view="map")), (70, 14), draw_table)
    rows = str(canvas).splitlines()
    at = {
        action.name: next((row.index(text), y) for y, row in enumerate(rows) if text in row)
        for action, text in zip(run.world.actions, ("1.0", "2.0", "3.0", "4.0"), strict=True)
    }
    assert at["left"][0] < at["up"][0] == at["down"][0] < at["right"][0]
    assert at["up"][1] < at["left"][1] == at["right"][1] < at["down"][1]


def test_the_numbers_can_be_hidden():
    context = solved("frozenlake")
    assert "0." in str(pane_of(context, (60, 18)))
    context.view_state.numbers = False
    assert "0." not in str(pane_of(context, (60, 18)))


def test_the_cliff_takes_one_row_of_the_table():
    text = str(pane_of(solved("cliffwalking"), (50, 45), draw_table))
    assert (text.count("cliff"), "37–46" in text) == (1, True)


@pytest.mark.parametrize("world", ["frozenlake", "windy", "maze", "taxi", "corridor", "cs188-grid"])
def test_any_size_can_be_drawn_in_any_colours(world):
    debugger = Debugger(start(world, algorithm="q-lambda"))
    debugger.go_to(400)
    context, inks = look_at(debugger, ViewState(state=1)), set()
    for height in (3, 5, 8, 12, 17, 23, 33, 47):
        for width in (12, 2 * height + 9, 4 * height + 9):
            context.view_state.view = "map"
            for canvas in pane_of(context, (width, height)), pane_of(context, (width, height), draw_table):
                assert {len(row) for row in canvas.characters} == {width}
                assert {row[0] for row in canvas.characters[1:-1]} | {
                    row[-1] for row in canvas.characters[1:-1]
                } == {"│"}
                inks.update(*canvas.inks)
    for dark, depth in (True, "truecolor"), (False, "256"):
        assert all(palette_for(dark, depth).style(ink).bgcolor for ink in inks)


def test_only_the_replays_that_changed_a_value_are_marked():
    run = start("corridor", algorithm="dyna-q", planning_steps=50, initial_q=0)
    for _ in range(4):
        run.move(1)
    assert not look_at(Debugger(run)).sides[0].held, "nothing has been paid, so no replay changes anything"
    run.move(1)
    assert set(look_at(Debugger(run)).sides[0].held) == {(state, 1) for state in range(5) if run.q[state, 1]}


def test_the_wind_does_not_break_the_route():
    canvas = pane_of(solved("windy"), (62, 17))
    assert connected({(x, y) for x, y in cells_in(canvas, "series0") if y < 15})


def test_a_small_map_view_still_has_the_numbers_of_the_cell_in_focus():
    # From the start, up is worth -(1 - 0.95¹³) / 0.05, and right falls off the cliff first.
    text = str(pane_of(solved("cliffwalking", "map"), (40, 10), draw_table))
    assert ("-9.73" in text, "-109.2" in text) == (True, True)


def test_a_tie_in_a_large_tile_is_an_arrow_each_way():
    # Away from the last column and the edge, right and down are equally good.
    assert str(pane_of(solved("cliffwalking"), (110, 18))).count("┌─▶") == 22


@pytest.mark.parametrize("size", [(120, 19), (80, 21)])
def test_the_map_view_keeps_its_wedges_beside_the_close_up(size):
    lines = str(pane_of(solved("cliffwalking", "map"), size, draw_table)).splitlines()
    assert sum("▶" in line or "▀" in line for line in lines) > 8
    assert any("-109.2" in line for line in lines)
