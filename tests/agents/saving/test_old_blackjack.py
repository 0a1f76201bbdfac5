"""Files that 0.1.0 saved for Blackjack, when it had a state for each of Gymnasium's 704 observations."""

import json
from pathlib import Path

import numpy as np
import pytest

from qtui.agents import start
from qtui.agents.saving.run_file import open_run, save_run
from qtui.agents.saving.tables import load_table
from qtui.envs.catalog import open_world

RUN, CSV = (Path(__file__).with_name(f"blackjack-0.1.0.{suffix}") for suffix in ("qtui", "csv"))
OPTIONS = {"natural": True, "sab": False}
OLD_TABLE = np.loadtxt(CSV, delimiter=",", skiprows=1, usecols=(2, 3))


def test_a_run_opens_whole_and_goes_on_as_it_did(tmp_path):
    """It is 300 hands of Dyna-Q. The numbers are those that 0.1.0 gave on opening it."""
    named = start("blackjack", options=OPTIONS).world
    run = open_run(RUN, named=named)
    assert (run.step, run.episodes, run.frame().curve.returns.sum()) == (410, 300, -97.5)
    assert (run.q.tolist(), len(run.breakpoints)) == (OLD_TABLE.tolist(), 1)
    assert "--load-q" in run.world.notes[0]
    run.advance(steps=200)
    assert (run.episodes, run.q.sum()) == (446, pytest.approx(-41.63200243933192, abs=1e-12))
    save_run(run, tmp_path / "again.qtui")
    assert open_run(tmp_path / "again.qtui", named=named).step == 610


@pytest.mark.parametrize("form", ["csv", "npy", "by observation", "json", "q"])
def test_a_table_of_observations_loads(form, tmp_path):
    world, path, old = open_world("blackjack"), tmp_path / "q.npy", OLD_TABLE.reshape(32, 11, 2, 2)
    np.save(path, OLD_TABLE if form == "npy" else old)
    if form == "json":
        rows = {str((n, d, bool(ace))): old[n, d, ace].tolist() for n, d, ace in np.ndindex(32, 11, 2)}
        path.write_text(json.dumps(rows))
    q = (
        start("blackjack", q=OLD_TABLE).q
        if form == "q"
        else load_table(CSV if form == "csv" else path, world)
    )
    assert np.count_nonzero(q[:280]) == np.count_nonzero(old[:22]) > 100
    for name, seen in {"20 v 10": (20, 10, 0), "13 v A": (13, 1, 0), "natural v 10": (21, 10, 1)}.items():
        assert q[world.state_names.index(name)].tolist() == old[seen].tolist() != [0, 0]
