"""An environment with a `Box` of observations as a world: a state is a bin of each of its numbers."""

import itertools
import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.envs.classic_control import (
    AcrobotEnv,
    CartPoleEnv,
    Continuous_MountainCarEnv,
    MountainCarEnv,
    PendulumEnv,
)
from gymnasium.wrappers import FlattenObservation

from qtui.envs.adapters import wrappers
from qtui.envs.adapters.live_env import LiveEnv
from qtui.envs.adapters.numbering import MAX_STATES, Numbering, check_table_size
from qtui.envs.adapters.plain import title_of
from qtui.envs.bins import Bins, Dimension
from qtui.envs.errors import InputError
from qtui.envs.options import BinOptions, brief
from qtui.envs.tables import MAX_ACTIONS
from qtui.envs.world import LEFT, RIGHT, Action, Live, World, default_time_limit

MAX_DIMENSIONS = 16
_UNBOUNDED = 1e9  # environments write "no bound" as the largest float, too
_USUAL_LEVELS = 3

# The picture, the names of the dimensions, and the actions if they have names.
_KNOWN: dict[type, tuple[str, tuple[str, ...], tuple[Action, ...]]] = {
    MountainCarEnv: ("car", ("position", "velocity"), (LEFT, Action("coast"), RIGHT)),
    Continuous_MountainCarEnv: ("car", ("position", "velocity"), ()),
    CartPoleEnv: ("pole", ("position", "velocity", "angle", "spin"), (LEFT, RIGHT)),
    PendulumEnv: ("", ("cos", "sin", "spin"), ()),
    AcrobotEnv: ("", ("cos 1", "sin 1", "cos 2", "sin 2", "spin 1", "spin 2"), ()),
}


class BinnedStates:
    """The state of each observation."""

    def __init__(self, bins: Bins) -> None:
        self._cuts = [(at, each.bins, each.edges) for at, each in enumerate(bins.dimensions)]

    def index(self, value: Any) -> int:
        state = 0
        try:
            numbers = value.tolist() if type(value) is np.ndarray else value
            if len(numbers) != len(self._cuts):
                raise ValueError(value)
            for at, count, edges in self._cuts:
                if (number := numbers[at]) != number:
                    raise ValueError(value)
                state = state * count + bisect_right(edges, number)
        except (TypeError, ValueError):
            raise InputError(
                f"The observation {brief(value)} has no bin: it should be {len(self._cuts)} numbers, "
                "and none of them NaN."
            ) from None
        return state


class ActionLevels:
    """A `Box` of actions as a few evenly spaced ones, which include its bounds."""

    def __init__(self, space: Any, levels: int) -> None:
        if not (np.abs([space.low, space.high]) < _UNBOUNDED).all():
            raise InputError("This environment's actions have no bounds. Wrap it so that they have.")
        if space.low.size > MAX_DIMENSIONS or levels**space.low.size > MAX_ACTIONS:
            raise InputError(
                f"{levels} levels in each of {space.low.size} dimensions are more than the {MAX_ACTIONS} "
                "actions that a table can have. Give fewer action_levels."
            )
        each = np.linspace(space.low.ravel(), space.high.ravel(), levels).T
        self._values = np.array(list(itertools.product(*each)), space.dtype).reshape(-1, *space.shape)
        self.size = len(self._values)

    def value(self, index: int) -> Any:
        return self._values[index].copy()

    def names(self) -> tuple[str, ...]:
        return tuple(",".join(f"{number:+.3g}" for number in value.flat) for value in self._values)


def binned_world(env: Any, make: Callable[[], Any], options: BinOptions, time_limit: int | None) -> World:
    """`env` is only read. `make` gives another like it, to step."""
    picture, names, actions = next(
        (known for kind, known in _KNOWN.items() if isinstance(env.unwrapped, kind)), ("", (), ())
    )
    if wrappers.renumbers(env):
        picture, names, actions = "", (), ()
    dimensions = _dimensions(env.observation_space, names, options)
    bins = Bins(dimensions, _axes(dimensions, options.axes), picture)
    choices = _actions(env.action_space, options.action_levels)
    check_table_size(bins.size, choices.size)
    limits = wrappers.time_limits(env) + ([time_limit] if time_limit else [])
    return World(
        name=type(env.unwrapped).__name__,
        title=title_of(env),
        actions=actions or tuple(map(Action, choices.names() or map(str, range(choices.size)))),
        acts=np.ones(bins.size, np.bool_),
        time_limit=int(min(limits, default=default_time_limit(0))),
        live=partial(_live, make, bins, choices),
        state_names=bins.names(),
        bins=bins,
    )


def _live(make: Callable[[], Any], bins: Bins, actions: Numbering | ActionLevels) -> Live:
    env = make()
    flat = env if len(env.observation_space.shape) == 1 else FlattenObservation(env)
    return LiveEnv(flat, (BinnedStates(bins), actions))


def _dimensions(space: Any, names: Sequence[str], options: BinOptions) -> tuple[Dimension, ...]:
    if not isinstance(space, spaces.Box):
        raise InputError(f"Only a Box of observations has bins, and this one is {type(space).__name__}.")
    count = space.low.size
    if not 0 < count <= MAX_DIMENSIONS:
        raise InputError(
            f"This observation has {count:,} numbers, and at most {MAX_DIMENSIONS} can have bins."
        )
    if options.bins is None:
        raise InputError("Say how many bins each dimension has, as in --set bins=10.")
    names = names if len(names) == count else [f"x{index}" for index in range(count)]
    counts = [options.bins] * count if isinstance(options.bins, int) else options.bins
    bounds = [[]] * count if options.bounds is None else options.bounds
    for option, given in ("bins", counts), ("bounds", bounds):
        if len(given) != count:
            raise InputError(
                f"{option} needs an entry for each dimension ({', '.join(names)}): {count}, not {len(given)}."
            )
    if math.prod(counts) > MAX_STATES:
        raise InputError(
            f"{' × '.join(map(str, counts))} bins are more than the {MAX_STATES:,} states that a table can "
            "have. Give fewer, and 1 for a dimension that does not matter."
        )
    own = np.stack([space.low.ravel(), space.high.ravel()], axis=1).astype(str).astype(float).tolist()
    dimensions = []
    for name, bins, pair, own_pair in zip(names, counts, bounds, own, strict=True):
        if pair and not (len(pair) == 2 and pair[0] < pair[1]):
            raise InputError(f"The bounds of {name} must be [low, high], with low below high, not {pair}.")
        low, high = pair or own_pair
        if not (pair or -_UNBOUNDED < low < high < _UNBOUNDED):
            if bins > 1:
                example = ",".join("[]" if max(map(abs, each)) < _UNBOUNDED else "[-3,3]" for each in own)
                raise InputError(
                    f"{name} runs from {low:g} to {high:g}, which cannot be cut into bins. Give it bounds, "
                    f"as in --set 'bounds=[{example}]', where [] keeps a dimension's own."
                )
            low, high = -1.0, 1.0  # its one bin takes everything
        dimensions.append(Dimension(name, low, high, bins))
    return tuple(dimensions)


def _axes(dimensions: Sequence[Dimension], chosen: tuple[int, int] | None) -> tuple[int, ...]:
    """By default the two with most bins, and of equals the last."""
    indices = range(len(dimensions))
    if chosen is None:
        return tuple(sorted(sorted(indices, key=lambda index: dimensions[index].bins)[-2:]))
    if len(set(chosen) & set(indices)) < 2:
        raise InputError(
            f"axes must be two different dimensions from 0 to {indices[-1]}, not {list(chosen)}."
        )
    return chosen


def _actions(space: Any, levels: int | None) -> Numbering | ActionLevels:
    if isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating):
        return ActionLevels(space, levels or _USUAL_LEVELS)
    if levels:
        raise InputError("action_levels is for continuous actions, and this environment's are not.")
    return Numbering(space, "action", MAX_ACTIONS)
