"""The Markov chain that a decision process becomes once the policy is fixed."""

from typing import Any, NamedTuple

import numpy as np

from qtui.agents.exact.process import Process
from qtui.envs.graph import distances
from qtui.envs.world import Bools, Floats, Ints


class Chain(NamedTuple):
    """A Markov chain with rewards. The fields are those of `Process`, without the actions."""

    reward: Floats
    ending: Floats
    winning: Floats
    start: Floats
    source: Ints
    target: Ints
    chance: Floats

    @property
    def size(self) -> int:
        return len(self.start)

    def leads_to(self, states: Bools) -> Bools:
        return np.isfinite(distances(self.target, self.source, states))

    def endless(self) -> Bools:
        return ~self.leads_to(self.ending > 0)

    def visited(self) -> Bools:
        return np.isfinite(distances(self.source, self.target, self.start > 0))

    def ending_at(self, states: Bools) -> "Chain":
        """The same chain if entering one of `states` ends the episode."""
        cut = states[self.target]
        kept = ~cut
        return self._replace(
            ending=self.ending + np.bincount(self.source[cut], self.chance[cut], self.size),
            source=self.source[kept],
            target=self.target[kept],
            chance=self.chance[kept],
        )

    def within(self, states: Bools) -> "Chain":
        """The chain of `states` alone, numbered afresh. No link may lead from them to the others."""
        number = states.cumsum() - 1
        kept = states[self.source]
        return Chain(
            self.reward[states],
            self.ending[states],
            self.winning[states],
            self.start[states],
            number[self.source[kept]],
            number[self.target[kept]],
            self.chance[kept],
        )

    def discounted(self, gamma: float) -> "Chain":
        """A discount is a chance of ending at every step."""
        return self._replace(ending=(1 - gamma) + gamma * self.ending, chance=gamma * self.chance)

    def dense(self) -> Floats:
        flat = np.bincount(self.source * self.size + self.target, self.chance, self.size**2)
        return np.asarray(flat, dtype=np.float64).reshape(self.size, self.size)

    def sparse(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.chance, (self.source, self.target)), shape=(self.size, self.size))


def follow(process: Process, policy: Floats) -> Chain:
    """The chain that a policy makes of a process.

    `policy` holds the chance of each action in each state. A state with no action is an end.
    """
    chance = policy.ravel()[process.cell] * process.chance
    used = chance > 0
    return Chain(
        reward=np.vecdot(policy, process.reward),
        ending=np.vecdot(policy, process.ending) + ~policy.any(axis=1),
        winning=np.vecdot(policy, process.winning),
        start=process.start,
        source=process.source[used],
        target=process.target[used],
        chance=chance[used],
    )


def evenly(actions: Bools) -> Floats:
    policy: Floats = actions / np.maximum(actions.sum(axis=1, keepdims=True), 1)
    return policy
