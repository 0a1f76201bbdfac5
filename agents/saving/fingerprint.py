"""Whether this release replays a run as the one that saved it did: both take the same short run."""

import hashlib
from collections.abc import Iterable
from functools import cache

import numpy as np

from qtui.agents.algorithms import PLANNERS, RULES
from qtui.agents.loop.records import NO_RECORDS, NONE, LoopRequest
from qtui.agents.run.learner import first_snapshot
from qtui.agents.run.sweeper import learner_from
from qtui.agents.settings import LARGEST, Settings
from qtui.envs.tables import blank_model
from qtui.envs.world import LEFT, RIGHT, UP, World

_STEPS = 60
_FORMULA_SETTINGS = ("algorithm", "exploration", "alpha_decay", "exploration_decay")
_SAMPLE_SETTINGS = Settings(
    alpha=0.5, gamma=0.9, epsilon=0.5, temperature=1.0, noise=1.0, n_steps=3, trace_decay=0.9,
    planning_steps=2, alpha_floor=0.1, exploration_floor=0.1, decay_episodes=8, initial_q=0.0, max_steps=5,
    seed=1,
)  # fmt: skip


def fingerprint(used: Iterable[Settings]) -> str:
    """A hash of how the random stream, the loop, and these settings' rules and schedules behave."""
    # A user's rule has the hash of its code in its name, so only the loop around it is in question.
    used = (
        each if each.algorithm in RULES | PLANNERS else each.changed(algorithm="q-learning") for each in used
    )
    kinds = sorted({tuple(getattr(settings, name) for name in _FORMULA_SETTINGS) for settings in used})
    return hashlib.sha256(repr([_result(kind) for kind in kinds]).encode()).hexdigest()[:16]


@cache
def _result(kind: tuple[str, ...]) -> list[str]:
    learner = learner_from(
        first_snapshot(_world(), _SAMPLE_SETTINGS.changed(**dict(zip(_FORMULA_SETTINGS, kind, strict=True))))
    )
    learner.advance(LoopRequest(_STEPS, LARGEST, NONE, NO_RECORDS, 0, 0))
    return [f"{value:.8f}" for value in learner.table.q.flat]  # exp's last bit differs between machines


@cache
def _world() -> World:
    """A tiny world with chance in its starts, moves and rewards, and both kinds of ending."""
    model = blank_model(3, 3, 2)
    state, action, outcome = np.indices(model.probability.shape)
    model.probability[:] = 0.7, 0.3
    model.next_state[:] = (state + action + outcome) % 3
    model.reward[:] = state - action + outcome
    model.spread[:] = state == 1
    model.ends[:] = (state == 2) & (outcome == 1)
    model.start[:] = 0.5, 0.25, 0.25
    return World("probe", "probe", (LEFT, RIGHT, UP), np.ones(3, np.bool_), 5, model)
