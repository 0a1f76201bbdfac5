import math

import pytest

from qtui.agents.experiments.study import compare
from qtui.agents.notation import estimate
from qtui.tui.drawing.canvas import Canvas
from qtui.tui.screens.compare.summary import footnotes, table


@pytest.mark.parametrize(
    ("mean", "margin", "text"),
    [
        (-49.8756, 0.4286, "-49.88 ± 0.43"),
        (-1037.4, 29.2, "-1037 ± 29"),
        (-5000.4, 321.0, "-5000 ± 321"),
        (-13.0, 1e-15, "-13 ± 0"),
        (0.6561, math.nan, "0.6561"),
        (2.5e9, 3e8, "2.5e+09 ± 3e+08"),
    ],
)
def test_an_estimate_has_the_digits_that_its_interval_supports(mean, margin, text):
    assert estimate(mean, margin) == text


def test_a_mazes_table_fits_80_columns_of_ascii():
    canvas = Canvas(76, 4, ascii_only=True)
    lines = table([compare("maze", runs=12, episodes=2000, jobs=1)], canvas, fit=True)
    assert "greedy value" in [text for text, _ in lines[0]]
    assert max(canvas.measure(*(text for text, _ in line)) for line in lines) <= canvas.width


def test_the_best_possible_value_stands_beside_the_greedy_values():
    results = compare("corridor", runs=3, episodes=5, jobs=1, gamma=0.9)
    assert "The best possible greedy value is 0.6561." in footnotes([results])
