"""Policy iteration (Sutton & Barto, section 4.3), with sweeps of value iteration to look ahead."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from qtui.agents.exact.chain import Chain, follow
from qtui.agents.exact.equations import MOST_ERROR, Equations
from qtui.agents.exact.process import Process, has_any
from qtui.agents.exact.totals import loop_signs
from qtui.agents.progress import Progress
from qtui.envs.errors import InputError
from qtui.envs.graph import distances
from qtui.envs.world import Bools, Floats, Ints

ROUNDING = 2.0**-48  # a relative gain smaller than this may be no gain at all
UNDERFLOW = 1e-290
LOOK_AHEAD = 64
MOST_PRIZES = 4
MOST_FINAL_SWEEPS = 1000


class TooLong(InputError):
    """Raised when the values converge too slowly for floating point to find their limit."""


class GainsForEver(Exception):
    """Raised at γ = 1 when these states lie on a loop that pays, so that their values are infinite."""

    def __init__(self, states: Bools) -> None:
        self.states = states


def highest(q: Floats) -> Floats:
    # Column by column: ten times as fast as `max(axis=1)` on rows this short.
    best: Floats = reduce(np.maximum, q.T)
    return best


class PolicyIteration:
    """A search for the best policy made of `actions`. At γ = 1 they must all be `sure_to_end`."""

    def __init__(self, process: Process, actions: Bools, gamma: float, progress: Progress) -> None:
        self.process, self.actions, self.gamma, self.progress = process, actions, gamma, progress
        self.reward = np.where(actions, process.reward, np.where(has_any(actions), -np.inf, 0.0)[:, None])
        self.policy: Ints = actions.argmax(axis=1)
        self.values: Floats = np.zeros(len(actions))

    def run(self) -> Floats:
        self._begin()
        seen = set()
        while True:
            equations = self._equations(self.policy)
            self.values = equations.solve(equations.chain.reward, self.values)
            seen.add(hash(self.policy.tobytes()))
            self._improve()
            # Meeting any earlier policy again means that only rounding tells them apart.
            if hash(self.policy.tobytes()) in seen:
                break
        if not equations.reliable and (equations.errors[self.process.reachable] >= MOST_ERROR).any():
            raise TooLong(
                "Even the best policy takes over 10¹³ steps to end an episode here, which is too many "
                "to add up exactly. Use a lower γ, such as 0.99."
            )
        if self.process.deterministic:
            self._round_as_updates_do()
        return self.values

    def q(self) -> Floats:
        self.progress()
        return self.reward + self.gamma * self.process.expected(self.values)

    def rounding(self) -> Floats:
        """By state: how far rounding may have moved a value."""
        reward = self.reward[np.arange(len(self.policy)), self.policy]
        rounding: Floats = ROUNDING * (np.abs(self.values) + np.abs(reward)) + UNDERFLOW
        return rounding

    def chain(self, policy: Ints) -> Chain:
        return follow(self.process, np.eye(self.actions.shape[1])[policy] * self.actions)

    def _equations(self, policy: Ints) -> Equations:
        self.progress()
        return Equations(self.chain(policy).discounted(self.gamma))

    def _begin(self) -> None:
        """Start from the best of a few direct routes: improvement alone gains only a cell a sweep."""
        self.values = np.full(len(self.policy), -np.inf)
        route = self.policy
        for wanted in self._destinations():
            route = self._towards(wanted, otherwise=route)
            equations = self._equations(route)
            values = equations.solve(equations.chain.reward)
            better = values > self.values
            self.policy = np.where(better, route, self.policy)
            self.values = np.where(better, values, self.values)
        self._keep_ending(route)

    def _destinations(self) -> Iterator[Bools]:
        ends = self.actions & (self.process.ending > 0)
        yield ends
        candidates = ends if self.gamma == 1 else self.actions
        for prize in np.unique(self.reward[candidates])[1:][-MOST_PRIZES:]:
            yield candidates & (self.reward >= prize)

    def _towards(self, wanted: Bools, otherwise: Ints) -> Ints:
        """A policy that makes for the `wanted` actions wherever it can."""
        process, there = self.process, has_any(wanted)
        steps = process.steps_to(there, self.actions)
        nearer = np.zeros_like(wanted)
        nearer.flat[process.cell[steps[process.target] < steps[process.source]]] = True
        far = np.minimum(steps, len(steps))
        cost = process.expected(far) + process.ending * (far[:, None] + 1)
        onwards = np.where(nearer & self.actions, cost, np.inf).argmin(axis=1)
        arriving = np.where(wanted, self.reward, -np.inf).argmax(axis=1)
        return np.where(there, arriving, np.where(np.isfinite(steps), onwards, otherwise))

    def _improve(self) -> None:
        before, rounding = self.policy.copy(), self.rounding()
        for _ in range(LOOK_AHEAD):
            q = self.q()
            best = highest(q)
            better = np.flatnonzero(best > self.values + rounding)
            if not len(better):
                break
            self.policy[better] = q[better].argmax(axis=1)
            self.values[better] = best[better]
            rounding[better] = np.maximum(rounding[better], ROUNDING * np.abs(best[better]))
        self._keep_ending(before)

    def _keep_ending(self, before: Ints) -> None:
        """At γ = 1, undo the changes of policy that would never end an episode.

        Such a change is only rounding, unless it has found a loop that pays. That raises `GainsForEver`.
        """
        if self.gamma < 1:
            return
        chain = self.chain(self.policy)
        endless = chain.endless()
        if (chain.reward[endless] > 0).any():
            gaining = np.zeros_like(endless)
            gaining[endless] = loop_signs(chain.within(endless))[1] > 0
            if gaining.any():
                raise GainsForEver(gaining)
        self.policy[endless] = before[endless]

    def _round_as_updates_do(self) -> None:
        """Redo the sums as r + γ·max Q′, so that a table learned at α = 1 can match to the bit."""
        chain = self.chain(self.policy)
        steps = distances(chain.target, chain.source, chain.ending > 0)[chain.source]
        order = steps.argsort()[: np.isfinite(steps).sum()]
        values, reward = np.where(chain.ending > 0, chain.reward, self.values).tolist(), chain.reward.tolist()
        for state, following in zip(chain.source[order].tolist(), chain.target[order].tolist(), strict=True):
            values[state] = reward[state] + self.gamma * values[following]
        self.values = np.array(values)
        for _ in range(MOST_FINAL_SWEEPS):
            before, self.values = self.values, highest(self.q())
            if np.array_equal(before, self.values):
                break
