import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.loop.scans import table_scans


def test_every_change_is_found_and_missing_actions_are_passed_over():
    copy, next_change = table_scans()
    q = np.arange(105.0).reshape(35, 3)
    q[5, 2] = np.nan
    copy(q, before := np.zeros_like(q))
    changed = [0, 1, 33, 34, 66, 70, 104]
    q.flat[changed] += 0.5
    q[23, 1] = np.nan  # at 70: a value that has blown up is a change
    assert [next_change(q, before, start + 1) for start in [-1, *changed]] == [*changed, NONE]
