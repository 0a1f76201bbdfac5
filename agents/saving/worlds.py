"""A world in a saved run. It is data alone: its name is never opened."""

import json
from dataclasses import fields, replace
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from qtui.agents.saving.archive import Archive, Arrays, as_json, require, within
from qtui.agents.settings import LARGEST
from qtui.envs.options import Chance
from qtui.envs.tables import MAX_OUTCOMES, blank_model
from qtui.envs.world import Action, Event, Layout, Marker, Model, WallChange, World

Count = Annotated[int, Meta(ge=0, le=LARGEST)]
_LARGEST_REWARD = 1e300


class SavedLayout(Struct):
    """A `Layout` in the file's header, without its array of states."""

    cells: tuple[str, ...]
    wind: tuple[int, ...]
    fences: list[tuple[int, int]]
    markers: tuple[tuple[Marker, ...], ...]
    captions: tuple[str, ...]
    rewards: dict[str, float]


class SavedWorld(Struct):
    """A `World` in the file's header, without its arrays."""

    name: str
    title: str
    options: dict[str, Any]
    actions: tuple[Action, ...]
    own_actions: list[tuple[int, tuple[Action, ...]]]
    state_names: tuple[str, ...]
    time_limit: Count
    map_text: str
    live: bool
    layout: SavedLayout | None
    gamma: Chance | None = None
    change: "tuple[Count, SavedWorld, bool] | None" = None


def plain_options(world: World) -> dict[str, Any]:
    """A world's options, as they would come back from a file."""
    options: dict[str, Any] = json.loads(as_json(dict(world.options)))
    return options


def pack_world(world: World, folder: str, arrays: Arrays) -> SavedWorld:
    arrays[f"{folder}/acts"] = world.acts
    if world.model:
        arrays |= {
            f"{folder}/{name}": getattr(world.model, name).astype(kind, copy=False) for name, kind in _types()
        }
    saved_layout = None
    if layout := world.layout:
        arrays[f"{folder}/states"] = layout.states.astype(np.int32, copy=False)
        saved_layout = SavedLayout(
            layout.cells, layout.wind, sorted(layout.fences), layout.markers, layout.captions,
            dict(layout.rewards),
        )  # fmt: skip
    change = None
    if world.change:
        change = (
            world.change.step,
            pack_world(world.change.other, f"{folder}/other", arrays),
            world.change.done,
        )
    return SavedWorld(
        world.name, world.title, plain_options(world), world.actions, list(world.own_actions.items()),
        world.state_names, world.time_limit, world.map_text, world.model is None, saved_layout, world.gamma,
        change,
    )  # fmt: skip


def unpack_world(saved: SavedWorld, folder: str, archive: Archive, notes: tuple[str, ...]) -> World:
    """A live world comes back without its environment."""
    acts = archive.array(f"{folder}/acts", np.bool_, (None,)).view(np.uint8) > 0
    shape = states, width = len(acts), len(saved.actions)
    require(0 < states * width <= MAX_OUTCOMES and width <= np.iinfo(np.int16).max, "the world's size")
    require(saved.time_limit > 0, "the time limit")
    require(len(saved.state_names) in (0, states), "the list of states")
    for state, actions in [(0, saved.actions), *saved.own_actions]:
        named = all(action.name and within(action.move or (), -1, 1) for action in actions)
        require(0 <= state < states and 0 < len(actions) <= width and named, "the list of actions")
    world = World(
        name=saved.name,
        title=saved.title,
        actions=saved.actions,
        acts=acts,
        time_limit=saved.time_limit,
        model=None if saved.live else _model(folder, archive, shape),
        layout=_layout(saved.layout, folder, archive, states) if saved.layout else None,
        options=saved.options,
        own_actions=dict(saved.own_actions),
        state_names=saved.state_names,
        map_text=saved.map_text,
        notes=notes,
        gamma=saved.gamma,
    )
    if world.model:
        moved_legally = world.model.moved < world.legal.sum(axis=1)[:, None, None]
        require(moved_legally[world.legal].all(), f"{folder}/moved")
    if saved.change:
        step, saved_other, done = saved.change
        require(not saved_other.change, "the change of walls")
        other = unpack_world(saved_other, f"{folder}/other", archive, ())
        require(are_alike(world, other), "the change of walls")
        return replace(world, change=WallChange(step, other, done))
    return world


def are_alike(one: World, other: World) -> bool:
    """Whether one table serves both."""
    return bool(one.model and other.model and np.array_equal(one.legal, other.legal))


def _types() -> list[tuple[str, np.dtype[Any]]]:
    blank = blank_model(1, 1, 1)
    return [(field.name, getattr(blank, field.name).dtype) for field in fields(Model)]


def _model(folder: str, archive: Archive, shape: tuple[int, int]) -> Model:
    ranges = {
        "probability": (0, 2),  # rounding may pass 1
        "next_state": (0, shape[0] - 1),
        "reward": (-_LARGEST_REWARD, _LARGEST_REWARD),
        "spread": (0, _LARGEST_REWARD),
        "ends": (0, 1),
        "event": (0, max(Event)),
        "moved": (0, shape[1] - 1),
        "start": (0, 2),
    }
    arrays: Arrays = {}
    for name, kind in _types():
        by_outcome = arrays["probability"].shape if arrays else (*shape, None)
        array = arrays[name] = archive.array(
            f"{folder}/{name}", kind, shape[:1] if name == "start" else by_outcome
        )
        values = array.view(np.uint8) if kind == np.bool_ else array
        require(array.size <= MAX_OUTCOMES and within(values, *ranges[name]), f"{folder}/{name}")
    for name in ("probability", "start"):
        require(within(arrays[name].sum(axis=-1), 0.999, 1.001), f"{folder}/{name}")
    return Model(**arrays)


def _layout(saved: SavedLayout, folder: str, archive: Archive, count: int) -> Layout:
    states = archive.array(f"{folder}/states", np.int32, (None, len(saved.cells), None))
    layers, rows, columns = states.shape
    markers = [marker for layer in saved.markers for marker in layer]
    places = [*saved.fences, *(marker[:2] for marker in markers)]
    require(
        np.array_equal(np.sort(states, axis=None), np.arange(count))
        and all(len(row) == columns for row in saved.cells)
        and len(saved.wind) in (0, columns)
        and within(saved.wind, -LARGEST, LARGEST)
        and {len(saved.markers), len(saved.captions)} <= {0, layers}
        and all(0 <= row < rows and 0 <= column < columns for row, column in places),
        "the layout",
    )
    return Layout(
        saved.cells, states, saved.wind, frozenset(saved.fences), saved.markers, saved.captions, saved.rewards
    )
