import numpy as np
import pytest

from qtui.agents.exact.chain import evenly
from qtui.agents.exact.evaluation import evaluate
from qtui.envs.catalog import open_world


def test_the_random_policy_in_the_books_grid():
    world = open_world("four-by-four")
    values = evaluate(world, evenly(world.legal), 1.0).values
    assert values[:8] == pytest.approx([0, -14, -20, -22, -14, -18, -20, -20], abs=1e-12)


def test_states_that_never_end_are_infinite_and_the_others_are_not():
    world = open_world("four-by-four")
    left = np.tile([action.name == "left" for action in world.actions], (16, 1)).astype(float)
    assert evaluate(world, left, 1.0).values[:6].tolist() == pytest.approx([0, -1, -2, -3, -np.inf, -np.inf])
    assert evaluate(world, left, 0.5).values[:6] == pytest.approx([0, -1, -1.5, -1.75, -2, -2])
