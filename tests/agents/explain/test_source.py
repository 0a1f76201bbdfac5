import numpy as np
import pytest

from qtui.agents.explain.source import source_line

KNOWN = {
    "s": 3, "a": np.int64(1), "r": -1, "alpha": 0.5, "γ": 0.9, "done": np.False_, "target": -1.0,
    "Q[s,a]": 2.0, "np.max(Q[ s2 ])": -4.0, "E": np.ones(3), "Q[(s, a2)]": -2.5, "state": "terminal",
}  # fmt: skip


@pytest.mark.parametrize(
    ("source", "result", "shown"),
    [
        ("Q[s, a] += alpha * (target - Q[s, a])", 0.5, "Q[3, 1] = 2 + 0.5 * (-1 - 2) = 0.5"),
        ("  t = r if done else r + γ * np.max(Q[s2])  # why", -4.6, "t = -1 + 0.9 * (-4) = -4.6"),
        ("t = r if other else γ", 0.9, "t = -1 if other else 0.9 = 0.9"),
        ("Q[s, a] -= r - γ", 3.9, "Q[3, 1] = 2 - (-1 - 0.9) = 3.9"),
        ("Q[s][a] = (\n    r**2 -\n    Q[s, a2]\n)", 3.5, "Q[3][1] = (-1) ** 2 - (-2.5) = 3.5"),
        ("target: float = r", -1, "target = -1"),
        ("E *= γ * alpha", None, "E *= 0.9 * 0.5"),
        ("Q[state][a] = sum(r for r in row)", 7, "Q[state][1] = sum((r for r in row)) = 7"),
        ("print 'old'", None, "print 'old'"),
    ],
)
def test_numbers_take_the_place_of_leaves(source, result, shown):
    assert source_line("update", source, KNOWN.items(), result).text == shown


def test_a_repeated_call_shows_each_of_its_values():
    leaves = [("random()", 0.25), ("random()", 0.5)]
    told = source_line("update", "x = random() - random()", leaves, -0.25, "updated", "7: ")
    assert (told.text, told.note) == ("x = 0.25 - 0.5 = -0.25", "7: x = random() - random()")
    assert told.spans[-1] == ("-0.25", "updated")
