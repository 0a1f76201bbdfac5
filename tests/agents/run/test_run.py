import numpy as np
import pytest

from qtui.agents.algorithms import RULES
from qtui.agents.loop.records import Reason
from qtui.agents.run.learner import Learner
from qtui.agents.run.run import Run
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.settings import Settings
from qtui.envs.errors import InputError

from support.runs import all_shown, each_step, interpreted, new_run
from support.tiny_worlds import grid_world

OPEN, BLOCKED = grid_world(["SFF", "FFG"]), grid_world(["S#F", "FFG"])
LEFT, DOWN, RIGHT, UP = range(4)


@pytest.fixture(autouse=True)
def _no_compiling():
    with interpreted():
        yield


def run_for(steps, world="cliffwalking", **changes):
    run = new_run(world, **{"max_steps": 30} | changes)
    run.advance(steps=steps)
    return run


def test_a_frame_never_changes():
    run = run_for(50, algorithm="double-q")
    frame = run.frame()
    arrays = [frame.q, frame.visits, frame.recent, frame.curve.returns, *frame.tables.values()]
    before = [array.copy() for array in arrays]
    run.advance(steps=200)
    assert all(map(np.array_equal, arrays, before))


def test_episodes_are_found_forwards_and_backwards():
    ends = [frame.step for _, frame in each_step(new_run("frozenlake"), 300) if frame.between_episodes]
    run = new_run("frozenlake")
    for episode in (9, 3, 20, 1):
        run.go_to_end_of(episode)
        assert run.step == ends[episode - 1]
        run.go_to_episode(episode)
        assert run.step == [0, *ends][episode - 1] + 1


def test_counts_may_be_floats_or_numpy_integers_and_the_past_ends_at_step_0():
    run = run_for(1e2)
    run.go_to(np.int32(7))
    assert (run.step, type(run.step)) == (7, int)
    run.go_to(-3)
    assert run.step == 0


@pytest.mark.parametrize("bad", [-1, 2.5, float("nan"), "many", None])
def test_a_bad_count_is_refused(bad):
    with pytest.raises(InputError):
        new_run().advance(steps=bad)


def test_a_switch_keeps_the_table_and_the_story_of_the_last_update():
    for algorithm in RULES:
        run = run_for(40)
        before = run.q, run.explain()
        run.change(algorithm=algorithm, alpha=0.2)
        for twin in (run, run.fork()):
            if RULES[algorithm].heads_for == "fixed policy":  # V is the random policy's mean of Q
                assert np.allclose(twin.q, before[0].mean(axis=1, keepdims=True))
            else:
                assert np.array_equal(twin.q, before[0])
            assert twin.explain() == before[1]
        run.advance(steps=1)
        assert (run.update.experience.alpha, run.frame().algorithm) == (0.2, RULES[algorithm].title)


def test_a_change_in_the_past_starts_a_future_that_undo_takes_back():
    run = run_for(200)
    first_future = all_shown(run)
    run.go_to(80)
    run.change(epsilon=0.9)
    assert run.frame().furthest == 80
    run.go_to(200)
    second_future = all_shown(run)
    assert second_future["arrays"] != first_future["arrays"]
    run.undo()
    assert (run.step, run.frame().furthest) == (80, 200)
    run.go_to(200)
    assert all_shown(run) == first_future
    run.undo()
    assert all_shown(run) == second_future


def test_undo_brings_back_a_run_that_was_reset_twice():
    run = run_for(90)
    with pytest.raises(InputError, match="Nothing to undo"):
        run.undo()
    before = all_shown(run)
    run.reset()
    run.change(seed=5)
    assert all_shown(run) == all_shown(run_for(0, seed=5))
    run.undo()
    assert all_shown(run) == before


@pytest.mark.parametrize(
    "refused",
    [
        lambda run: run.move(4),
        lambda run: run.move(-1),
        lambda run: run.move("up"),
        lambda run: run.follow_with(0),
        lambda run: run.change(alpha=2),
        lambda run: run.change(algorithm="expected-sarsa", exploration="noise"),
        lambda run: run.redraw(OPEN),
    ],
)
def test_a_refusal_costs_nothing(refused):
    run = run_for(60)
    run.go_to(20)
    with pytest.raises(InputError):
        refused(run)
    assert (run.frame().furthest, all_shown(run)) == (60, all_shown(run_for(20)))


def test_a_change_between_two_moves_by_hand_is_kept():
    run = new_run("cliffwalking", algorithm="sarsa")
    run.move(np.int64(0))
    run.change(alpha=0.25)
    run.follow_with(1)
    assert run.update.experience.next_choice[:2] == (1, Reason.BY_HAND)
    assert (run.update.experience.alpha, run.settings.alpha) == (0.5, 0.25)


def test_an_edit_keeps_the_table_and_rewinding_restores_the_old_world():
    run = Run.start(OPEN, Settings(initial_q=1))
    run.move(RIGHT)
    before = run.q
    run.redraw(BLOCKED)
    assert np.array_equal(run.q, before)
    assert (run.cursor.state, run.episodes) == (0, 0), "a wall went up where it stood"
    run.move(RIGHT)
    assert run.cursor.state == 0
    run.go_to(0)
    assert run.world is OPEN
    run.go_to(2)
    assert (run.world, run.cursor.state) == (BLOCKED, 0)


@pytest.mark.parametrize("reopened", [False, True])
@pytest.mark.parametrize("loaded", [None, np.arange(24.0).reshape(6, 4)])
def test_reset_goes_back_to_the_first_table_in_todays_world(loaded, reopened, tmp_path):
    run = Run.start(BLOCKED, Settings(initial_q=3), loaded)
    run.advance(steps=20)
    run.redraw(OPEN)
    run.change(alpha=0.7)
    if reopened:
        save_run(run, tmp_path / "run.qtui")
        run = open_run(tmp_path / "run.qtui")
    run.reset()
    assert (run.step, run.settings.alpha, run.world.layout.cells) == (0, 0.7, OPEN.layout.cells)
    assert run.q.tolist() == ([[3] * 4] * 5 + [[0] * 4] if loaded is None else loaded.tolist())


def test_a_new_initial_value_applies_at_step_0_or_at_the_next_reset():
    run = Run.start(OPEN, Settings(), np.ones((6, 4), np.float32))
    assert run.q.dtype == np.float64
    run.change(initial_q=2)
    run.advance(steps=5)
    run.change(initial_q=7)
    assert run.q.max() == 2
    run.reset()
    assert run.q.max() == 7


@pytest.mark.parametrize("q", [np.zeros(4), np.zeros((4, 6)), np.full((6, 4), np.nan)])
def test_a_table_that_does_not_suit_is_refused(q):
    with pytest.raises(InputError, match="table"):
        Run.start(OPEN, Settings(), q)


def test_a_cancelled_job_ends_on_a_whole_step():
    def cancel():
        if run.step > 100:
            raise KeyboardInterrupt

    run = run_for(0, algorithm="sarsa-lambda")
    with pytest.raises(KeyboardInterrupt):
        run.advance(progress=cancel)
    assert all_shown(run) == all_shown(run_for(run.step, algorithm="sarsa-lambda"))


def test_ctrl_c_in_the_middle_of_an_update_leaves_no_half_written_table(monkeypatch):
    run = run_for(30)
    advance = Learner.advance

    def interrupted(learner, request):
        monkeypatch.undo()
        advance(learner, request)
        learner.table.q[:] = 99
        raise KeyboardInterrupt

    monkeypatch.setattr(Learner, "advance", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run.advance(steps=50)
    assert all_shown(run) == all_shown(run_for(30))
