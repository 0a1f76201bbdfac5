"""Checking a transition table against what the environment really does."""

import math
from collections import Counter, defaultdict

import numpy as np

from qtui.envs.adapters.table import UnusableTable
from qtui.envs.world import Bools, Floats, Live, Model

_STEPS = 10_000
_FEW_RESETS = 300
MANY_RESETS = 20_000
_SURPRISE = 25  # nats: an honest table fails one comparison with a chance under 2·e⁻²⁵


def sampled_start(env: Live, states: int) -> tuple[Floats, bool]:
    """How episodes begin, and whether that is only an estimate rather than a single or an even choice."""
    seen = [env.reset(seed=0), *(env.reset() for _ in range(_FEW_RESETS))]
    if len(set(seen)) > 1:
        seen += [env.reset() for _ in range(MANY_RESETS - len(seen))]
    counts = np.bincount(seen, minlength=states)
    starts = np.count_nonzero(counts)
    even = (counts > 0) / starts
    expected = len(seen) / starts
    chi_square = ((counts[counts > 0] - expected) ** 2 / expected).sum()
    if expected >= 10 and chi_square <= starts + 6 * math.sqrt(2 * starts) + 10:
        return even, False
    return counts / len(seen), True


def check_start(env: Live, start: Floats) -> None:
    counts = np.bincount(
        [env.reset(seed=0), *(env.reset() for _ in range(_FEW_RESETS))], minlength=len(start)
    )
    for state in np.flatnonzero(counts + start):
        if _surprising(counts[state], counts.sum(), start[state]):
            raise UnusableTable("reset() does not follow initial_state_distrib")


def check_steps(env: Live, model: Model, legal: Bools, time_limit: int) -> int | None:
    """Walks where it has been least. Returns the step at which `step` itself cuts episodes, if it does."""
    chooser = np.random.default_rng(0)
    tries = np.where(legal, 0.0, np.inf)
    seen: defaultdict[tuple[int, int], Counter[tuple[int, float, bool]]] = defaultdict(Counter)
    cut_at: set[int] = set()
    longest_uncut = 0
    state, length = env.reset(seed=0), 0
    for _ in range(_STEPS):
        action = int(np.argmin(tries[state] + 2 * chooser.random(len(tries[state]))))
        tries[state, action] += 1
        after, reward, terminated, truncated = env.step(action)
        seen[state, action][after, reward, terminated] += 1
        state, length = after, length + 1
        if truncated:
            cut_at.add(length)
        elif not terminated:
            longest_uncut = max(longest_uncut, length)
        if terminated or truncated or length >= time_limit:
            state, length = env.reset(), 0
    if cut_at and (len(cut_at) > 1 or longest_uncut >= min(cut_at)):
        raise UnusableTable("step() truncates episodes by a rule that is not in P")
    for (state, action), results in seen.items():
        if not _agrees(model, state, action, results):
            raise UnusableTable(f"step() disagrees with P for action {action} in state {state}")
    return min(cut_at, default=None)


def _agrees(model: Model, state: int, action: int, results: Counter[tuple[int, float, bool]]) -> bool:
    chances = model.probability[state, action]
    counts = np.zeros(len(chances), np.int64)
    for (after, reward, ends), count in results.items():
        same = (model.next_state[state, action] == after) & (model.ends[state, action] == ends)
        same &= abs(model.reward[state, action] - reward) <= 1e-6 * abs(reward) + 1e-12
        counts[same] += count
        if _surprising(count, results.total(), chances[same].sum()):
            return False
    return not _surprising(0, results.total(), chances[counts == 0].sum())


def _surprising(count: int, tries: int, chance: float) -> bool:
    """Whether `count` in `tries` is too unlikely at this chance, by the Chernoff bound."""
    surprise = 0.0
    for happened, expected in (count, tries * chance), (tries - count, tries * (1 - chance)):
        if happened:
            surprise += happened * math.log(happened / expected) if expected > 0 else math.inf
    return surprise > _SURPRISE
