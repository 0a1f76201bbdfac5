"""Operations on a `Model` that every source of worlds needs."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from qtui.envs.errors import InputError
from qtui.envs.graph import distances
from qtui.envs.world import Bools, Event, Model

MAX_ACTIONS = 256
MAX_OUTCOMES = 4_000_000  # states × actions × outcomes: 128 MB
_BY_OUTCOME = [field.name for field in fields(Model) if field.name != "start"]


def blank_model(states: int, actions: int, outcomes: int) -> Model:
    """A model to fill in: every action ends the episode where it is, and pays nothing."""
    shape = (states, actions, outcomes)
    if states * actions * outcomes > MAX_OUTCOMES:
        raise InputError(
            f"{states:,} states × {actions} actions × {outcomes:,} outcomes is too large a transition "
            f"table: the limit is {MAX_OUTCOMES:,} entries."
        )
    model = Model(
        probability=np.zeros(shape),
        next_state=np.empty(shape, np.int32),
        reward=np.zeros(shape),
        spread=np.zeros(shape),
        ends=np.ones(shape, np.bool_),
        event=np.zeros(shape, np.uint8),
        moved=np.empty(shape, np.int16),
        start=np.zeros(states),
    )
    model.probability[..., 0] = 1
    model.next_state[:] = np.arange(states)[:, None, None]
    model.moved[:] = np.arange(actions)[:, None]
    return model


def fill_outcomes(model: Model, names: Sequence[str], entries: Sequence[Sequence[float]]) -> None:
    """Write entries into a model. Each is a state, an action, an outcome and a value for each of `names`."""
    columns = np.array(entries, np.float64).T
    places = tuple(columns[:3].astype(np.intp))
    for name, values in zip(names, columns[3:], strict=True):
        getattr(model, name)[places] = values


def tidied(model: Model, acts: Bools) -> Model:
    """The same dynamics on the shortest outcome axis, and blank wherever no action is ever chosen."""
    possible = (model.probability > 0) & acts[:, None, None]
    states, actions, outcomes = possible.shape
    tidy = blank_model(states, actions, max(1, int(possible.sum(axis=2).max())))
    kept = np.flatnonzero(possible)
    rank = possible.cumsum(axis=2).ravel()[kept] - 1
    places = kept // outcomes * tidy.probability.shape[2] + rank
    for name in _BY_OUTCOME:
        getattr(tidy, name).ravel()[places] = getattr(model, name).ravel()[kept]
    return replace(tidy, start=model.start)


def reachable(model: Model) -> Bools:
    """The states in which an agent can come to choose an action."""
    goes_on = (model.probability > 0) & ~model.ends
    return np.isfinite(distances(goes_on.nonzero()[0], model.next_state[goes_on], model.start > 0))


def goal_notes(model: Model) -> tuple[str, ...]:
    wins = (model.probability > 0) & ((model.event == Event.GOAL) | (model.event == Event.END))
    return () if wins[reachable(model)].any() else ("No goal can be reached from the start.",)
