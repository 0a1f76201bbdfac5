"""Whole scripts, right and wrong."""

import itertools
from pathlib import Path

import pytest

from qtui.agents.scripts.checker.check import check

from support import script_matrix as matrix
from support.script_gallery_right import RIGHT
from support.script_gallery_rules import OWN
from support.script_gallery_wrong import UNKNOWN, WRONG
from support.script_runs import checked, kinds

EXAMPLES = Path(__file__).parents[4] / "examples"
SCRIPTS = OWN | RIGHT | WRONG | UNKNOWN


DIGEST = """
import hashlib
def digest(value):
    if isinstance(value, dict):
        return [(digest(key), digest(inner)) for key, inner in value.items()]
    if isinstance(value, (list, tuple)):
        return list(map(digest, value))
    if hasattr(value, "tobytes") or hasattr(value, "to_numpy"):
        return value.__array__().tobytes()
    return value if isinstance(value, (int, float, str)) else None
held = {name: digest(value) for name, value in globals().copy().items() if name[0] != "_" and name != "info"}
print(hashlib.sha256(repr((sorted(held.items()), random.getstate())).encode()).hexdigest())
"""


@pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid value")
@pytest.mark.parametrize("name", SCRIPTS)
def test_gallery_gets_its_verdict_and_computes_the_same_bits_as_alone(tmp_path, capsys, name):
    script, printed = SCRIPTS[name], []
    source = script.source() + DIGEST
    report, ending, _ = checked(tmp_path, source, output=printed.append)
    exec(source, {"__name__": "__main__"})
    assert "".join(printed).splitlines()[-1] == capsys.readouterr().out.strip()
    assert ending.how == "finished", ending.traceback
    assert (kinds(report) or [report.verdict]) == [script.verdict]
    assert report.learning[: len(script.learning)] == script.learning
    assert script.table in ("", report.last.table)


def test_correct_styles_are_clean_and_each_run_is_judged_by_itself(tmp_path):
    """They run as modules of one script, which spares a process for each."""
    styles = [style for style in matrix.STYLES.values() if style.frame not in ("old gym", "runs")]
    for number, (style, world) in enumerate(zip(styles, itertools.cycle(["cliff", "slippery", "taxi"]))):
        source = matrix.source(style, world).replace("__name__ == '__main__'", "True")
        (tmp_path / f"style{number}.py").write_text(source, encoding="utf-8")
    report = checked(tmp_path, "\n".join(f"import style{number}" for number in range(len(styles)))).report
    assert [(run.verdict, run.learning.rule, run.learning.gamma) for run in report.runs] == [
        ("clean", style.rule, style.gamma) for style in styles
    ]
    for run, style in zip(report.runs, styles, strict=True):
        assert run.learning.alpha_decays == (style.alpha != "constant")
        assert run.learning.alpha_decays or run.learning.alpha == 0.3


CASES = [("plain", "cliff"), ("float32, Sarsa", "taxi"), ("optimistic, greedy", "slippery")]


@pytest.mark.filterwarnings("ignore:overflow", "ignore:invalid value")
@pytest.mark.parametrize(("mistake", "case"), [*zip(matrix.UPDATE_MISTAKES, itertools.cycle(CASES[::-1]))])
def test_a_mistake_is_named_only_where_it_changes_a_number(tmp_path, mistake, case):
    style, world = matrix.STYLES["float32, Sarsa" if mistake == "chooses again" else case[0]], case[1]
    due = matrix.due(style, world, mistake)
    report = checked(tmp_path, matrix.source(matrix.mistaken(style, mistake), world)).report
    assert kinds(report) == ([due] if due else [])


@pytest.mark.parametrize("mistake", matrix.CHOICE_MISTAKES)
def test_mistaken_choices(tmp_path, mistake):
    kind, _, worlds = matrix.CHOICE_MISTAKES[mistake]
    script = matrix.source(matrix.mistaken(matrix.STYLES["plain"], mistake), worlds[0])
    assert kinds(checked(tmp_path, script).report) == [kind]


def test_a_table_that_overflows_is_not_blamed_on_the_choices(tmp_path):
    script = matrix.source(matrix.mistaken(matrix.STYLES["optimistic, greedy"], "wrong sign"), "lake", 3)
    assert kinds(checked(tmp_path, script).report) == ["wrong-formula"]


def test_the_examples():
    assert check(EXAMPLES / "q_learning.py").report.learning == ("q-learning", 0.5, 0.95, False)
    assert kinds(check(EXAMPLES / "planted_bug.py", steps=2000).report) == ["argmax-as-value"]
