"""Judging dynamic programming against the table of transitions that the script went through."""

from typing import Any

import numpy as np

from qtui.agents.loop.backup import td_target
from qtui.agents.scripts.checker.evidence import Evidence
from qtui.agents.scripts.checker.findings import Arithmetic, Finding, Intent, Learning
from qtui.agents.scripts.checker.returns import GAMMAS
from qtui.agents.scripts.following.steps import SET, RunFacts, Steps
from qtui.agents.scripts.following.worlds import declared_model
from qtui.envs.world import Bools, Floats, Ints

TRIED = 400  # updates on which every γ is tried


class SweepJudge:
    """A sweep may read the values as they are, or as the previous sweep left them."""

    def __init__(self, evidence: Evidence, intent: Intent, run: RunFacts) -> None:
        self._evidence, self._intent, self._run = evidence, intent, run
        self._tables: list[Floats] = []  # with every change, and with those of updates alone
        self._gamma: float | None = None

    def add(self, steps: Steps) -> None:
        evidence, model = self._evidence, declared_model(self._run)
        if model is None:
            evidence.count("unexplained", steps.step)
            return
        states, chance = steps.state, model.probability[steps.state]
        reward = (chance * model.reward[states]).sum(axis=2)
        onward = self._onward(steps, chance, model)
        legal = chance.sum(axis=2) > 0
        moved = np.flatnonzero(steps.new != steps.old)
        few = moved[np.linspace(0, len(moved) - 1, min(len(moved), TRIED)).astype(np.int64)]
        stated = [] if self._intent.gamma is None else [self._intent.gamma]
        for gamma in [*stated, *GAMMAS] if self._gamma is None else [self._gamma]:
            if not self._rule(steps, few, reward, onward, legal, gamma)[1].all():
                continue
            everything = np.arange(len(steps))
            rule, given = self._rule(steps, everything, reward, onward, legal, gamma)
            given |= (steps.new == 0) & (steps.new == np.nan_to_num(steps.old))  # an ending state, kept at 0
            pinned = not self._rule(steps, few, reward, onward, legal, gamma - 0.004)[1].all()
            self._gamma = gamma if pinned else None
            evidence.learn(Learning(rule, 1.0, float(gamma) if pinned else None))
            evidence.count("judged", steps.step[given])
            evidence.count("changes", steps.step[moved])
            evidence.count("unexplained", steps.step[~given])
            right = self._rule(steps, everything, reward, onward[:3], legal, gamma, only=rule)[1]
            if (past := given & ~right & (steps.new != steps.old)).any():
                evidence.add(self._past_the_end(steps, int(past.argmax()), reward, onward, gamma))
            return
        evidence.count("unexplained", steps.step)

    def _onward(self, steps: Steps, chance: Floats, model: Any) -> Floats:
        """Expected next values, by [way of reading, update, action]. The last three go past the end."""
        read = self._read_values(steps, model.next_state[steps.state])
        goes_on = ~model.ends[steps.state]
        return np.array([(chance * values * mask).sum(axis=2) for mask in (goes_on, 1) for values in read])

    def _read_values(self, steps: Steps, arrivals: Any) -> list[Floats]:
        """Their values at each update, at the start of its sweep, and as updates alone left them then."""
        shape = self._run.keys.shape
        self._tables = [
            np.pad(each, [(0, full - size) for full, size in zip(shape, each.shape, strict=True)])
            for each in self._tables or [np.nan_to_num(self._run.start)] * 2
        ]
        changes = steps.changes
        times = 2 * changes["step"] + (changes["why"] != SET)  # a SET comes before its step
        now, begun = 2 * steps.step, 2 * steps.step[np.searchsorted(steps.episode, steps.episode)]
        updates = changes["why"] != SET
        every = _PastValues(self._tables[0], changes, times)
        own = _PastValues(self._tables[1], changes[updates], times[updates])
        return [every.at(arrivals, now), every.at(arrivals, begun), own.at(arrivals, begun)]

    def _rule(
        self,
        steps: Steps,
        which: Ints,
        reward: Floats,
        onward: Floats,
        legal: Bools,
        gamma: float,
        only: str = "",
    ) -> tuple[str, Bools]:
        """The first rule that gives most of these updates, and which it gives."""
        values = np.where(legal[which], td_target(reward[which], gamma, onward[:, which]), np.nan)
        new = steps.new[which]

        def gives(targets: Floats) -> Bools:
            return np.asarray(np.isclose(targets, new[:, None], rtol=1e-6, atol=1e-12).any(axis=(0, 2)))

        if self._run.of_states:
            rules = {
                "value-iteration": gives(np.fmax.reduce(values, axis=2, keepdims=True)),
                "policy-evaluation": gives(
                    np.nansum(values, axis=2, keepdims=True) / legal[which].sum(axis=1)[:, None]
                ),
            }
            rules["policy-iteration"] = gives(values) | rules["policy-evaluation"]
        else:
            rules = {
                "value-iteration": gives(values[:, np.arange(len(which)), steps.action[which]][..., None])
            }
        if self._evidence.learning.rule == "policy-iteration":
            only = "policy-iteration"
        moved = new != steps.old[which]
        rule = only or max(rules, key=lambda name: np.count_nonzero(rules[name] & moved))
        return rule, rules[rule]

    def _past_the_end(self, steps: Steps, i: int, reward: Floats, onward: Floats, gamma: float) -> Finding:
        errors = np.abs(td_target(reward[i], gamma, onward[3:, i]) - steps.new[i])
        way, action = map(int, np.unravel_index(errors.argmin(), errors.shape))
        action = action if self._run.of_states else int(steps.action[i])

        def arithmetic(formula: str, value: float) -> Arithmetic:
            paid = float(reward[i, action])
            numbers = f"{paid:.5g} + {gamma:g} × {value:.5g}"
            return Arithmetic(
                int(steps.state[i]), int(steps.action[i]), formula, numbers, td_target(paid, gamma, value)
            )

        return Finding(
            "bootstraps-terminal",
            int(steps.step[i]),
            "A transition ends the episode, yet the update adds the value of the state after the end.",
            arithmetic("Σ p × (r + γ × V(s') unless it ends)", float(onward[way, i, action])),
            arithmetic("Σ p × (r + γ × V(s'))", float(onward[3 + way, i, action])),
        )


class _PastValues:
    """The value of each state at any time in a batch. It brings `table` up to the batch's end."""

    def __init__(self, table: Floats, changes: Any, times: Ints) -> None:
        self._start, values = table.max(axis=1), []
        for state, action, new in changes[["state", "action", "new"]].tolist():
            table[state, action] = new
            values.append(new if table.shape[1] == 1 else table[state].max())
        self._span = int(times.max(initial=0)) + 2
        keys = np.append(-1, changes["state"] * self._span + times)
        order = np.argsort(keys, kind="stable")
        self._keys, self._values = keys[order], np.append(0.0, values)[order]

    def at(self, states: Any, times: Ints) -> Floats:
        wanted = states.astype(np.int64) * self._span + np.minimum(times, self._span - 1)[:, None, None]
        latest = np.searchsorted(self._keys, wanted, side="right") - 1
        written = self._keys[latest] // self._span == states
        return np.asarray(np.where(written, self._values[latest], self._start[states]))
