import json

import pytest

from qtui.tui.cli.main import main

VALUE_ITERATION = "train", "cs188-grid", "--algorithm", "value-iteration"


def printed(capsys, *words):
    assert main(list(words)) == 0
    return capsys.readouterr().out


def test_so_many_sweeps(capsys):
    result = json.loads(printed(capsys, *VALUE_ITERATION, "--sweeps", "3", "--json"))
    assert result["v"][:4] == pytest.approx([0, 0.5184, 0.7848, 1])
    assert (result["sweeps"], result["converged"], result["arrows"][2]) == (3, False, [2])
    assert result["largest_change"] == pytest.approx(0.5184)


def test_in_place_a_backup_reads_those_before_it(capsys):
    words = (
        "train",
        "--in-place",
        "four-by-four",
        "--algorithm",
        "policy-evaluation",
        "--sweeps",
        "1",
        "--json",
    )
    assert json.loads(printed(capsys, *words))["v"][:4] == [0, -1, -1.25, -1.3125]


def test_a_saved_planner_goes_on_until_it_converges_and_no_further(capsys, tmp_path):
    path = str(tmp_path / "run.qtui")
    assert "Not converged yet" in printed(capsys, *VALUE_ITERATION, "--steps", "15", "--save", path)
    whole = json.loads(printed(capsys, *VALUE_ITERATION, "--json"))
    for _ in range(2):
        resumed = json.loads(printed(capsys, "train", "--resume", path, "--save", path, "--json"))
        assert (resumed["v"], resumed["sweeps"], resumed["converged"]) == (whole["v"], whole["sweeps"], True)


def test_the_policy_may_be_a_table_that_train_wrote(capsys, tmp_path):
    table = str(tmp_path / "q.csv")
    printed(capsys, *VALUE_ITERATION, "--csv", table)
    words = "train", "cs188-grid", "--algorithm", "policy-evaluation", "--policy", table, "--json"
    result = json.loads(printed(capsys, *words))
    assert result["v"][:4] == pytest.approx([0.6450, 0.7444, 0.8478, 1], abs=5e-5)
    assert result["settings"]["policy"] == "q.csv"


def test_figure_4_1(capsys):
    text = " ".join(printed(capsys, "train", "--preset", "figure-4.1").split())
    assert "V after 2 sweeps G -1.750 ← -2.000 ← -2.000 -1.750 ↑" in text
    assert "V after 10 sweeps G -6.138 ← -8.352 ← -8.967 ←↓" in text
    assert "G -14.00 ← -20.00 ← -22.00 ←↓" in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("train", "--sweeps", "3"), "Q-learning has no sweeps"),
        ((*VALUE_ITERATION, "--episodes", "3"), "Value iteration has no episodes"),
        ((*VALUE_ITERATION, "--steps", "3", "--sweeps", "3"), "not both"),
    ],
)
def test_the_count_must_suit_the_algorithm(capsys, words, message):
    assert main(list(words)) == 2
    assert message in capsys.readouterr().err


def test_compare_tabulates_each_planners_error(capsys):
    text = " ".join(printed(capsys, "compare", "--preset", "figure-4.1", "--sweeps", "2").split())
    # After one sweep V is -1: √((4·13² + 2·17² + 6·19² + 2·21²) / 14). After two it is 16.597.
    assert "sweep 1 2 backups synchronous 17.5 16.6 backups in-place" in text
    assert "seed" not in text
