"""A name is never above another rule's formula or values, and a figure says what it leaves out."""

import pytest

from qtui.agents import start
from qtui.agents.run.duel import Duel
from qtui.agents.setups import with_rival
from qtui.tui.debugger import run_edits
from qtui.tui.debugger.debugger import Debugger
from qtui.tui.panes.view_state import ViewState
from qtui.tui.panes.views import sheet_of

from support.boards import drawn, look_at, pane_of

SIZES = pytest.mark.parametrize("size", [(80, 24), (120, 36)])


def duel(world="cliffwalking", rival="sarsa", **settings):
    return Debugger(Duel.split(start(world, **settings), algorithm=rival))


@pytest.mark.parametrize(
    ("edit", "formulas"), [(run_edits.split_or_join, 1), (run_edits.choose_algorithm, 0)]
)
def test_a_rule_that_takes_over_is_not_shown_above_the_old_formula(edit, formulas):
    debugger = Debugger(start("cliffwalking"))
    debugger.go_to(200)
    edit(debugger)
    text = str(drawn(look_at(debugger)))
    assert (text.count("max Q(s',·)"), "takes over" in text) == (formulas, True)
    debugger.next()
    text = str(drawn(look_at(debugger)))
    assert ("Q(s',a')" in text, "takes over" in text) == (True, False)


@SIZES
def test_each_side_is_held_against_its_own_answer_and_says_so(size):
    context = look_at(duel(preset="cliff-duel"), ViewState(view="Q*"))
    ours, theirs = (sheet_of(context, side) for side in context.sides)
    # Above the start, Q* turns right along the edge. The best ε-greedy policy goes on up.
    assert (ours.ranks[24].argmax(), theirs.ranks[24].argmax()) == (1, 0)
    assert all(name in str(drawn(context, size)) for name in ("Q*", "Qε"))


@SIZES
@pytest.mark.parametrize(
    ("view", "name"), [("visits", "visits"), ("error", "error Q − Q"), ("arrows", "wrong arrows")]
)
def test_both_sides_name_their_view(view, name, size):
    assert str(drawn(look_at(duel(), ViewState(view=view)), size)).count(name) >= 2


@pytest.mark.parametrize("rival", ["double-q", "q-lambda"])
def test_a_side_without_the_table_on_show_says_that_it_shows_its_values(rival):
    debugger = duel(rival=rival)
    view = next(iter(debugger.scene().frame.rival.tables), "traces")
    context = look_at(debugger, ViewState(view=view))
    assert [sheet_of(context, side).title for side in context.sides] == ["values", view]


def test_the_best_value_is_not_green_if_the_time_limit_takes_most_of_it():
    # At γ = 1 a random walk is as good as any, yet in five steps only one in 32 arrives.
    debugger = Debugger(start("corridor", gamma=1, max_steps=5, alpha=0))
    debugger.finish_episode()
    canvas = drawn(look_at(debugger))
    assert "value 1 (0.03125 within the time limit) · best possible 1" in str(canvas)
    assert "good" not in canvas.inks[0]


@SIZES
def test_control_shows_where_the_values_started(size):
    run = start("cliffwalking", initial_q=10)
    assert "initial Q 10" in str(drawn(look_at(Debugger(run)), size))


def test_the_end_of_a_duel_gives_each_sides_episodes():
    debugger = Debugger(with_rival(start(preset="cliff-duel")))
    debugger.continue_to_breakpoint()
    while debugger.activity.moving:
        debugger.work()
    theirs = debugger.scene().frame.rival.cursor.episodes
    assert theirs != 1000
    assert debugger.notice.text.startswith(f"Q-learning has done its 1,000 episodes, and Sarsa {theirs:,} in")


def test_f_goes_on_to_updates_in_which_the_next_action_explored():
    debugger, steps = duel(preset="cliff-duel"), []
    run_edits.first_difference(debugger)
    for _ in range(3):
        run_edits.first_difference(debugger)
        ours, theirs = debugger.scene().frame.sides
        step, backup = theirs.update
        assert ours.update.backup.target != backup.target < step.reward + theirs.q[step.next_state].max()
        assert "a' = " in (text := str(drawn(look_at(debugger), (80, 24))))
        assert "explored" in text.split("a' = ")[1][:12]
        steps.append(theirs.step)
    assert steps == sorted(set(steps))


def test_a_screen_with_no_room_for_the_maps_says_how_to_see_them():
    assert "map: tab, then z" in str(drawn(look_at(duel(), ViewState(view="map")), (80, 24)))
    zoomed = ViewState(view="map", pane="table", zoomed=True)
    assert str(drawn(look_at(duel(), zoomed), (80, 24))).count(" map ") == 2


def test_a_negligible_error_is_not_drawn_as_a_large_one():
    nearly = [[0.9 ** (5 - max(state - 1, 0)), 0.9 ** (4 - state) + 1e-9 * state] for state in range(5)]
    run = start("corridor", q=[*nearly, [0, 0]])
    context = look_at(Debugger(run), ViewState(view="error"))
    sheet = sheet_of(context, context.sides[0])
    assert {sheet.heat.ink(error) for error in sheet.hotness.flat} <= {"gap0", "gap1"}


def test_a_marked_action_in_the_grid_has_its_own_number_and_not_its_states():
    run = start("corridor")
    for action in (0, 0, 0, 1):
        run.move(action)
    text = str(pane_of(look_at(Debugger(run), ViewState(view="visits")), (120, 14)))
    assert "[→ 1]" in text, "the first cell has had four visits, and one of them went right"


@pytest.mark.parametrize(("world", "name"), [("maze", "steps"), ("frozenlake", "return"), ("taxi", "return")])
def test_the_curve_is_of_steps_only_where_every_end_pays_the_same(world, name):
    assert f"│ {name} " in str(drawn(look_at(Debugger(start(world)), ViewState(tab="Curve"))))
