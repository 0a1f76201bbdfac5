"""What can be said of any run, whatever its rule: its values' range, and how good its policy is."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from qtui.agents.notation import number
from qtui.agents.scripts.checker.findings import Arithmetic, Finding, Learning
from qtui.agents.scripts.following.steps import SET, RunFacts, Steps
from qtui.agents.scripts.following.worlds import SeenTransitions, declared_model, world_around
from qtui.envs.errors import InputError
from qtui.envs.world import Floats

SMALL = 4096  # cells of a table whose best value is worked out at every step


class PolicyValues(NamedTuple):
    """Values of the start."""

    greedy: float | None  # under the table's greedy policy; None for a table of states
    best: float
    believed: float  # by the table
    gamma: float
    from_model: bool  # else from the transitions seen
    stochastic: bool


class Outlook:
    """Keeps the run's table, the extremes of its values and rewards, and its transitions."""

    def __init__(self, run: RunFacts) -> None:
        self._run, self.table = run, run.start.copy()
        self._seen = SeenTransitions()
        self._initial, self._rewards, self._values = [0.0, 0.0], [0.0, 0.0], [np.inf, -np.inf]
        _stretch(self._initial, run.start)
        self.not_finite: Finding | None = None
        self.reshaped = self.summed = 0  # steps whose reward was not the environment's; was its running sum
        self.reshaping = ""  # an example

    def best_values(self, steps: Steps) -> Floats:
        """The table's best value before each step. Call it before `add`."""
        if self.table.size > SMALL or len(steps.changes) > 2 * len(steps):
            return np.full(len(steps), np.nan)
        table, values = self._grown().copy(), []
        for state, action, new in steps.changes[["state", "action", "new"]].tolist():
            values.append(np.fmax.reduce(table, axis=None))
            table[state, action] = new
        values.append(np.fmax.reduce(table, axis=None))
        return np.array(values)[np.searchsorted(steps.changes["step"], steps.step)]

    def add(self, steps: Steps) -> None:
        changes = steps.changes
        self.table = self._grown()
        self.table[changes["state"], changes["action"]] = changes["new"]  # of a repeated cell, the last stays
        updates = changes[changes["why"] != SET]
        _stretch(self._initial, changes["new"][changes["why"] == SET])
        _stretch(self._values, updates["new"])
        _stretch(self._rewards, steps.reward)
        _stretch(self._rewards, updates["reward"])
        self._seen.add(steps)
        if not self.not_finite and len(
            bad := updates[~np.isfinite(updates["new"]) & ~np.isinf(updates["old"])]
        ):
            step, state, action, old, new = bad[["step", "state", "action", "old", "new"]][0].tolist()
            sides = (
                Arithmetic(state, action, "a finite number near", "", old),
                Arithmetic(state, action, "the new value", "", new),
            )
            self.not_finite = Finding("not-finite", step, f"An update made a value {new}.", *sides)
        if len(other := np.flatnonzero(np.abs(steps.reward - steps.paid) > 1e-6 * np.abs(steps.paid))):
            self.reshaped += len(other)
            totals = np.cumsum(steps.paid)
            totals -= (totals - steps.paid)[np.searchsorted(steps.episode, steps.episode)]
            self.summed += int(np.isclose(steps.reward, totals)[other].sum())
            first = other[0]
            example = (
                f"{number(steps.reward[first])} for {number(steps.paid[first])} at step {steps.step[first]:,}"
            )
            self.reshaping = self.reshaping or example

    def _grown(self) -> Floats:
        room = [(0, full - size) for full, size in zip(self._run.keys.shape, self.table.shape, strict=True)]
        return np.pad(self.table, room, constant_values=np.nan) if any(map(any, room)) else self.table

    def range_text(self, gamma: float | None) -> str:
        """Without γ, only the rewards' signs bound the values."""
        low, high = self._values
        if self.not_finite:
            return f"left the possible range, and became NaN or infinite at step {self.not_finite.step:,}"
        if low > high:
            return "never changed"
        text = f"stayed finite, from {number(low)} to {number(high)}"
        # With no step call and no known rule, an update may sum many rewards, of which only one was seen.
        unseen = gamma is None and not self._run.keys.indexing.by_call
        if self._run.sweeps or unseen or self._rewards == [0, 0]:
            return text
        horizon = 1 / (1 - gamma) if gamma is not None and gamma < 1 else np.inf
        least = min(self._initial[0], self._rewards[0] and self._rewards[0] * horizon)
        most = max(self._initial[1], self._rewards[1] and self._rewards[1] * horizon)
        if high > most + 1e-6 * max(1, abs(most)):
            return (
                f"left the possible range: {number(high)}, where these rewards allow at most {number(most)}"
            )
        if low < least - 1e-6 * max(1, abs(least)):
            return (
                f"left the possible range: {number(low)}, where these rewards allow at least {number(least)}"
            )
        return f"{text}, within the possible range"

    def policy_values(self, learning: Learning, stated: float | None) -> PolicyValues | None:
        """None if there is no model to work them out from, or they are not finite."""
        from qtui.agents.exact.policies import policy_value
        from qtui.agents.exact.solver import solve

        run, table = self._run, np.nan_to_num(self._grown(), nan=0.0)
        gamma = next((each for each in (stated, learning.gamma) if each and each <= 1), 0.99)
        model = declared = declared_model(run, self._seen.starts(len(table)))
        if model is None and not run.of_states:
            model, tried = self._seen.model(table.shape)
            table = np.where(tried | ~tried.any(axis=1, keepdims=True), table, -np.inf)
        if (
            model is None
            or self.not_finite
            or (run.of_states and learning.rule not in ("value-iteration", "policy-iteration"))
        ):
            return None
        world = world_around(model)
        with suppress(InputError):
            best = solve(world, gamma).start_value
            greedy = None if run.of_states else policy_value(world, table, gamma)
            starts = model.start > 0
            believed = float(model.start[starts] @ table[starts].max(axis=1))
            return PolicyValues(greedy, best, believed, gamma, declared is not None, model.stochastic)
        return None


def _stretch(bounds: list[float], values: Floats) -> None:
    finite = values[np.isfinite(values)]
    bounds[:] = min(bounds[0], finite.min(initial=np.inf)), max(bounds[1], finite.max(initial=-np.inf))
