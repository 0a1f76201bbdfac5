"""A world's model, reduced to what exact answers need."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from qtui.envs.errors import InputError
from qtui.envs.graph import distances
from qtui.envs.world import Bools, Event, Floats, Ints, Model, World


def has_any(actions: Bools | Floats) -> Bools:
    """The states that have one of `actions`."""
    return np.asarray(actions.any(axis=1))


@dataclass(frozen=True, eq=False)
class Process:
    """A Markov decision process. A link is an outcome after which the episode goes on."""

    allowed: Bools  # these four by [state, action]
    reward: Floats
    ending: Floats  # the chance that the episode ends
    winning: Floats  # the chance that it ends at a goal
    cell: Ints  # these three by link; a cell is state × actions + action
    target: Ints
    chance: Floats
    start: Floats

    @cached_property
    def source(self) -> Ints:
        return self.cell // int(self.allowed.shape[1])

    @cached_property
    def reachable(self) -> Bools:
        return has_any(self.allowed) & np.isfinite(distances(self.source, self.target, self.start > 0))

    @cached_property
    def deterministic(self) -> bool:
        return bool((self.chance == 1).all())

    @cached_property
    def _matrix(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.chance, (self.cell, self.target)), shape=(self.allowed.size, len(self.start)))

    def expected(self, values: Floats | Bools) -> Floats:
        """The mean of `values` one step on, by [state, action]. An ending counts as 0."""
        flat: Floats = self._matrix @ values
        return flat.reshape(self.allowed.shape)

    def steps_to(self, states: Bools, using: Bools) -> Floats:
        """The fewest steps from each state to one of `states`, with luck; inf if there is no way."""
        used = using.ravel()[self.cell]
        return distances(self.target[used], self.source[used], states)

    def exploring(self, epsilon: float) -> "Process":
        """The same process if each action is replaced, with chance ε, by a random one."""
        if epsilon == 0:
            return self
        from scipy.sparse import csr_array

        states, actions = self.allowed.shape
        cells = np.flatnonzero(self.allowed)
        in_state = csr_array(
            (np.ones(len(cells)), (cells, cells // actions)), shape=(self.allowed.size, states)
        )
        chosen, taken = (in_state @ in_state.T).nonzero()
        share = epsilon / self.allowed.sum(axis=1)[chosen // actions] + (1 - epsilon) * (chosen == taken)
        mix = csr_array((share, (chosen, taken)), shape=(self.allowed.size, self.allowed.size))
        links = (mix @ self._matrix).tocoo()
        reward, ending, winning = (
            (mix @ table.ravel()).reshape(states, actions)
            for table in (self.reward, self.ending, self.winning)
        )
        cell, target = links.row.astype(np.int64), links.col.astype(np.int64)
        return Process(self.allowed, reward, ending, winning, cell, target, links.data, self.start)

    def with_stop(self, states: Bools) -> "Process":
        """One more action, in `states` only, that ends the episode and pays nothing."""
        return replace(
            self,
            allowed=np.c_[self.allowed, states],
            reward=np.c_[self.reward, np.zeros(len(states))],
            ending=np.c_[self.ending, states],
            winning=np.c_[self.winning, np.zeros(len(states))],
            cell=self.cell + self.source,
        )


_processes: WeakKeyDictionary[World, Process] = WeakKeyDictionary()


def model_of(world: World) -> Model:
    if world.model is None:
        raise InputError(
            f"{world.title} has no transition table that can be trusted, so it has no exact answer. "
            "Choose a world that has one, or train on this one instead."
        )
    return world.model


def process_of(world: World) -> Process:
    if world not in _processes:
        _processes[world] = _reduce(world)
    return _processes[world]


def _reduce(world: World) -> Process:
    model = model_of(world)
    allowed = world.legal & world.acts[:, None]
    chance = np.where(allowed[:, :, None], model.probability, 0.0)
    ends = model.ends | ~world.acts[model.next_state]
    goes_on = (chance > 0) & ~ends
    cell = np.flatnonzero(goes_on) // chance.shape[2]
    return Process(
        allowed=allowed,
        reward=(chance * model.reward).sum(axis=2),
        ending=(chance * ends).sum(axis=2),
        winning=(chance * (ends & (model.event == Event.GOAL))).sum(axis=2),
        cell=cell,
        target=model.next_state[goes_on].astype(np.int64),
        chance=chance[goes_on],
        start=np.where(world.acts, model.start, 0.0),
    )
