"""A script's world as data: from its table of transitions, or else from the transitions seen."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from qtui.agents.loop.records import NONE
from qtui.agents.scripts.following.steps import RunFacts, Steps
from qtui.agents.scripts.following.tables import flat
from qtui.envs.tables import MAX_OUTCOMES, blank_model
from qtui.envs.world import Action, Bools, Floats, Model, World, default_time_limit

MOST_SEEN = 100_000  # different transitions
MOST_STATES = 50_000  # of a world that is solved

_Outcome = tuple[int, int, float, int, float, bool]  # state, action, weight, next state, reward, ends


def _model(shape: tuple[int, int], outcomes: list[_Outcome], start: Floats) -> Model | None:
    """An action that has no outcome is left with probability 0."""
    if not outcomes or shape[0] > MOST_STATES:
        return None
    state, action, weight, arrival, reward, ends = map(np.array, zip(*sorted(outcomes), strict=True))
    cells = state * shape[1] + action
    rank = np.arange(len(cells)) - np.searchsorted(cells, cells)
    if shape[0] * shape[1] * (rank.max() + 1) > MAX_OUTCOMES:
        return None
    model, where = blank_model(*shape, int(rank.max()) + 1), (state, action, rank)
    model.probability[:] = 0
    model.probability[where] = weight / np.maximum(np.bincount(cells, weight)[cells], 1e-300)
    model.next_state[where], model.reward[where], model.ends[where] = arrival, reward, ends
    return replace(model, start=start)


def declared_model(run: RunFacts, seen_starts: Floats | None = None) -> Model | None:
    """The environment's own P in the table's numbers, if the table's keys are its states and actions."""
    rows, keys = run.environment.get("model"), run.keys
    as_they_are = keys.indexing.spelling == "as it is" and (
        keys.indexing.action_argument is not None or run.of_states
    )
    if not rows or not (run.sweeps or as_they_are):
        return None
    actions: dict[Any, int] = {}
    outcomes = [
        (
            keys.state(flat(state), add=False),
            actions.setdefault(action, len(actions)) if run.of_states else keys.action(action, add=False),
            chance,
            keys.state(flat(arrival), add=False),
            reward,
            ends,
        )
        for state, action, chance, arrival, reward, ends in rows
    ]
    outcomes = [
        (s, a, p, s if s2 == NONE and ends else s2, r, ends) for s, a, p, s2, r, ends in outcomes if s != NONE
    ]
    if any(NONE in (outcome[1], outcome[3]) for outcome in outcomes):
        return None
    states, starts = keys.shape[0], run.environment.get("starts")
    start = np.full(states, 1 / states) if seen_starts is None or run.sweeps else seen_starts
    if starts and keys.state_shape == (len(starts),):
        start = np.array(starts)
    return _model((states, len(actions) or keys.shape[1]), outcomes, start)


def world_around(model: Model) -> World:
    """For the solver. An action with no outcome gets those of one that has some; a state with none ends."""
    possible = model.probability.sum(axis=2) > 0
    acts = possible.any(axis=1)
    chosen = (
        np.arange(len(acts))[:, None],
        np.where(possible, np.arange(possible.shape[1]), possible.argmax(axis=1)[:, None]),
    )
    parts = {name: getattr(model, name)[chosen] for name in ("probability", "next_state", "reward", "ends")}
    parts["probability"][~acts, :, 0] = 1
    actions = tuple(Action(str(action)) for action in range(possible.shape[1]))
    return World("", "", actions, acts, default_time_limit(len(acts)), replace(model, **parts))


class SeenTransitions:
    """How often each transition was seen, and what it paid."""

    def __init__(self) -> None:
        self._parts: list[Floats] = []  # rows of a packed key, a count and a sum of rewards
        self._starts: Counter[int] = Counter()
        self._begins = True

    def add(self, steps: Steps) -> None:
        self._starts.update(steps.state[np.append(self._begins, steps.last[:-1]) & steps.known].tolist())
        self._begins = bool(steps.last[-1])
        known = steps.known & ~np.isnan(steps.paid)
        if steps.run.keys.shape[0] > MOST_STATES or sum(map(len, self._parts)) > MOST_SEEN + len(steps):
            return
        key = ((steps.state * 1024 + steps.action) * MOST_STATES + steps.next_state) * 2 + steps.terminated
        rows = np.concatenate([*self._parts, np.stack([key, np.ones(len(key)), steps.paid], axis=1)[known]])
        keys, index = np.unique(rows[:, 0], return_inverse=True)
        self._parts = [
            np.stack([keys, np.bincount(index, rows[:, 1]), np.bincount(index, rows[:, 2])], axis=1)
        ]

    def starts(self, states: int) -> Floats:
        counts = np.bincount(list(self._starts) or [0], list(self._starts.values()) or [1], states)
        return np.asarray(counts / counts.sum())

    def model(self, shape: tuple[int, int]) -> tuple[Model | None, Bools]:
        """And which actions were tried."""
        outcomes = []
        for key, count, paid in self._parts[0].tolist() if self._parts else ():
            rest, ends = divmod(int(key), 2)
            cell, arrival = divmod(rest, MOST_STATES)
            outcomes.append((*divmod(cell, 1024), count, arrival, paid / count, bool(ends)))
        model = _model(shape, outcomes, self.starts(shape[0]))
        return model, np.zeros(shape, np.bool_) if model is None else np.asarray(
            model.probability.sum(axis=2) > 0
        )
