"""Opening a world: by a built-in name, a Gymnasium id, a file or an environment object."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qtui.envs.builtin import (
    binned,
    blackjack,
    changing_mazes,
    maximization_bias,
    random_lake,
    random_walk,
    textbook,
    toy_text,
)
from qtui.envs.builtin.entry import Entry
from qtui.envs.errors import InputError, unknown
from qtui.envs.ids import current_id
from qtui.envs.maps.building import map_world
from qtui.envs.maps.reading import SUFFIXES, parse_map
from qtui.envs.mdps.reading import is_mdp, mdp_world
from qtui.envs.options import BIN_OPTIONS, parse_option, read_options
from qtui.envs.text_files import in_file, read_text
from qtui.envs.world import World

if TYPE_CHECKING:
    import gymnasium

__all__ = ["BUILT_IN", "built_in_name", "open_map", "open_world", "parse_option", "world_of_text"]

BUILT_IN: Mapping[str, Entry] = {
    "corridor": textbook.CORRIDOR,
    "frozenlake": toy_text.LAKE,
    "frozenlake8x8": toy_text.LARGE_LAKE,
    "randomlake": random_lake.RANDOM_LAKE,
    "cliffwalking": toy_text.CLIFF,
    "cliffwalking-slippery": toy_text.SLIPPERY_CLIFF,
    "windy": textbook.WINDY,
    "maze": textbook.MAZE,
    "blocking-maze": changing_mazes.BLOCKING_MAZE,
    "shortcut-maze": changing_mazes.SHORTCUT_MAZE,
    "four-by-three": textbook.FOUR_BY_THREE,
    "four-by-four": textbook.FOUR_BY_FOUR,
    "cs188-grid": textbook.CS188_GRID,
    "cs188-bridge": textbook.CS188_BRIDGE,
    "cs188-discount": textbook.CS188_DISCOUNT,
    "random-walk": random_walk.RANDOM_WALK,
    "maximization-bias": maximization_bias.MAXIMIZATION_BIAS,
    "taxi": toy_text.TAXI,
    "blackjack": blackjack.BLACKJACK,
    "mountaincar": binned.MOUNTAIN_CAR,
    "cartpole": binned.CART_POLE,
}
_NAME_BY_ID = {entry.gymnasium_id: name for name, entry in BUILT_IN.items() if entry.gymnasium_id}
_GUEST_OPTIONS_LENGTH = 1500  # characters: room for a 32×32 `desc`
_GUEST_BINS = 20_000


def open_world(
    source: "str | os.PathLike[str] | gymnasium.Env[Any, Any]",
    options: Mapping[str, Any] = {},
    *,
    trusted: bool = True,
) -> World:
    """The world of a built-in name, a Gymnasium id, a file or an environment.

    Unless `trusted`, only built-in worlds of modest size open: no file is read and no module imported.
    """
    if isinstance(source, str) and (name := built_in_name(source)):
        return _noted(_built_in(name, options, trusted), current_id(source.strip(), _NAME_BY_ID)[1])
    if not trusted:
        raise InputError(f"Only built-in worlds open here. {unknown('world', str(source)[:80], BUILT_IN)}")
    if isinstance(source, os.PathLike) or (isinstance(source, str) and _is_path(source)):
        return open_map(source, options)
    return _registered(source.strip(), options) if isinstance(source, str) else _borrowed(source, options)


def built_in_name(typed: str) -> str:
    """The built-in world that a name or a Gymnasium id stands for; empty if none."""
    env_id, _ = current_id(typed.strip(), _NAME_BY_ID)
    name = _NAME_BY_ID.get(env_id, typed.strip().lower().replace("_", "-"))
    return name if name in BUILT_IN else ""


def open_map(path: str | os.PathLike[str], options: Mapping[str, Any] = {}) -> World:
    """The world of a map file or an MDP file."""
    return world_of_text(read_text(path), os.fspath(path), options)


def world_of_text(text: str, name: str, options: Mapping[str, Any]) -> World:
    """The world of a file that has been read."""
    title = "".join(filter(str.isprintable, Path(name).stem))
    with in_file(name):
        if is_mdp(text):
            world = mdp_world(text, options, name=name, title=title)
        else:
            grid = parse_map(text, options, toml=name.lower().endswith(".toml"))
            world = map_world(grid, name=name, title=title)
    return replace(world, options=dict(options))


def _built_in(name: str, options: Mapping[str, Any], trusted: bool) -> World:
    entry = BUILT_IN[name]
    chosen = read_options(entry.options, options)
    if not trusted:
        if len(repr(dict(options))) > _GUEST_OPTIONS_LENGTH:
            raise InputError(f"Options can have at most {_GUEST_OPTIONS_LENGTH:,} characters here.")
        for option, limit in entry.guest_limits.items():
            if getattr(chosen, option) > limit:
                raise InputError(f"{option} can be at most {limit} here.")
    world = entry.build(chosen)
    if not trusted and world.bins and world.bins.size > _GUEST_BINS:
        raise InputError(f"The bins can make at most {_GUEST_BINS:,} states here.")
    return replace(world, name=name, options=dict(options))


def _is_path(source: str) -> bool:
    # Ids have slashes too ("tabular/Blackjack-v0"), but never start like this.
    rooted = source.startswith((".", "~")) or bool(Path(source).anchor)
    return rooted or source.lower().endswith(SUFFIXES) or os.path.isfile(source)  # noqa: PTH113


def _registered(typed: str, options: Mapping[str, Any]) -> World:
    from qtui.envs.adapters.registry import registered_world, resolve

    env_id, notes = resolve(typed, BUILT_IN)
    return _noted(registered_world(env_id, options), notes)


def _borrowed(env: Any, options: Mapping[str, Any]) -> World:
    from qtui.envs.adapters.adapt import borrowed_world

    if not set(options) <= set(BIN_OPTIONS):
        raise InputError(
            "An environment that is already made takes no options but its bins: pass them to gymnasium.make."
        )
    world = borrowed_world(env, options)
    # With its wrappers and without the usual bins, it is not the built-in world of that id.
    return world if world.bins else replace(world, name=_NAME_BY_ID.get(world.name, world.name))


def _noted(world: World, notes: tuple[str, ...]) -> World:
    return replace(world, notes=notes + world.notes)
