import pytest

from qtui.agents.run import history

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
