import math
import random

import numpy as np

from qtui.agents.scripts.probe.tables.mirror import Mirror


def test_each_copy_holds_the_numbers_of_the_lists():
    rng = random.Random(0)
    table, mirror = [[0] * 3 for _ in range(5)], Mirror(5, 3)
    for _ in range(2000):
        for _ in range(rng.choice([0, 1, 1, 1, 2, 4])):
            state = rng.randrange(5)
            if rng.random() < 0.1:
                table[state] = rng.choice([[1.5] * 3, table[rng.randrange(5)]])
            table[state][rng.randrange(3)] = rng.choice([rng.random(), 2, math.nan, np.float64(-1)])
        np.testing.assert_array_equal(np.frombuffer(mirror.copy(table)).reshape(5, 3), table)
