"""Mistakes in how actions are chosen. Each needs evidence that chance gives less than once in a million."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from qtui.agents.loop.records import Records
from qtui.agents.scripts.checker.findings import Finding
from qtui.agents.scripts.checker.samples import Samples, across, at
from qtui.envs.world import Bools, Floats, Ints

SURE = 5.5  # standard deviations
SURE_ODDS = math.log(1e6)
BINS = 64
MOST_KEPT = 100_000

CHOICE = np.dtype(
    [
        ("step", np.int64),
        ("episode", np.int64),
        ("state", np.int32),
        ("best", np.uint64),  # a bit for each best action
        ("guessed", np.bool_),
        ("partial", np.bool_),  # the row has some of its entries, but not all
        ("visits", np.int32),  # to the state
        ("gap", np.float32),  # from the best value to the mean of the others
        ("chance", np.float32),  # that a random action is not a best one: 0 if all are tied
        ("action", np.int16),
        ("first", np.bool_),  # it is what argmax gives
        ("greedy", np.bool_),
        ("zero", np.bool_),  # the row holds one
    ]
)


class Choices:
    """A run's choices: all of them at first, then fewer and fewer of the later ones."""

    def __init__(self) -> None:
        self._parts: list[Records] = []
        self._kept = 0
        self._batches = 0
        self._tried: dict[int, int] = {}  # by state: a bit for each action

    def add(self, s: Samples) -> None:
        actions = s.row.shape[1]
        for cell in np.flatnonzero(np.bincount(s.cell)).tolist():
            self._tried[cell // actions] = self._tried.get(cell // actions, 0) | 1 << cell % actions % 64
        self._batches += 1
        if self._batches % 2 ** (self._kept // MOST_KEPT * 2):
            return
        best = across(np.maximum, s.row)
        others = across(np.add, (s.row < best[:, None]).astype(np.int64))
        part = np.empty(len(s), CHOICE)
        part["step"], part["episode"], part["action"] = s.step, s.episode, s.action
        others -= (actions - s.present) * (others > 0)  # missing entries were given the row's worst value
        part["visits"], part["chance"] = s.state_visits, others / np.maximum(s.present, 1)
        part["gap"] = (best * actions - across(np.add, s.row)) / np.maximum(others, 1)
        part["first"], part["greedy"] = s.action == s.row.argmax(axis=1), at(s.row, s.action) == best
        bits = np.uint64(1) << (np.arange(actions, dtype=np.uint64) % np.uint64(64))
        part["best"] = across(np.bitwise_or, (s.row == best[:, None]) * bits)
        part["state"], part["guessed"] = s.state, (s.present < actions) & (others > 0)
        part["partial"] = (s.present > 0) & (s.present < actions)
        part["zero"] = across(np.logical_or, s.row == 0)
        # Sarsa chooses before it updates, so after staying put its row has changed since the choice.
        stale = np.roll((s.changed & (s.state == s.next_state) & ~s.last), 1)
        self._parts.append(part[~stale])
        self._kept += len(part)

    def made(self) -> Records:
        choices = np.concatenate([np.empty(0, CHOICE), *self._parts])
        tried = np.zeros(max(self._tried, default=0) + 1, np.uint64)
        tried[list(self._tried)] = list(self._tried.values())
        # A best action that is never tried in its state may be one that the script forbids there.
        return choices.compress((choices["best"] & tried[choices["state"]]) != 0)

    def random_share(self) -> float | None:
        """The ε that would explain the last quarter of the choices; None if too few of them can tell."""
        choices = self.made()
        if not len(choices):
            return None
        first, last = choices["step"][[0, -1]]
        late = choices[(choices["step"] >= last - (last - first) / 4) & (choices["chance"] > 0)]
        return min(1.0, _randomness(late)[0]) if len(late) >= 20 else None


def while_learning(choices: Records, actions: int, epsilon: float | None, understood: bool) -> Finding | None:
    """Unless its updates are understood, a script may be greedy in something other than this table."""
    return (
        _ignores_table(choices, actions)
        or _random_if_any_zero(choices)
        or _mostly_random(choices, actions, epsilon, 0.4 if understood else 0.75)
    )


def _ignores_table(choices: Records, actions: int) -> Finding | None:
    """Exploring spreads over the actions. Leaving the best nearly always for one and the same does not."""
    late = choices[len(choices) * 3 // 4 :]
    late = late[late["chance"] > 0]
    wandered = late[~late["greedy"]]
    if actions < 3 or len(wandered) < max(200, len(late) / 2):
        return None
    counts = np.bincount(wandered["action"])
    action = int(counts.argmax())
    if counts[action] < 0.95 * len(wandered) or len(np.unique(wandered["state"])) < 3:
        return None
    message = (
        f"The choices stop following the table: {counts[action] / len(late):.0%} of the last quarter take "
        f"action {action} though another has a higher value. A softmax that overflows to NaN does that."
    )
    return Finding("ignores-table", int(wandered["step"][0]), message)


def never_taken(choices: Records, taken: set[int], actions: int) -> Iterator[Finding]:
    """Only a script that explores can be blamed for missing an action."""
    explored = choices["step"][~choices["first"]]
    needed = 25 * actions
    if len(explored) >= needed and (missing := [str(a) for a in range(actions) if a not in taken]):
        message = (
            f"Action {' and '.join(missing)} is never tried, in {len(explored):,} choices that explored."
        )
        yield Finding("action-never-taken", int(explored[0]), message)


def without_reward(choices: Records, actions: int) -> Iterator[Finding]:
    """For a script that ended without ever seeing a reward."""
    episodes = len(np.unique(choices["episode"]))
    if episodes < 20 or actions < 2:
        return
    chance = 1 - 1 / actions
    strayed = ~choices["first"]
    late = strayed[len(strayed) // 2 :]
    tied = choices[choices["chance"] == 0]
    if late.mean() / chance < 0.06:
        for count in 2 ** np.arange(3, max(3, int(math.log2(len(late))) + 1)):
            if strayed[:count].mean() / chance > 0.25 and _surprise(strayed[:count], late) > SURE:
                quiet = np.convolve(strayed, np.ones(50), "valid") / 50 / chance < 0.06
                message = (
                    f"Exploration had all but stopped before any reward was seen, so {episodes:,} episodes "
                    "taught nothing: ε decays too fast"
                    + (", and ties go to the first action." if len(tied) else ".")
                )
                yield Finding("stopped-exploring", int(choices["step"][quiet.argmax()]), message)
                return
    share = tied["first"].mean() if len(tied) >= 100 else 0
    if share > 1 - 0.65 * chance and (share - 1 / actions) * math.sqrt(len(tied) * actions / chance) > SURE:
        message = (
            f"When all actions tie, the first is taken {share:.0%} of the time, as argmax does. "
            f"That keeps the agent from exploring: {episodes:,} episodes found no reward."
        )
        yield Finding("first-argmax", int(tied["step"][tied["first"].argmax()]), message)


def _mostly_random(choices: Records, actions: int, epsilon: float | None, high: float) -> Finding | None:
    # A row with a single entry only looks tied: a script may rightly keep to that entry.
    open_, tied = choices[choices["chance"] > 0], choices[(choices["chance"] == 0) & ~choices["partial"]]
    late = open_[len(open_) // 2 :]
    if len(late) >= 50:
        level, error = _randomness(late)
        earlier, _ = _randomness(open_[: len(open_) // 2])
        if (
            epsilon is not None
            and level - SURE * error > max(2 * epsilon, epsilon + 0.25)
            and earlier < level + 0.1
        ):
            message = (
                f"About {min(level, 1):.0%} of the choices are random, where ε is {epsilon:g}: "
                "the ε test may be the wrong way round."
            )
            return Finding("mostly-random", int(open_["step"][open_["greedy"].argmin()]), message)
    # Leaving argmax's action bounds randomness from above, as ties may be broken at random.
    for early, later in ((choices, late), (open_, late), (tied, tied[len(tied) // 2 :])):
        if len(later) < 50:
            continue
        wandered = ~later["greedy"] if later is late else ~later["first"]
        level = _randomness(late)[0] if later is late else wandered.mean() / (1 - 1 / actions)
        early = early[early["step"] < later["step"][0]]
        for count in (len(early) // part for part in (2, 8, 32, 128)):
            head = early[:count]
            before = (~head["first"]).mean() / (1 - 1 / actions) if count >= 20 else 1
            rises = level > high and before < min(0.6 * level, min(level, 1) - 0.3)
            if (
                rises
                and _surprise(wandered, ~head["first"]) > SURE
                and (len(late) < 50 or _blind(late, actions))
            ):
                message = (
                    f"Randomness rises as the script learns, from about {before:.0%} of its choices to "
                    f"{min(level, 1):.0%}. The ε test may be the wrong way round."
                )
                return Finding("mostly-random", int(later["step"][wandered.argmax()]), message)
    return None


def _blind(choices: Records, actions: int) -> bool:
    """Dice repeat a state's last exploring action as often as any other. Confidence bounds shun it."""
    by_state = choices[np.argsort(choices["state"], kind="stable")]
    previous, following = by_state[:-1], by_state[1:]
    again = (previous["state"] == following["state"]) & ~previous["greedy"]
    repeats = np.count_nonzero(again & (previous["action"] == following["action"]))
    due = np.count_nonzero(again) * min(1, _randomness(choices)[0]) / actions
    return bool(repeats >= max(0.4 * due, 0.9 * due - 3 * math.sqrt(due)))


def _random_if_any_zero(choices: Records) -> Finding | None:
    """The zeros must explain the random choices far better than any sound way of exploring less and less."""
    open_ = choices[choices["chance"] > 0]
    zero = open_["zero"]
    if min(np.count_nonzero(zero), np.count_nonzero(~zero)) < 10:
        return None
    level, usual = _randomness(open_[zero])[0], _randomness(open_[~zero])[0]
    if level < 0.75 or usual > level - 0.25 or any(_gain(open_, x) < SURE_ODDS for x in _confidences(open_)):
        return None
    # An ε that drops all at once at some count of visits is rare, so it takes less to rule it out.
    if _gain(open_, open_["visits"].astype(np.float64)) < math.log(100):
        return None
    message = (
        f"About {min(level, 1):.0%} of the choices are random where the state's row holds a zero, "
        f"and {usual:.0%} in other rows. The test for an untried state may be wrong."
    )
    return Finding("random-if-any-zero", int(open_["step"][(zero & ~open_["greedy"]).argmax()]), message)


def _confidences(choices: Records) -> Iterator[Floats]:
    """What randomness may rightly fall with: ε by time or by state, Boltzmann, noise, confidence bounds."""
    age, visits = np.log(choices["step"] - choices["step"][0] + 1.0), np.log(choices["visits"] + 1.0)
    gap = np.log(np.maximum(choices["gap"], 1e-37))
    yield from (age, np.floor(visits / math.log(2)), gap, age + visits, gap + visits, gap + visits / 2)
    yield from (gap + power * age for power in (0.5, 1, 2, 4, 8))


def _gain(choices: Records, confidence: Floats) -> float:
    """The log of the odds by which "rows with a zero are all random" improves on falling with confidence."""
    zero, wandered = choices["zero"], ~choices["greedy"]
    chance = choices["chance"].astype(np.float64)
    edges = [np.quantile(confidence[rows], np.linspace(0, 1, BINS)) for rows in (zero, ~zero)]
    bins = np.searchsorted(np.unique(edges), confidence)
    sound = _falling(bins, wandered, chance)
    mistaken = np.ones(len(choices))
    mistaken[~zero] = _falling(bins[~zero], wandered[~zero], chance[~zero])
    with_zeros, without = (np.where(wandered, x * chance, 1 - x * chance) for x in (mistaken, sound))
    return float(np.log(with_zeros / without).sum())


def _falling(bins: Ints, wandered: Bools, chance: Floats) -> Floats:
    """The ε of each choice that fits best and never rises from bin to bin: isotonic regression."""
    from scipy.optimize import isotonic_regression

    bins = np.unique(bins, return_inverse=True)[1]
    hits, possible = np.bincount(bins, wandered), np.bincount(bins, chance)
    levels = isotonic_regression(hits / possible, weights=possible, increasing=False).x
    return np.asarray(np.clip(levels, 1e-9, 1)[bins])


def _randomness(choices: Records) -> tuple[float, float]:
    """The ε that these choices show, and a bound on its standard error."""
    possible = float(choices["chance"].sum(dtype=np.float64))
    return np.count_nonzero(~choices["greedy"]) / possible, 0.5 * math.sqrt(len(choices)) / possible


def _surprise(more: Bools, fewer: Bools) -> float:
    """By how many standard deviations the first share exceeds the second, by their likelihood ratio."""

    def likelihood(marks: Any) -> float:
        hits = np.count_nonzero(marks)
        return sum(n * math.log(n / len(marks)) for n in (hits, len(marks) - hits) if n)

    ratio = likelihood(more) + likelihood(fewer) - likelihood(np.concatenate([more, fewer]))
    return math.copysign(math.sqrt(2 * max(ratio, 0)), more.mean() - fewer.mean())
