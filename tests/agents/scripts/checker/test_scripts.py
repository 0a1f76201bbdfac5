"""Whole scripts, right and wrong. The benchmark runs the whole matrix; this is a slice of it."""

import itertools
from pathlib import Path

import pytest

from qtui.agents.scripts.checker.check import check

from support import script_matrix as matrix
from support.script_gallery_right import RIGHT
from support.script_gallery_wrong import UNKNOWN, WRONG
from support.script_runs import checked, kinds

EXAMPLES = Path(__file__).parents[4] / "examples"
SCRIPTS = RIGHT | WRONG | UNKNOWN


@pytest.mark.parametrize("name", SCRIPTS)
def test_gallery(tmp_path, name):
    script = SCRIPTS[name]
    report, ending, table = checked(tmp_path, script.source())
    assert ending.how == "finished", ending.traceback
    assert (kinds(report) or [report.verdict]) == [script.verdict]
    assert report.learning[: len(script.learning)] == script.learning
    assert script.table in ("", table)


@pytest.mark.parametrize(
    ("name", "world"), [*zip(matrix.STYLES, itertools.cycle(["cliff", "slippery", "taxi"]))]
)
def test_correct_styles_are_clean(tmp_path, name, world):
    style = matrix.STYLES[name]
    report = checked(tmp_path, matrix.source(style, world)).report
    assert (report.verdict, report.learning.rule, report.learning.gamma) == ("clean", style.rule, style.gamma)
    assert report.learning.alpha_decays == (style.alpha != "constant")
    assert report.learning.alpha_decays or report.learning.alpha == 0.3


@pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid value")
@pytest.mark.parametrize(
    ("name", "world"), [("plain", "cliff"), ("float32, Sarsa", "taxi"), ("optimistic, greedy", "slippery")]
)
@pytest.mark.parametrize("mistake", matrix.UPDATE_MISTAKES)
def test_a_mistake_is_named_only_where_it_changes_a_number(tmp_path, name, world, mistake):
    style = matrix.STYLES[name]
    due = matrix.due(style, world, mistake)
    report = checked(tmp_path, matrix.source(matrix.mistaken(style, mistake), world)).report
    assert kinds(report) == ([due] if due else [])


@pytest.mark.parametrize("mistake", matrix.CHOICE_MISTAKES)
def test_mistaken_choices(tmp_path, mistake):
    kind, _, worlds = matrix.CHOICE_MISTAKES[mistake]
    script = matrix.source(matrix.mistaken(matrix.STYLES["plain"], mistake), worlds[0])
    assert kinds(checked(tmp_path, script).report) == [kind]


@pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid value")
def test_a_table_that_overflows_is_not_blamed_on_the_choices(tmp_path):
    script = matrix.source(matrix.mistaken(matrix.STYLES["optimistic, greedy"], "wrong sign"), "lake", 3)
    assert kinds(checked(tmp_path, script).report) == ["wrong-formula"]


def test_the_examples():
    assert check(EXAMPLES / "q_learning.py").report.learning == ("q-learning", 0.5, 0.95, False)
    assert kinds(check(EXAMPLES / "planted_bug.py", steps=2000).report) == ["argmax-as-value"]
    printed = []
    report = check(EXAMPLES / "deep_q.py", output=printed.append).report
    assert (report.verdict, printed[0]) == ("not judged", "The greedy policy reaches the goal in 6 steps.")
