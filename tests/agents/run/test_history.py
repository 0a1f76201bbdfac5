import pytest

from qtui.agents import start
from qtui.agents.run import history
from qtui.agents.saving.run_file import open_run, save_run

from support.runs import all_shown, new_run


@pytest.mark.parametrize("budget", [0, 200_000])
def test_a_long_run_stays_within_its_budget_and_every_step_can_be_reached(budget, monkeypatch):
    monkeypatch.setattr(history, "FIRST_SPACING", 1e-9)  # checkpoints come thick and fast
    run = new_run("cliffwalking", budget=budget)
    run.warm_up()
    one = run.history.size
    seen, counts = {}, []
    for _ in range(120):
        run.advance(steps=20_011)
        seen[run.step] = all_shown(run)
        counts.append(len(run.history.checkpoints))
        assert run.history.size <= max(budget, 4.1 * one)
    assert max(counts) >= 4
    assert sorted(counts) != counts, "some were dropped"
    for step in list(seen)[::-13]:
        run.go_to(step)
        assert all_shown(run) == seen[step]
    run.go_to(0)
    assert all_shown(run) == all_shown(new_run("cliffwalking"))


@pytest.mark.parametrize("algorithm", ["q-learning", "dyna-q", "value-iteration"])
def test_checkpoints_of_a_large_map_hold_only_what_changed(algorithm, tmp_path):
    run = start("randomlake", options={"size": 64}, algorithm=algorithm, initial_q=1.0)
    one, seen = run.history.size, {}
    for _ in range(6):
        run.advance(steps=50)
        run.checkpoint()
        seen[run.step] = all_shown(run)
    assert run.history.size < (4 if run.plans else 2) * one, "whole copies would take seven times as much"
    save_run(run, tmp_path / "run.qtui")
    for each in (run, open_run(tmp_path / "run.qtui")):
        for step in reversed(seen):
            each.go_to(step - 50)
            each.go_to(step)
            assert all_shown(each) == seen[step]
