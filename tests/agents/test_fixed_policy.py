import numpy as np
import pytest

from qtui.agents import start
from qtui.agents.fixed_policy import policy_of, true_values
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.setups import set_up
from qtui.envs.catalog import open_world
from qtui.envs.errors import InputError


def table_file(folder, row):
    path = folder / "my policy.csv"
    path.write_text(f"left,right\n{f'{row}{chr(10)}' * 6}")
    return path


def test_the_random_and_the_optimal_policy():
    run = start("four-by-four")
    assert true_values(run.world, run.settings).values[:4] == pytest.approx([0, -14, -20, -22])
    optimal = run.settings.changed(policy="optimal")
    assert true_values(run.world, optimal).values[:4] == pytest.approx([0, -1, -2, -3])
    assert sorted(policy_of(run.world, optimal)[3]) == [0, 0, 0.5, 0.5]


@pytest.mark.parametrize(
    ("row", "chances"),
    [("-3,2", [0, 1]), ("2,2", [0.5, 0.5]), ("0.25,0.75", [0.25, 0.75]), ("0.33,0.66", [1 / 3, 2 / 3])],
)
def test_a_table_is_probabilities_if_its_rows_add_up_to_one_and_else_values(tmp_path, row, chances):
    run = start("corridor", policy=table_file(tmp_path, row))
    assert policy_of(run.world, run.settings)[0] == pytest.approx(chances)


def test_a_saved_run_carries_its_policy(tmp_path):
    path = table_file(tmp_path, "0.25,0.75")
    save_run(start("corridor", policy=str(path)), tmp_path / "run.qtui")
    path.unlink()
    opened = open_run(tmp_path / "run.qtui")
    assert policy_of(opened.world, opened.settings)[2].tolist() == [0.25, 0.75]


def test_a_guest_cannot_name_a_file(tmp_path):
    path = str(table_file(tmp_path, "0,1"))
    with pytest.raises(InputError, match="no file is read"):
        set_up("corridor", changes={"policy": path}, trusted=False)
    with pytest.raises(InputError, match="random, optimal"):
        start("corridor").change(policy=path)


def test_a_policy_must_fit_its_world():
    with pytest.raises(InputError, match=r"shape \(6, 2\)"):
        start("corridor", policy=np.ones((3, 2)))
    with pytest.raises(InputError, match="there is no optimum"):
        start("corridor", policy="optimum")
    settings = start("corridor", policy=np.ones((6, 2))).settings
    with pytest.raises(InputError, match="policy table does not fit"):
        policy_of(open_world("maze"), settings)
