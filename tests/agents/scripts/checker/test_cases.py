"""Scripts whose right verdicts were worked out beforehand. They are kept as text, out of the linter's way."""

from pathlib import Path

import pytest

from qtui.agents.scripts.checker.check import check
from qtui.tui.cli.check_report import as_lines

from support.script_runs import kinds, written

CASES = Path(__file__).parents[1] / "cases"
CLIFF = ("q-learning", 0.5, 0.9)

# The findings or the verdict, each run's rule, α and γ, and words of the report.
ANSWERS = {
    "own-function": ("clean", [("q-learning", 0.2, 0.8)], "in the transitions seen"),
    "own-class": ("sarsa-resamples", [("sarsa", 0.1, 1)], ""),
    "mountaincar-bins": ("clean", [("q-learning", 0.1, 0.95)], ""),
    "two-runs": ("clean", [("sarsa", 0.01, 1), ("q-learning", 0.01, 1)], "run 1 Sarsa"),
    "same-local-name": ("clean", [("q-learning", alpha, 0.9) for alpha in (0.9, 0.1, 0.9)], ""),
    "test-games": ("clean", [("q-learning", 0.2, 0.9)], "test games"),
    "zero-or-one": ("clean", [("q-learning", 1, 1)], ""),
    "double-q-correct": ("clean", [("double-q", 0.5, 0.9)], ""),
    "double-q-wrong-state": ("wrong-bootstrap", [(None, 0.5, 0.9)], "argmax A(s,·)"),
    "traces-not-reset": ("traces-not-reset", [("sarsa-lambda", 0.2, 0.9)], "γλ = 0.72"),
    "gamma-minus": ("wrong-formula", [("sarsa", 0.5, 0.9)], "r + gamma - (1 - terminated) * Q[s2][a2]"),
    "value-as-reward": ("wrong-formula", None, "reward is never used|left the possible range"),
    "value-iteration-done": ("bootstraps-terminal", None, "valued at -10, far from the true -7.458"),
    "inverted-epsilon": ("clean", [CLIFF], "train.py: 90% of choices were random, to the end"),
    "never-decays": (
        "clean",
        [("q-learning", 0.1, 0.99)],
        "train.py: 100% of choices were random, to the end",
    ),
    "alpha-too-large": (
        "clean",
        [("q-learning", 0.81, 0.9)],
        "far from the true 0.06889|α of 0.81 never settles",
    ),
    "softmax-overflow": ("ignores-table", [CLIFF], "choices stop following the table"),
    "reset-tuple": ("not judged", [], "crashed at train.py:15|s, info = env.reset()"),
    "old-gym-render-first": ("clean", [CLIFF], "Gymnasium stood in"),
    "gym26-star": ("clean", [CLIFF], "Gymnasium stood in"),
    "large-table": ("clean", [("q-learning", 0.1, 0.9)], ""),
    "threads": ("clean", [CLIFF] * 3, ""),
    "real-streams": ("clean", [CLIFF], ""),
    "os-exit": ("clean", [CLIFF], ""),
}
SHORTER = {  # to keep the suite quick
    "two-runs": ("301", "41"),
    "test-games": ("range(20)", "range(int(s == 8))"),
    "never-decays": ("5000", "2000"),
}


def checked_case(folder, name):
    path = written(
        folder, (CASES / f"{name}.txt").read_text(encoding="utf-8").replace(*SHORTER.get(name, ("", "")))
    )
    checked = check(path)
    return checked, " ".join(" ".join(as_lines(checked, path)).split())


@pytest.mark.parametrize("name", ANSWERS)
def test_verdict(tmp_path, name):
    verdict, runs, words = ANSWERS[name]
    (report, _, _), text = checked_case(tmp_path, name)
    assert (kinds(report) or [report.verdict]) == [verdict]
    assert runs in (None, [run.learning[:3] for run in report.runs])
    assert [phrase for phrase in words.split("|") if phrase not in text] == []


@pytest.mark.parametrize("name", ["gym26-attributes", "old-gym-wrapper"])
def test_it_runs_as_under_its_own_gym(tmp_path, name):
    assert checked_case(tmp_path, name)[0].ending.how == "finished"
