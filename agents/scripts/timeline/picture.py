"""The world to draw for a script's run: Gym's own, a grid that its keys suggest, or a bare table."""

import itertools
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from qtui.agents.scripts.following.steps import RunFacts, Steps
from qtui.agents.scripts.following.worlds import declared_model, world_around
from qtui.envs.errors import InputError
from qtui.envs.world import Action, Layout, Model, World, default_time_limit

LARGEST_SIDE = 256  # of a grid
_GYMS = {"FrozenLakeEnv": "frozenlake", "CliffWalkingEnv": "cliffwalking", "TaxiEnv": "taxi"}


class WorldPicture:
    """It grows with the table, and learns which way each action leads and where episodes end."""

    def __init__(self, run: RunFacts, title: str) -> None:
        self._run, self._title = run, title
        self._model = declared_model(run)
        self._fixed = _gym_world(run, self._model)
        self._moves: Counter[tuple[int, int, int]] = Counter()  # by action, rows down and columns right
        self._letters: dict[tuple[int, int], str] = {}
        self._drawn: object = None
        self._world: World | None = None

    def drawn(self, steps: Steps) -> tuple[Steps, World]:
        if self._fixed:
            return steps, self._fixed
        places = self._places()
        if places is not None:
            steps = self._noted(steps, places)
        keys = self._run.keys
        if self._is_corridor and any(abs(right) > 1 for _, _, right in self._moves):
            places = None
        actions = tuple(
            Action(self._name(action), self._way(action) if places is not None else None)
            for action in range(keys.shape[1])
        )
        drawn = keys.shape, actions, places is None, len(self._letters)
        if self._world is None or drawn != self._drawn:
            self._drawn, self._world = drawn, self._built(actions, places)
        return steps, self._world

    @property
    def _is_corridor(self) -> bool:
        return type(self._run.keys.label(0)) is int

    def _name(self, action: int) -> str:
        return "value" if self._run.of_states else _text(self._run.keys.actions[action])

    def _places(self) -> Any:
        """The row and column of each state, or None. Every cell of the grid becomes a state."""
        keys = self._run.keys
        if keys.state_shape:
            shape = (
                keys.state_shape
                if len(keys.state_shape) > 1 or keys.shape[1] != 2
                else (1, *keys.state_shape)
            )
            fits = len(shape) == 2 and max(shape) <= LARGEST_SIDE
            return np.argwhere(np.ones(shape, np.bool_)) if fits else None
        line = keys.shape[1] == 2 and all(type(label) is int for label in keys.states)
        pairs = [(0, label) if line else label for label in keys.states]
        if len(pairs) < 2 or not all(
            type(pair) is tuple and list(map(type, pair)) == [int, int] for pair in pairs
        ):
            return None
        low, high = np.min(pairs, axis=0), np.max(pairs, axis=0) + 1
        if (high - low).max() > LARGEST_SIDE:
            return None
        for row, column in itertools.product(*map(range, low, high)):
            keys.state(column if line else (row, column))
        return np.array([(0, label) if line else label for label in keys.states])

    def _noted(self, steps: Steps, places: Any) -> Steps:
        if self._run.sweeps:
            return steps
        moves = places[steps.next_state] - places[steps.state]
        moved = moves.any(axis=1) & steps.known
        self._moves.update(zip(steps.action[moved].tolist(), *moves[moved].T.tolist(), strict=True))
        numbers = (
            {tuple(place): state for state, place in enumerate(places.tolist())} if steps.beyond.any() else {}
        )
        arrivals = steps.next_state.copy()
        for i in np.flatnonzero(steps.beyond & steps.terminated).tolist():  # such as the word "terminal"
            way = self._way(int(steps.action[i])) or (0, 0)
            arrivals[i] = numbers.get(tuple(places[steps.state[i]] + way), arrivals[i])
        if not self._letters:
            self._letters[tuple(places[steps.state[0]])] = "S"
        acted_in = set(steps.state.tolist())
        for state, reward in set(
            zip(arrivals[steps.terminated].tolist(), steps.paid[steps.terminated].tolist(), strict=True)
        ):
            if state not in acted_in:
                usual = np.median(steps.paid)
                self._letters.setdefault(
                    tuple(places[state]), "H" if reward < min(usual, 0) or reward == usual == 0 else "G"
                )
        return replace(steps, next_state=arrivals)

    def _way(self, action: int) -> tuple[int, int] | None:
        """The one cell's move that an action mostly makes."""
        moves = Counter({move[1:]: count for move, count in self._moves.items() if move[0] == action})
        if not moves and len(self._run.keys.actions) == 2:  # in a corridor, it is the other one's opposite
            return next(
                ((0, -right) for _, down, right in self._moves if not down and self._is_corridor), None
            )
        for (down, right), count in moves.most_common(1):
            if abs(down) + abs(right) == 1 and count > 0.6 * moves.total():
                return down, right
        return None

    def _built(self, actions: tuple[Action, ...], places: Any) -> World:
        keys = self._run.keys
        states = keys.shape[0]
        labels = (
            itertools.product(*map(range, keys.state_shape)) if len(keys.state_shape) > 1 else keys.states
        )
        numbered = len(keys.state_shape) == 1 or keys.states == list(range(states))
        world = World(
            name=self._title,
            title=self._title,
            actions=actions,
            acts=np.ones(states, np.bool_),
            time_limit=self._run.environment.get("time_limit") or default_time_limit(states),
            state_names=() if numbered else tuple(map(_text, labels)),
        )
        if self._model and self._model.probability.shape[:2] == keys.shape:
            world = replace(world, model=world_around(self._model).model)
        if places is None:
            return world
        corner = places.min(axis=0)
        grid = np.zeros(np.ptp(places, axis=0) + 1, np.int32)
        grid[tuple((places - corner).T)] = np.arange(states)
        letters = np.array([self._letters.get(tuple(place), "F") for place in places.tolist()])
        layout = Layout(tuple(map("".join, letters[grid])), grid[None])
        return replace(world, layout=layout, acts=np.isin(letters, ["S", "F"]))


def _text(label: Any) -> str:
    return "".join(filter(str.isprintable, str(label)))[:60]


def _gym_world(run: RunFacts, model: Model | None) -> World | None:
    """The built-in world of the same name, with the script's own transitions if they differ."""
    from qtui.envs.catalog import open_world

    facts = run.environment
    name = _GYMS.get(facts.get("class", ""))
    in_order = run.keys.state_shape or run.keys.states == list(range(run.keys.shape[0]))
    if not (name and model and in_order and run.keys.actions == list(range(run.keys.shape[1]))):
        return None
    options = {"is_rainy" if name == "taxi" else "is_slippery": bool(((model.probability % 1) > 0).any())}
    try:
        world = open_world(name, options | ({"desc": facts["map"]} if name == "frozenlake" else {}))
    except (InputError, KeyError):
        return None
    if world.shape != run.keys.shape or world.model is None:
        return None
    own = world_around(model).model
    assert own
    alike = all(
        np.allclose(
            *((each.probability * getattr(each, part)).sum(axis=2)[world.acts] for each in (own, world.model))
        )
        for part in ("reward", "next_state")
    )
    return replace(
        world, model=world.model if alike else own, time_limit=facts["time_limit"] or world.time_limit
    )
