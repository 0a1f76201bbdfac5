import pytest

from qtui.agents import start, train
from qtui.agents.run.duel import Duel
from qtui.agents.saving import last
from qtui.agents.saving.last import keep_last, open_last
from qtui.agents.saving.run_file import open_run
from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(last, "folder", lambda: tmp_path / "state" / "runs")


def kept_steps():
    return [open_run(run.path).step for run in last.kept()]


def test_at_first_there_is_none():
    with pytest.raises(InputError, match="no last run"):
        open_last()


def test_a_drawing_is_kept_without_a_step():
    run = start()
    run.redraw(open_world("corridor", {"goal_reward": 5}))
    keep_last(run)
    assert open_last().world.model.reward.max() == 5


def drawn(reward, steps):
    run = start()
    run.redraw(open_world("corridor", {"goal_reward": reward}))
    run.advance(steps=steps)
    return run


def test_work_that_a_seed_cannot_redo_outlives_work_that_it_can():
    played = start()
    played.move(1)
    keep_last(played)
    keep_last(drawn(5, steps=2))
    for steps in range(10, 17):  # one other drawing, over and over
        keep_last(drawn(6, steps))
    for steps in range(20, 26):
        keep_last(train(steps=steps))
    assert kept_steps() == [25, 24, 23, 22, 21, 16, 2, 1]


def test_a_damaged_latest_run_offers_the_others():
    sound = keep_last(train(steps=7))
    keep_last(train(steps=9)).write_bytes(b"PK")
    with pytest.raises(InputError, match="is damaged") as refusal:
        open_last()
    assert f"qtui {sound}" in str(refusal.value)


def test_the_latest_five_are_kept():
    for steps in range(1, 9):
        keep_last(train(steps=steps))
    assert kept_steps() == [8, 7, 6, 5, 4]
    assert len(list(last.folder().iterdir())) == 5


def test_side_by_side_comes_back_side_by_side():
    keep_last(Duel.split(train(steps=3)))
    assert open_last().second.settings.algorithm == "sarsa"
