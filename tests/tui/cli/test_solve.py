import re
from pathlib import Path

import numpy as np
import pytest

from qtui.envs.catalog import BUILT_IN

from support.command_line import caller
from support.mdps import ROBOT


@pytest.fixture
def qtui(capsys, monkeypatch, tmp_path):
    return caller(capsys, monkeypatch, tmp_path)


def test_json(qtui):
    result = qtui("solve corridor --set length=3 --gamma 0.5 --json").json
    assert (result["actions"], result["start_value"]) == (["left", "right"], pytest.approx(0.5))
    np.testing.assert_allclose(result["q"], [[0.25, 0.5], [0.25, 1], [0, 0]])


def test_gamma_defaults_to_the_worlds(qtui):
    assert qtui("solve corridor --json").json["start_value"] == pytest.approx(0.9**4)


def test_equally_short_routes_show_as_a_tie(qtui):
    Path("room.txt").write_text("SFF\nF#F\nFFG\n")
    assert qtui("solve room.txt --gamma 0.9").out.splitlines()[-5:] == [
        "S↓→  →   ↓",
        " ↓  ████ ↓",
        " →   →   G",
        "",
        "Value of the start: 0.729",
    ]


@pytest.mark.parametrize("world", [name for name in BUILT_IN if name not in ("mountaincar", "cartpole")])
def test_each_world_fits_80_columns(qtui, world):
    status, out, _ = qtui(f"solve {world}")
    assert (status, max(map(len, out.splitlines())) <= 80) == (0, True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("corridor --gamma 1 --set step_reward=1", "do not converge"),
        ("corridor --gamma 2", "gamma must be a number from 0 to 1"),
        ("mountaincar", "no transition table"),
        ("", "Missing argument 'WORLD'"),
    ],
)
def test_refusals(qtui, line, cause):
    assert cause in qtui(f"solve {line}").refusal


def test_on_ice_it_gives_the_best_success_rate(qtui):
    assert "Best success within 100 steps: 74.42%" in qtui("solve frozenlake").out


def test_an_mdp_goes_by_its_own_names(qtui):
    Path("robot.toml").write_text(ROBOT)
    result = qtui("solve robot.toml --json").json
    assert (result["states"], result["state_actions"][0]) == (["high", "low"], ["search", "wait"])
    assert result["v"] == pytest.approx([25.4237, 22.8814], abs=5e-5)
    assert re.search(r"recharge +22\.88 +◀", qtui("solve robot.toml").out)
    assert qtui("train robot.toml --steps 0 --json").json["v"] == [0, 0]
