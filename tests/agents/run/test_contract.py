"""What holds for every algorithm in every world."""

import pytest

from qtui.agents.algorithms import RULES
from qtui.agents.saving.run_file import open_run, save_run
from qtui.envs.catalog import BUILT_IN

from support.runs import all_shown, interpreted, new_run


@pytest.mark.parametrize("world", BUILT_IN)
@pytest.mark.parametrize("algorithm", RULES)
def test_a_seed_fixes_the_run_through_rewinding_and_saving(algorithm, world, tmp_path):
    def begin(seed=3):
        return new_run(world, algorithm=algorithm, max_steps=14, planning_steps=2, seed=seed)

    with interpreted():
        plain, seen = begin(), {}
        for step in (0, 1, 17, 33, 50):
            plain.go_to(step)
            seen[step] = all_shown(plain)

        run, other = begin(), begin(seed=4)
        other.go_to(50)
        assert all_shown(other)["arrays"] != seen[50]["arrays"]
        for step in (50, 17, 0, 1, 33):
            run.go_to(step)
            assert all_shown(run) == seen[step]

        save_run(run, tmp_path / "run.qtui")
        if run.world.model:
            reopened = open_run(tmp_path / "run.qtui")
            assert reopened.step == 33
            for step in (33, 50, 1):
                reopened.go_to(step)
                assert all_shown(reopened) == seen[step]
        else:
            reopened = open_run(tmp_path / "run.qtui", named=run.world)
            assert all_shown(reopened)["arrays"] == seen[33]["arrays"]
            reopened.advance(steps=1)
            assert (reopened.step, reopened.update.experience.episode_step) == (34, 1)
