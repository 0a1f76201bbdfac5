"""Reading the transition table `P` that Gymnasium's toy-text environments have, and many others copy."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from qtui.envs.adapters.numbering import Numbering
from qtui.envs.adapters.own_actions import Available
from qtui.envs.errors import InputError
from qtui.envs.tables import blank_model, fill_outcomes, reachable
from qtui.envs.world import Floats, Model

Slips = Mapping[int, Sequence[int]]  # by action: the action that each of its listed outcomes amounts to
_Outcomes = dict[tuple[int, float, bool, int], float]  # (next state, reward, ends, moved) → probability
_ROUNDING = 1e-6  # allows for tables kept in single precision


class UnusableTable(Exception):
    """Raised when `P` cannot be trusted. The message completes "No Q*: …"."""


def listed_actions(table: Any, states: Numbering, actions: Numbering) -> Available:
    """The actions of each state for which `table` lists some and not all."""
    values, available = [actions.value(action) for action in range(actions.size)], {}
    with suppress(TypeError, ValueError):  # `read_table` names the fault
        for state in range(states.size):
            observation = states.value(state)
            own = tuple(action for action, value in enumerate(values) if _listed(table, observation, value))
            if 0 < len(own) < actions.size:
                available[state] = own
    return available


def read_table(
    table: Any, states: Numbering, actions: Numbering, start: Floats, slips: Slips, available: Available
) -> Model:
    """The model of `table`. A state that is in `available` has its actions in the first columns."""
    rows: dict[tuple[int, int], _Outcomes] = {}
    action_values = [actions.value(action) for action in range(actions.size)]

    def columns(state: int) -> Iterable[tuple[int, Any]]:
        return enumerate(action_values[action] for action in available.get(state, range(actions.size)))

    for state in range(states.size):
        observation = states.value(state)
        for action, value in columns(state):
            try:
                if listed := _listed(table, observation, value):
                    rows[state, action] = _outcomes(
                        listed, states, action, () if available else slips.get(action, ())
                    )
            except UnusableTable as reason:
                raise UnusableTable(f"P[{observation}][{value}] {reason}") from None
            except InputError:
                raise UnusableTable(
                    f"P[{observation}][{value}] leads outside the observation space"
                ) from None
            except (TypeError, ValueError):
                raise UnusableTable(
                    "P does not hold lists of (probability, next state, reward, ends)"
                ) from None
    if not rows:
        raise UnusableTable("P is empty")
    model = _as_model(rows, states.size, actions.size)
    model.start[:] = start
    for state in np.flatnonzero(reachable(model)).tolist():
        for action, value in columns(state):
            if (state, action) not in rows:
                raise UnusableTable(f"P[{states.value(state)}][{value}] is missing")
    return model


def declared_start(env: Any, states: Numbering) -> Floats | None:
    declared = getattr(env, "initial_state_distrib", getattr(env, "isd", None))
    if declared is None:
        return None
    try:
        start: Floats = np.array(declared, np.float64).reshape(states.size)
    except (TypeError, ValueError):
        raise UnusableTable("initial_state_distrib does not have a number for each state") from None
    if not ((start >= 0).all() and abs(start.sum() - 1) < _ROUNDING):
        raise UnusableTable("initial_state_distrib is not a probability distribution")
    start /= start.sum()
    return start


def _listed(table: Any, observation: Any, action: Any) -> list[Any]:
    try:
        return list(table[observation][action])
    except LookupError:  # many tables leave out the terminal states
        return []


def _outcomes(listed: list[Any], states: Numbering, action: int, slips: Sequence[int]) -> _Outcomes:
    results = [(states.index(after), float(reward), bool(ends)) for _, after, reward, ends in listed]
    chances = [float(outcome[0]) for outcome in listed]
    if not (min(chances) >= 0 and abs((total := sum(chances)) - 1) < _ROUNDING):
        raise UnusableTable("has probabilities that are negative or do not add up to 1")
    if not all(math.isfinite(reward) for _, reward, _ in results):
        raise UnusableTable("has a reward that is not finite")
    if len(slips) != len(results) or len(set(results)) == 1:
        slips = [action] * len(results)
    merged: _Outcomes = {}
    for chance, result, moved in zip(chances, results, slips, strict=True):
        if chance > 0:
            merged[*result, moved] = merged.get((*result, moved), 0) + chance
    return {outcome: chance / total for outcome, chance in merged.items()}


def _as_model(rows: Mapping[tuple[int, int], _Outcomes], states: int, actions: int) -> Model:
    try:
        model = blank_model(states, actions, max(map(len, rows.values())))
    except InputError as error:
        raise UnusableTable(str(error).rstrip(".")) from None
    entries = [
        (state, action, index, chance, *outcome)
        for (state, action), outcomes in rows.items()
        for index, (outcome, chance) in enumerate(outcomes.items())
    ]
    fill_outcomes(model, ("probability", "next_state", "reward", "ends", "moved"), entries)
    return model
