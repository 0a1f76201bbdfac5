"""A world as plain data: what can happen in it, and how it looks."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from qtui.envs.bins import Bins

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


class Event(IntEnum):
    """What a person would say happened on a step."""

    NOTHING = 0
    GOAL = 1
    HOLE = 2  # the episode ends in failure
    CLIFF = 3  # back to the start; the episode goes on
    END = 4  # the episode ends, neither won nor lost


class Action(NamedTuple):
    """An action's name, and its direction if it is a move on a grid."""

    name: str
    move: tuple[int, int] | None = None  # (rows down, columns right), for those drawn as arrows


LEFT = Action("left", (0, -1))
DOWN = Action("down", (1, 0))
RIGHT = Action("right", (0, 1))
UP = Action("up", (-1, 0))
EXIT = Action("exit")

CELL_NAMES = {"S": "start", "F": "floor", "G": "goal", "H": "hole", "#": "wall", "C": "cliff"}


@dataclass(frozen=True, eq=False)
class Model:
    """A transition table: every outcome of every action.

    All but `start` are indexed [state, action, outcome]. Each action's probabilities add up to 1, in every
    state; unused outcomes have probability 0.
    """

    probability: Floats
    next_state: NDArray[np.int32]
    reward: Floats  # the mean
    spread: Floats  # the reward's standard deviation: normal noise
    ends: Bools
    event: NDArray[np.uint8]
    moved: NDArray[np.int16]  # the action that really happened: another one after a slip
    start: Floats  # the chance of beginning in each state

    @cached_property
    def stochastic(self) -> bool:
        """Whether one action can have several results. A random start alone does not count."""
        return bool((self.probability.max(axis=2) < 1).any() or self.spread.any())


class Marker(NamedTuple):
    """A letter drawn on a cell, such as Taxi's passenger."""

    row: int
    column: int
    letter: str


@dataclass(frozen=True, eq=False)
class Layout:
    """Where states are drawn.

    State `states[layer, row, column]` is on that cell. Most worlds have one layer; Taxi has one
    for each passenger and destination, and the agent's layer is the one shown.
    """

    cells: tuple[str, ...]  # a letter a cell: one of CELL_NAMES, or a map's own
    states: NDArray[np.int32]
    wind: tuple[int, ...] = ()  # by column
    fences: frozenset[tuple[int, int]] = frozenset()  # cells with a thin wall on their right
    markers: tuple[tuple[Marker, ...], ...] = ()  # by layer
    captions: tuple[str, ...] = ()  # by layer
    rewards: Mapping[str, float] = field(default_factory=dict)  # of a map's own letters

    @cached_property
    def places(self) -> Ints:
        """The (layer, row, column) of each state."""
        return np.stack(np.unravel_index(np.argsort(self.states, axis=None), self.states.shape), axis=1)


class Live(Protocol):
    """An environment that has to be stepped, with states and actions numbered from 0."""

    observation: Any  # the latest, as the environment gave it

    def reset(self, seed: int | None = None) -> int: ...

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        """The next state, reward, terminated and truncated."""

    def render(self) -> str:
        """Plain text without escape codes; empty if the environment has no text rendering."""


class WallChange(NamedTuple):
    """A change of a world's map, once a run has taken so many steps."""

    step: int
    other: "World"  # the map on the other side of that step
    done: bool = False  # whether the world that has this change is the later one


@dataclass(frozen=True, eq=False)
class World:
    """An environment as data. It has a `model` if its transition table can be trusted, and else is `live`."""

    name: str  # with `options`, opens it again: a built-in name, a Gymnasium id or a path
    title: str
    actions: tuple[Action, ...]  # in the order of the table's columns
    acts: Bools  # by state: False where no action is ever chosen (goals, holes, walls, cliff cells)
    time_limit: int
    model: Model | None = None
    live: Callable[[], Live] | None = None  # each call makes a new environment
    layout: Layout | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    own_actions: Mapping[int, tuple[Action, ...]] = field(default_factory=dict)  # fill the first columns
    state_names: tuple[str, ...] = ()
    map_text: str = ""  # this world as a TOML map file, if it can be drawn on
    notes: tuple[str, ...] = ()  # lines to tell the user on opening
    gamma: float | None = None  # the discount that is part of the problem, if its author gave one
    change: WallChange | None = None
    bins: Bins | None = None  # if its states are cut from a continuous observation

    def at(self, step: int) -> "World":
        """This world as it is after so many steps."""
        return self._across_change if self.change and (step >= self.change.step) != self.change.done else self

    @cached_property
    def _across_change(self) -> "World":
        assert self.change
        step, other, done = self.change
        parts = {name: getattr(other, name) for name in ("acts", "model", "layout", "map_text")}
        twin = replace(self, **parts, change=WallChange(step, replace(self, change=None), not done))
        vars(twin)["_across_change"] = self  # caches know a world by its identity
        return twin

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.acts), len(self.actions)

    def actions_in(self, state: int) -> tuple[Action, ...]:
        return self.own_actions.get(state, self.actions)

    @cached_property
    def legal(self) -> Bools:
        """Which cells of a Q-table stand for an action that exists."""
        legal = np.ones(self.shape, dtype=np.bool_)
        for state, actions in self.own_actions.items():
            legal[state, len(actions) :] = False
        return legal

    @property
    def is_graph(self) -> bool:
        """Whether its transitions are all there is to draw."""
        return self.model is not None and self.layout is None

    def place(self, state: int) -> str:
        """A state in a person's terms, such as `2,3`; empty if it is only a number."""
        if self.state_names:
            return self.state_names[state]
        if self.layout is None:
            return ""
        _, row, column = self.layout.places[state]
        return f"{row},{column}"


def default_time_limit(cells: int) -> int:
    return max(500, 4 * cells)


def whole_numbers(names: Sequence[str]) -> bool:
    """Whether these names are all numbers, which then mean more to a user than their positions do."""
    return bool(names) and all(re.fullmatch(r"-?[0-9]{1,15}", name) for name in names)
