"""A replay is right, or it is refused."""

import numpy as np
import pytest

from qtui.agents import start, train
from qtui.agents.run.history import Move
from qtui.agents.saving.run_file import open_run, save_run
from qtui.envs.errors import InputError


def test_a_fork_of_a_live_world_keeps_its_past_however_far_the_original_goes(monkeypatch):
    monkeypatch.setattr("qtui.agents.run.env_replay.KEPT", 512)
    run = train("cartpole", steps=200)
    fork, q = run.fork(), run.q
    run.advance(steps=600)
    fork.go_to(0)
    fork.go_to(200)
    np.testing.assert_array_equal(fork.q, q)
    with pytest.raises(InputError, match="this fork ends at step 200"):
        fork.advance(steps=1)
    assert fork.step == 200


def test_a_saved_move_that_its_state_does_not_have_is_refused(tmp_path):
    run = start("maximization-bias")  # its first state has two actions, and its second has ten
    run.move(0)
    run.go_to(0)
    run.history.moves[1] = Move(5, -1)
    save_run(run, tmp_path / "altered.qtui")
    opened = open_run(tmp_path / "altered.qtui")
    with pytest.raises(InputError, match=r"damaged: its move by hand at step 1"):
        opened.go_to(1)
    assert opened.step == 0
