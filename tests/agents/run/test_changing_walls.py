import pytest

from qtui.agents import start
from qtui.agents.exact.solver import solve
from qtui.agents.saving.run_file import open_run, save_run
from qtui.envs.catalog import open_world
from qtui.envs.world import RIGHT, UP

from support.runs import all_shown, interpreted

BEFORE, AFTER = "########F", "F########"
GAP = 3 * 9 + 8


@pytest.fixture(autouse=True)
def _no_compiling():
    with interpreted():
        yield


def wall(run):
    return run.world.layout.cells[3]


def blocking(**settings):
    return start("blocking-maze", options={"change_at": 300}, epsilon=1, **settings)


@pytest.mark.parametrize(
    ("name", "step", "before", "after"), [("blocking-maze", 1000, 10, 16), ("shortcut-maze", 3000, 16, 10)]
)
def test_the_shortest_way_before_and_after(name, step, before, after):
    world = open_world(name)
    for at, moves in ((0, before), (step - 1, before), (step, after)):
        assert solve(world.at(at), 0.95).start_value == pytest.approx(0.95 ** (moves - 1))


def test_the_walls_follow_the_step_forwards_and_back():
    run = blocking()
    for step, expected in (
        (299, BEFORE),
        (300, AFTER),
        (900, AFTER),
        (299, BEFORE),
        (301, AFTER),
        (0, BEFORE),
    ):
        run.go_to(step)
        assert wall(run) == expected
    run.go_to(300)
    assert "the walls have just changed" in run.explain()


def test_a_reset_or_an_earlier_change_of_settings_keeps_the_schedule():
    run = blocking()
    run.advance(steps=400)
    run.reset()
    assert wall(run) == BEFORE
    run.advance(steps=100)
    run.change(alpha=0.2)
    run.advance(steps=200)
    assert wall(run) == AFTER


@pytest.mark.parametrize("saved_at", [100, 300, 500])
def test_a_saved_run_has_both_maps(saved_at, tmp_path):
    run = blocking(algorithm="dyna-q-plus", planning_steps=1)
    run.advance(steps=saved_at)
    save_run(run, tmp_path / "run.qtui")
    reopened = open_run(tmp_path / "run.qtui")
    for step in (saved_at, 600, 299, 300):
        run.go_to(step)
        reopened.go_to(step)
        assert all_shown(reopened) == all_shown(run)
    reopened.reset()
    assert wall(reopened) == BEFORE


def test_prioritized_sweeping_believes_the_latest_outcome_where_nothing_is_chance():
    settings = {"algorithm": "prioritized-sweeping", "alpha": 1, "planning_steps": 100}
    run = start("blocking-maze", options={"change_at": 10}, **settings)
    right, up = (run.world.actions.index(action) for action in (RIGHT, UP))
    for action in [right] * 5 + [up] * 5:
        run.move(action)
    assert run.q[GAP + 9, up] == pytest.approx(0.95**3)
    for action in [right] * 5 + [up] * 2:
        run.move(action)
    assert run.q[GAP + 9, up] < 0.5  # the mean of the two outcomes would stay above 0.8


def test_an_agent_that_stands_in_the_gap_as_it_closes_begins_again():
    run = start("blocking-maze", options={"change_at": 7})
    right, up = (run.world.actions.index(action) for action in (RIGHT, UP))
    for action in [right] * 5 + [up] * 2:
        run.move(action)
    assert run.update.experience.next_state == GAP
    assert run.world.place(run.cursor.state) == "5,3"
