"""A planner is rewound, edited, split and saved as a learner is."""

import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.algorithms import PLANNERS
from qtui.agents.run.duel import Duel
from qtui.agents.saving.run_file import open_run, save_run
from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError


def seen(run):
    frame = run.frame()
    arrays = frame.v, frame.q, frame.ranks, frame.sweeps.changes, frame.sweeps.flipped
    return run.cursor, run.explain(), frame.sweeps.verdict, [array.tobytes() for array in arrays]


@pytest.mark.parametrize("algorithm", PLANNERS)
def test_rewinding_and_saving_bring_back_every_step(algorithm, tmp_path):
    run, steps = start("cs188-grid", algorithm=algorithm, theta=0.05), []
    for step in range(260):
        if step in (16, 44):
            run.change(**{"gamma": 0.8} if step == 16 else {"in_place": True})
        steps.append(seen(run))
        run.advance(steps=1)
    run.go_to(100)
    save_run(run, tmp_path / "run.qtui")
    for each in (run, open_run(tmp_path / "run.qtui")):
        for step in (259, 0, 16, 17, 44, 121, 11, 200):
            each.go_to(step)
            assert seen(each) == steps[step]


def test_an_edit_undoes_convergence():
    run = train("cs188-grid", algorithm="value-iteration")
    run.advance(steps=10)
    run.redraw(open_world("cs188-grid", {"goal_reward": 2}))
    assert not run.settled_at
    run.advance(until_settled=True)
    assert run.v == pytest.approx(
        train("cs188-grid", options={"goal_reward": 2}, algorithm="policy-iteration").v
    )
    assert run.v[3] == 2


def test_a_change_between_planning_and_learning_starts_again_and_can_be_undone():
    run = train("corridor", algorithm="value-iteration", sweeps=3)
    run.change(algorithm="sarsa")
    assert (run.step, run.plans) == (0, False)
    run.undo()
    assert run.v == pytest.approx([0, 0, 0.81, 0.9, 1, 0])
    with pytest.raises(InputError, match="no agent"):
        run.move(0)


def test_side_by_side_they_stop_when_both_have_converged():
    alone = [train("cs188-grid", algorithm=name) for name in ("value-iteration", "policy-iteration")]
    duel = Duel.split(start("cs188-grid", algorithm="value-iteration"))
    duel.advance(until_settled=True)
    assert duel.second.settings.algorithm == "policy-iteration"
    assert duel.step == alone[1].step > alone[0].step == duel.first.settled_at
    assert duel.first.v == pytest.approx(duel.second.v)


def test_the_curve_stays_small_and_keeps_the_largest_changes():
    status = train("corridor", algorithm="value-iteration", sweeps=1100).frame().sweeps
    assert (status.width, len(status.changes)) == (4, 275)
    assert status.changes[:3] == pytest.approx([1, 0.9**4, 0])
    assert np.array_equal(status.recent["sweep"][:2], [1100, 1099])


def test_breakpoints_on_a_sweep_and_on_a_change():
    run = start("four-by-four", algorithm="policy-evaluation")
    run.break_on("sweep == 3")
    run.break_on("state == 4 and abs(change) < 1")
    assert [run.advance().step for _ in range(2)] == [14 + 4, 2 * 14 + 1]
