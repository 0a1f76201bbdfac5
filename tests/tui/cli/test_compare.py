import csv
import os
import shlex
import signal
import subprocess
import sys
import threading

import pytest

from qtui.agents.experiments.experiment import Experiment
from qtui.agents.experiments.study import compare
from qtui.tui.cli import watch
from qtui.tui.cli.main import main
from qtui.tui.cli.options import setup_from
from qtui.tui.drawing import chart_image


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    return lambda words: (main(["compare", *shlex.split(words)]), *capsys.readouterr())


def rows_in(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_report_names_winners_and_looping_policies(run):
    status, out, err = run("--preset example-6.6 --runs 200")
    assert (status, err) == (0, "")
    assert "final return  Sarsa wins" in out
    assert "greedy value  Q-learning wins" in out
    assert "loops" in out
    assert "-inf" in out
    assert max(map(len, out.splitlines()[:-1])) <= 80


def test_equal_variants_have_no_winner(run):
    out = run("cliffwalking --seed 0,5000 --runs 50 --episodes 50")[1]
    assert out.count("No clear winner") == 3


def test_where_every_episode_earns_the_same_steps_decide(run):
    out = run("maze --algorithm dyna-q --planning-steps 0,20 --runs 30 --episodes 400")[1]
    assert "steps per episode  planning 20 wins" in out
    assert "early return" in out
    assert "steps an episode)" in out


def test_a_short_comparison_says_that_its_decays_are_short_too(run):
    out = run("frozenlake --episodes 1000 --runs 2")[1]
    assert "decay over 1000" in " ".join(out.split())


def test_a_sweep_is_plotted_against_its_setting(run):
    out = run("cliffwalking --epsilon 0,0.1,0.2,0.3,0.4,0.5,0.6 --runs 3 --episodes 20")[1]
    assert out.count("─ ε ─") == 2
    assert "─ episode ─" not in out


def test_the_csv_has_a_row_for_each_variant_and_episode(run, tmp_path):
    run("cliffwalking --algorithm q-learning,sarsa --gamma 0.9,1 --runs 4 --episodes 600 --csv out.csv")
    rows = rows_in(tmp_path / "out.csv")
    header = ["algorithm", "alpha", "gamma", "episode", "mean_return", "ci_low", "ci_high", "mean_steps"]
    assert list(rows[0]) == header
    assert [(row["algorithm"], row["gamma"], int(row["episode"])) for row in rows] == [
        (algorithm, gamma, episode)
        for algorithm in ("q-learning", "sarsa")
        for gamma in ("0.9", "1.0")
        for episode in range(1, 601)
    ]


def test_a_csv_by_step_replaces_an_earlier_one(run, tmp_path):
    for steps in 5, 3:
        assert run(f"corridor --algorithm sarsa --steps {steps} --runs 2 --csv out.csv")[0] == 0
    assert [row["step"] for row in rows_in(tmp_path / "out.csv")] == ["1", "2", "3"]


def test_the_csv_interval_of_two_runs_is_students(run, tmp_path):
    def first_row(words):
        run(f"cliffwalking --algorithm sarsa --episodes 1 --csv out.csv {words}")
        return rows_in(tmp_path / "out.csv")[0]

    one, other, both = map(first_row, ["--runs 1", "--runs 1 --seed 1", "--runs 2"])
    a, b = float(one["mean_return"]), float(other["mean_return"])
    assert (one["ci_low"], one["ci_high"]) == ("", "")
    assert a != b
    assert float(both["ci_high"]) == pytest.approx((a + b) / 2 + 12.7062047 * abs(a - b) / 2)


@pytest.mark.parametrize(
    ("words", "asked"),
    [
        ("maze --algorithm q-learning,double-q", {"world": "maze", "algorithm": "q-learning,double-q"}),
        ("--preset lake-decay --alpha 0.5,1", {"preset": "lake-decay", "alpha": "0.5,1"}),
        (
            "frozenlake --set 'success_rate = 0.9' --alpha 0.3,0.4 --alpha-decay exponential --initial-q -1",
            {
                "world": "frozenlake",
                "options": {"success_rate": 0.9},
                "alpha": "0.3,0.4",
                "alpha_decay": "exponential",
                "initial_q": -1,
            },
        ),
    ],
)
def test_the_printed_command_opens_the_worst_run(run, words, asked):
    command = shlex.split(run(f"{words} --runs 20 --episodes 50 --seed 7")[1].splitlines()[-1])
    given = watch.command.make_context("qtui", command[1:]).params
    names = ["world", "preset", "options"]
    results = compare(runs=20, episodes=50, seed=7, **asked)
    variant, worst = results.worst()
    wanted = results.plan.run(variant, worst.k)
    given["world"] = next(iter(given["names"]), None)
    setup = setup_from(**{name: given[name] for name in [*names, *wanted.__struct_fields__]})
    assert setup.settings == wanted
    assert (setup.world.name, setup.world.options) == (results.plan.world.name, results.plan.world.options)


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_pictures(run, tmp_path, name, start):
    (tmp_path / "$x^$.txt").write_text("SF\nFG\n")
    assert run(f"'$x^$.txt' --runs 3 --episodes 5 --plot {name}")[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize("preset", ["example-6.5", "example-6.6", "figure-6.5", "figure-8.2"])
def test_figures_survive_one_run_of_one_episode(run, preset):
    status, out, _ = run(f"--preset {preset} --runs 1 --episodes 1")
    assert status == 0
    assert "1 run of 1 episode" in out
    assert "wins" not in out


def test_figure_6_3_reports_both_of_its_parts(run):
    out = run("--preset figure-6.3 --algorithm expected-sarsa --alpha 1 --runs 2")[1]
    assert "100 episodes   100,000 episodes" in out


def test_a_loaded_table_is_where_every_run_starts(run, tmp_path):
    (tmp_path / "q.csv").write_text("0,0,1,0\n0,1,0,0\n0,0,0,0\n0,0,0,0\n")
    (tmp_path / "map.txt").write_text("SF\nFG\n")
    out = run("map.txt --load-q q.csv --epsilon 0 --alpha 0 --runs 5 --episodes 3 --csv out.csv")[1]
    assert {row["mean_steps"] for row in rows_in(tmp_path / "out.csv")} == {"2.0"}
    assert "--load-q q.csv" in out


def test_a_world_without_a_model_has_no_exact_value(run):
    status, out, _ = run("taxi --set fickle_passenger=true --runs 2 --episodes 2")
    assert status == 0
    assert "no transition table" in out
    assert "greedy value" not in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--csv missing/out.csv", "no folder missing"),
        ("--plot out.jpg", ".png, .svg or .pdf"),
        ("--plot same.png --csv same.png", "would write over"),
        ("--runs 0", "runs must be from 1"),
        ("--episodes 1e9", "episodes must be from 1"),
        ("--episodes 3m --csv out.csv", "6,000,000 rows"),
        ("--jobs 0", "jobs must be from 1"),
        ("--alpha 0.1,fast", "not 'fast'"),
        ("--algorithm sarsa,qlearning", "'q-learning'"),
        ("--preset figure-63", "'figure-6.3'"),
        ("maze --preset figure-6.5", "is set in maximization-bias"),
    ],
)
def test_bad_input_is_refused_before_any_work(run, monkeypatch, tmp_path, words, message):
    monkeypatch.delattr(Experiment, "start")
    status, out, err = run(words)
    assert (status, out) == (2, "")
    assert message in err
    assert not list(tmp_path.iterdir())


def test_missing_matplotlib_is_reported_before_any_work(run, monkeypatch):
    monkeypatch.delattr(Experiment, "start")
    monkeypatch.setattr(chart_image, "find_spec", lambda name: None)
    status, _, err = run("--plot out.png")
    assert status == 2
    assert "pip install matplotlib" in err


def test_ctrl_c_keeps_the_finished_runs(run, monkeypatch, tmp_path):
    wait, sent = Experiment.wait, threading.Event()

    def interrupted(self, seconds=None):
        if self.progress[0] and not sent.is_set():
            sent.set()
            signal.raise_signal(signal.SIGINT)
        return wait(self, seconds)

    monkeypatch.setattr(Experiment, "wait", interrupted)
    status, out, err = run("cliffwalking --runs 10m --episodes 50 --csv out.csv")
    assert status == 130
    assert "of 20,000,000 runs" in err
    assert "The worst run" in out
    assert rows_in(tmp_path / "out.csv")[49]["episode"] == "50"


def test_an_ascii_terminal_gets_ascii():
    code = "from qtui.tui.cli.main import main; main(['compare', 'cliffwalking', '--alpha', '0.1,0.5'])"
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True).stdout
    assert b"+/-" in out
    assert b"?" not in out
