"""Prefer actions that have seldom been tried. With no `update`, it learns by Q-learning."""

import numpy as np

BONUS = 2.0


def choose(Q, N, s, rng):
    scores = Q[s] + BONUS / np.sqrt(1 + N[s])
    return rng.choice(np.flatnonzero(scores == scores.max()))
