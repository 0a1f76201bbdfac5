"""Maps of the kinds that people draw, made from a seed: mazes, rooms and lakes."""

import numpy as np
from gymnasium.envs.toy_text.frozen_lake import generate_random_map


def maze(size: int, seed: int) -> list[str]:
    """Corridors dug depth first, so that one winding path joins any two cells."""
    rng, cells = np.random.default_rng(seed), np.full((size, size), "#")
    cells[0, 0], trail = ".", [(0, 0)]
    while trail:
        row, column = trail[-1]
        near = (row - 2, column), (row + 2, column), (row, column - 2), (row, column + 2)
        if undug := [(r, c) for r, c in near if 0 <= r < size and 0 <= c < size and cells[r, c] == "#"]:
            r, c = undug[rng.integers(len(undug))]
            cells[r, c] = cells[(row + r) // 2, (column + c) // 2] = "."
            trail.append((r, c))
        else:
            trail.pop()
    last = (size - 1) // 2 * 2
    cells[0, 0], cells[last, last] = "S", "G"
    return ["".join(row) for row in cells]


def rooms(size: int, seed: int) -> list[str]:
    """Rooms of five cells by five, with one door in each wall."""
    rng, cells = np.random.default_rng(seed), np.full((size, size), ".")
    walls = range(5, size - 1, 6)
    for side in cells, cells.T:
        for wall in walls:
            side[wall] = "#"
            for first, end in zip([-1, *walls], [*walls, size], strict=True):
                side[wall, rng.integers(first + 1, end)] = "."
    cells[0, 0], cells[-1, -1] = "S", "G"
    return ["".join(row) for row in cells]


def lake(size: int, seed: int) -> list[str]:
    """One cell in five is a hole."""
    return generate_random_map(size, 0.8, seed)
