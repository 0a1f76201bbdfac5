import numpy as np
import pytest

from qtui.agents.algorithms import RULES
from qtui.agents.debugging.values import source_of, tables_over_time, writes_to
from qtui.agents.run import history
from qtui.envs.errors import InputError

from support.runs import each_step, interpreted, new_run

RIGHT = 1


@pytest.fixture(autouse=True)
def _interpreted_with_many_checkpoints(monkeypatch):
    monkeypatch.setattr(history, "FIRST_SPACING", 1e-9)
    with interpreted():
        yield


@pytest.mark.parametrize("algorithm", RULES)
def test_every_write_to_a_value_is_found(algorithm):
    run, cell = (
        new_run("cliffwalking", algorithm=algorithm, max_steps=12, planning_steps=2, alpha=0.1),
        (36, 0),
    )
    changes = [
        (frame.step, frame.q[cell]) for before, frame in each_step(run, 150) if before[cell] != frame.q[cell]
    ]
    found = np.concatenate(list(writes_to(run.fork(), cell)))[["step", "watched"]].tolist()
    assert len(changes) > 3
    assert found == changes[::-1]
    assert run.step == 150
    assert not list(writes_to(run.fork(), (47, 0)))


@pytest.mark.parametrize("algorithm", ["q-learning", "expected-sarsa"])
def test_a_reward_is_followed_back_to_the_treasure(algorithm):
    run = new_run(algorithm=algorithm, epsilon=0)
    run.break_on("state == 0 and action == right and new > 0")
    run.advance(steps=5000)
    for state in range(1, 5):
        cell, step = source_of(run.fork())
        value = run.update.backup.bootstrap
        run.go_to(step)
        assert cell == run.update.backup[:2] == (state, RIGHT)
        assert run.update.backup.new == value
    with pytest.raises(InputError, match="episode ended here"):
        source_of(run.fork())


def test_a_trail_can_end_before_it_starts():
    run = new_run()
    with pytest.raises(InputError, match="no update"):
        source_of(run.fork())
    run.move(RIGHT)
    with pytest.raises(InputError, match="never been written"):
        source_of(run.fork())


@pytest.mark.parametrize("steps", [0, 3, 200])
def test_tables_over_time_are_the_tables_of_those_steps(steps):
    run = new_run("cliffwalking")
    tables = {0: run.q} | {frame.step: frame.q for _, frame in each_step(run, steps)}
    samples = dict(tables_over_time(run.fork(), 20))
    assert list(samples) == sorted(samples)
    assert (min(samples), max(samples)) == (0, steps)
    assert all(np.array_equal(q, tables[step]) for step, q in samples.items())
