"""MDP files: TOML with a row under `transitions` for each outcome of each action."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from qtui.envs.errors import InputError, unknown
from qtui.envs.mdps.rows import TRANSITIONS, MdpRow, read_chance, read_name, read_rows
from qtui.envs.mdps.spelling import check_spelling
from qtui.envs.options import Chance, Options, Steps, brief, read_options
from qtui.envs.tables import MAX_ACTIONS, MAX_OUTCOMES, blank_model, fill_outcomes, reachable
from qtui.envs.text_files import at_key, toml_table, with_line_feeds
from qtui.envs.world import Action, Event, Model, World, default_time_limit, whole_numbers

RowsByAction = dict[str, dict[str, list[MdpRow]]]  # by state and action
Actions = tuple[Action, ...]

_ROUNDING = 1e-5
_LISTED_LINES = 8


class MdpOptions(Options, frozen=True, kw_only=True):
    """The keys of an MDP file that `--set` can override."""

    gamma: Chance | None = None
    max_steps: Steps | None = None


def is_mdp(text: str) -> bool:
    return bool(TRANSITIONS.search(with_line_feeds(text)))


def mdp_world(text: str, options: Mapping[str, Any], *, name: str, title: str) -> World:
    """The world of an MDP file's text."""
    text = with_line_feeds(text)
    table = toml_table(text, ("start", "transitions", "ends", *MdpOptions.__struct_fields__))
    given = {key: table[key] for key in MdpOptions.__struct_fields__ if key in table}
    for key, value in given.items():
        with at_key(key, text):
            read_options(MdpOptions, {key: value})
    chosen = read_options(MdpOptions, {**given, **options})
    rows = read_rows(table.get("transitions"), text)
    with at_key("start", text):
        start = _start(table.get("start"), rows)
    with at_key("ends", text):
        ends = _ends(table["ends"], rows) if "ends" in table else None
    check_spelling(rows, start, ends)
    outcomes = _grouped(rows)
    states = _state_order(outcomes, rows)
    actions, own_actions = _actions(outcomes, states)
    model = _model(outcomes, states, start, () if own_actions else actions)
    acts = np.array([state in outcomes for state in states])
    return World(
        name=name,
        title=title,
        actions=actions,
        acts=acts,
        time_limit=chosen.max_steps or default_time_limit(len(states)),
        model=model,
        own_actions=own_actions,
        state_names=tuple(states),
        notes=_notes(states, np.flatnonzero(acts & ~reachable(model)).tolist()),
        gamma=chosen.gamma,
    )


def _start(given: Any, rows: Sequence[MdpRow]) -> dict[str, float]:
    if given is None:
        raise InputError(f'An MDP needs a start, such as: start = "{rows[0].state}"')
    if isinstance(given, dict):
        start = {read_name(name): read_chance(chance) for name, chance in given.items()}
    elif isinstance(given, list):
        start = dict.fromkeys(map(read_name, given), 1 / max(len(given), 1))
    else:
        start = {read_name(given): 1.0}
    acting = dict.fromkeys(row.state for row in rows)
    for name in (name for name in start if name not in acting):
        if any(row.next_state == name for row in rows):
            raise InputError(f"{name!r} has no rows of its own, so an episode cannot start there.")
        raise _unknown_state(name, acting)
    if cause := _wrong_total(start.values()):
        raise InputError(f"the probabilities of start {cause}")
    return start


def _ends(given: Any, rows: Sequence[MdpRow]) -> set[str]:
    ends = set(map(read_name, given if isinstance(given, list) else [given]))
    for row in (row for row in rows if row.state in ends):
        raise InputError(f"{row.state!r} ends the episode, but has a row of its own on line {row.line}.")
    targets = dict.fromkeys(row.next_state for row in rows)
    for name in sorted(ends - targets.keys()):
        raise _unknown_state(name, targets)
    return ends


def _unknown_state(name: str, known: Iterable[str]) -> InputError:
    message = str(unknown("state", name, known))
    return InputError(message if len(message) < 300 else f"Unknown state {name!r}.")


def _wrong_total(chances: Iterable[float]) -> str:
    total = math.fsum(chances)
    if abs(total - 1) <= _ROUNDING:
        return ""
    return f"add up to {total:.6g}, not 1." + (' Write a third as "1/3".' if abs(total - 1) < 0.025 else "")


def _grouped(rows: Sequence[MdpRow]) -> RowsByAction:
    """The rows of each action. It may reach one state by several, if their rewards differ."""
    outcomes: RowsByAction = {}
    first: dict[tuple[str, str, str, float], MdpRow] = {}
    for row in rows:
        earlier = first.setdefault((row.state, row.action, row.next_state, row.reward), row)
        if earlier is not row:
            raise row.fault(f"this row repeats line {earlier.line}. Keep one, with the whole probability.")
        outcomes.setdefault(row.state, {}).setdefault(row.action, []).append(row)
        if len(outcomes[row.state]) > MAX_ACTIONS:
            raise row.fault(f"a state can have {MAX_ACTIONS} actions, and {row.state!r} has more.")
    for state, actions in outcomes.items():
        for action, listed in actions.items():
            if cause := _wrong_total(row.probability for row in listed):
                lines = ", ".join(map(str, sorted({row.line for row in listed})[:_LISTED_LINES]))
                where = f" Its rows are on lines {lines}." if "," in lines else ""
                raise listed[0].fault(f"the probabilities of {action!r} in {state!r} {cause}{where}")
    return outcomes


def _state_order(outcomes: RowsByAction, rows: Sequence[MdpRow]) -> list[str]:
    """The file's order, with the states that end the episode last; numbers go in their own order."""
    states = list(dict.fromkeys([*outcomes, *(row.next_state for row in rows)]))
    return sorted(states, key=int) if whole_numbers(states) else states


def _actions(outcomes: RowsByAction, states: Sequence[str]) -> tuple[Actions, dict[int, Actions]]:
    """The table's columns, and each state's own actions unless all have the same."""
    first = next(iter(outcomes.values()))
    if all(actions.keys() == first.keys() for actions in outcomes.values()):
        return tuple(map(Action, first)), {}
    own = {at: tuple(map(Action, outcomes[state])) for at, state in enumerate(states) if state in outcomes}
    return tuple(Action(f"column {number + 1}") for number in range(max(map(len, own.values())))), own


def _model(
    outcomes: RowsByAction, states: Sequence[str], start: Mapping[str, float], shared: Actions
) -> Model:
    widest = max(outcomes, key=lambda state: len(outcomes[state]))
    longest = max((listed for actions in outcomes.values() for listed in actions.values()), key=len)
    shape = len(states), len(outcomes[widest]), len(longest)
    if math.prod(shape) > MAX_OUTCOMES:
        raise longest[0].fault(
            f"{shape[0]:,} states × the {shape[1]} actions of {brief(widest)} × the {shape[2]:,} outcomes of "
            f"this action is more than {MAX_OUTCOMES:,}. Split the largest choice into two steps."
        )
    model, index = blank_model(*shape), {state: number for number, state in enumerate(states)}
    model.start[[index[state] for state in start]] = np.array([*start.values()]) / math.fsum(start.values())
    entries = []
    for state, actions in outcomes.items():
        for column, name in enumerate([action.name for action in shared] or actions):
            total = math.fsum(row.probability for row in actions[name])
            for outcome, row in enumerate(row for row in actions[name] if row.probability):
                ends = row.next_state not in outcomes
                result = row.probability / total, index[row.next_state], row.reward, ends, Event.END * ends
                entries.append((index[state], column, outcome, *result))
    fill_outcomes(model, ("probability", "next_state", "reward", "ends", "event"), entries)
    return model


def _notes(states: Sequence[str], unreached: Sequence[int]) -> tuple[str, ...]:
    if not unreached:
        return ()
    others = f" and {len(unreached) - 1:,} more" if unreached[1:] else ""
    return (f"{states[unreached[0]]!r}{others} cannot be reached from the start.",)
