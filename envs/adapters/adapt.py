"""An environment as a world: by its table if that can be trusted, and else step by step."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium
import msgspec
import numpy as np

from qtui.envs.adapters import grids, probing, wrappers
from qtui.envs.adapters.appearance import Appearance, appearance_of
from qtui.envs.adapters.binning import binned_world
from qtui.envs.adapters.live_env import LiveEnv
from qtui.envs.adapters.numbering import numberings
from qtui.envs.adapters.own_actions import Available, OwnActionsEnv, takes_unlisted_actions
from qtui.envs.adapters.plain import title_of
from qtui.envs.adapters.table import UnusableTable, declared_start, listed_actions, read_table
from qtui.envs.adapters.user_errors import reporting_errors
from qtui.envs.adapters.world_env import WorldEnv
from qtui.envs.errors import InputError
from qtui.envs.options import BinOptions, read_options
from qtui.envs.tables import goal_notes, reachable, tidied
from qtui.envs.world import Action, Bools, Event, Live, Model, World, default_time_limit


def borrowed_world(env: Any, bins: Mapping[str, Any] = {}) -> World:
    """The world of an environment that someone else is using. It is read, never stepped, reset or seeded."""
    if not isinstance(env, gymnasium.Env):
        raise InputError(
            f"A world is a name, a map file or a single gymnasium.Env, not {type(env).__name__}."
        )
    if bins:
        world = binned_world(env, partial(_copied, env), read_options(BinOptions, bins), None)
        world = replace(world, options=dict(bins))
    else:
        world = env_world(env, partial(_live_copy, env), may_step=False)
    if (spec := env.unwrapped.spec) is None:
        return world
    usual = gymnasium.registry[spec.id].kwargs if spec.id in gymnasium.registry else {}
    options = {
        name: msgspec.to_builtins(value, enc_hook=_as_builtin)
        for name, value in spec.kwargs.items()
        if name != "render_mode" and not (name in usual and repr(usual[name]) == repr(value))
    }
    return replace(world, name=spec.id, options={**options, **bins})


def env_world(env: Any, live: Callable[[], Live], *, may_step: bool, time_limit: int | None = None) -> World:
    inner = env.unwrapped
    states, actions = numberings(env)
    appearance = None if wrappers.renumbers(env) else appearance_of(inner)
    if appearance is None or (len(appearance.acts), len(appearance.actions)) != (states.size, actions.size):
        names = actions.names() or map(str, range(actions.size))
        appearance = Appearance(
            tuple(map(Action, names)), np.ones(states.size, np.bool_), state_names=states.names()
        )
    limits = wrappers.time_limits(env) + ([time_limit] if time_limit else [])
    available = _available_actions(env) if may_step else {}
    world = World(
        name=type(inner).__name__,
        title=title_of(env),
        actions=appearance.actions,
        acts=appearance.acts,
        time_limit=int(min(limits, default=default_time_limit(states.size))),
        layout=appearance.layout,
        own_actions={
            state: tuple(appearance.actions[action] for action in own) for state, own in available.items()
        },
        state_names=appearance.state_names,
    )
    try:
        return _with_table(world, env, appearance, available, may_step, limited=bool(limits))
    except UnusableTable as reason:
        if may_step:  # so that a broken environment fails now, and not in the middle of a run
            trial = OwnActionsEnv(partial(LiveEnv, env), available)
            trial.reset(seed=0)
            trial.step(0)
        live = partial(OwnActionsEnv, live, available) if available else live
        return replace(world, live=live, notes=(f"No Q*, and learning goes through env.step: {reason}.",))


def _available_actions(env: Any) -> Available:
    if isinstance(env.unwrapped, WorldEnv) or wrappers.renumbers(env) or not hasattr(env.unwrapped, "P"):
        return {}
    states, actions = numberings(env)
    available = listed_actions(env.unwrapped.P, states, actions)
    return {} if not available or takes_unlisted_actions(LiveEnv(env), available, actions.size) else available


def _with_table(
    world: World, env: Any, appearance: Appearance, available: Available, may_step: bool, limited: bool
) -> World:
    inner = env.unwrapped
    if not (isinstance(inner, WorldEnv) or hasattr(inner, "P")):
        raise UnusableTable("it has no transition table P")
    unchecked = wrappers.wrappers_to_check(env, may_step)
    known = wrappers.follows_table(inner) and not unchecked
    if getattr(inner, "fickle_passenger", False):
        raise UnusableTable("the fickle passenger is not in P")
    if known and isinstance(inner, WorldEnv):
        return replace(inner.world, time_limit=world.time_limit)
    if not (known or may_step):
        raise UnusableTable("P cannot be checked without stepping the environment")
    try:
        world, model = _checked_table(
            world, env, appearance, available, known=known, may_step=may_step, limited=limited
        )
    except UnusableTable as reason:
        raise (
            UnusableTable(f"{reason}, through the wrapper {unchecked[0]}") if unchecked else reason
        ) from None
    if unchecked and isinstance(inner, WorldEnv):
        return replace(inner.world, time_limit=world.time_limit)
    return _described(world, model, appearance)


def _checked_table(
    world: World,
    env: Any,
    appearance: Appearance,
    available: Available,
    *,
    known: bool,
    may_step: bool,
    limited: bool,
) -> tuple[World, Model]:
    inner = env.unwrapped
    states, actions = numberings(env)
    start = declared_start(inner, states)
    if start is None:
        if not may_step:
            raise UnusableTable("it has no initial_state_distrib")
        start, estimated = probing.sampled_start(LiveEnv(env), states.size)
        if estimated:
            note = (
                f"Start chances are estimated from {probing.MANY_RESETS:,} resets: no initial_state_distrib."
            )
            world = replace(world, notes=(note,))
    elif not known:
        probing.check_start(LiveEnv(env), start)
    model = read_table(inner.P, states, actions, start, appearance.slips, available)
    if not known:
        longest = world.time_limit if limited else 4 * world.time_limit
        cut_at = probing.check_steps(
            OwnActionsEnv(partial(LiveEnv, env), available), model, world.legal, longest
        )
        world = replace(world, time_limit=cut_at or world.time_limit)
    return world, model


def _described(world: World, model: Model, appearance: Appearance) -> World:
    acts = reachable(model) | (appearance.acts if appearance.layout else ~_terminal(model))
    if appearance.grid is None or world.own_actions:
        event = np.select([model.ends & (model.reward > 0), model.ends], [Event.GOAL, Event.END])
        return replace(world, acts=acts, model=tidied(replace(model, event=event.astype(np.uint8)), acts))
    model = tidied(grids.with_grid_events(model, appearance.grid), acts)
    map_text = grids.map_text(model, acts, appearance.grid, world.time_limit)
    return replace(world, acts=acts, model=model, map_text=map_text, notes=world.notes + goal_notes(model))


def _terminal(model: Model) -> Bools:
    """States that an episode ends in, or that have no rows of their own."""
    ending = np.zeros(len(model.start), np.bool_)
    ending[model.next_state[model.ends & (model.probability > 0)]] = True
    return ending


def _live_copy(env: Any) -> Live:
    return LiveEnv(_copied(env))


def _copied(env: Any) -> Any:
    with reporting_errors("Copying the environment"):
        return copy.deepcopy(env)


def _as_builtin(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else repr(value)
