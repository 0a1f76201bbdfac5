"""The ways of choosing an action. `level` is ε, the temperature, the scale of the noise or UCB's c."""

import math
from collections.abc import Callable
from typing import NamedTuple

from qtui.agents.loop.draws import Bits, below, draw, normal, uniform
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.records import EXPLORED, GREEDY, Choice
from qtui.agents.loop.rows import RowMax, pick_best, row_max_of
from qtui.envs.world import Floats, Ints

# How likely an action with some value is to be chosen, up to a factor that the whole row shares.
Weight = Callable[[float, RowMax, float], float]


class Exploration(NamedTuple):
    """A way of choosing actions, and the weight that it gives each."""

    choose: Callable[..., Choice]  # it names the arguments that it wants, from `arguments.CHOOSING`
    weight: Weight

    def chance(self, row: Floats, action: int, level: float) -> float:
        row_max = row_max_of(row)
        weights = [self.weight(value, row_max, level) for value in row[: row_max.actions]]
        return weights[action] / sum(weights) if sum(weights) else math.nan


@kernel
def expected(row: Floats, weight: Weight, level: float) -> float:
    """Σ π(a)·row[a], where π is the exploring policy."""
    row_max, weighted, total = row_max_of(row), 0.0, 0.0
    for action in range(len(row)):
        if row[action] == row[action]:
            share = weight(row[action], row_max, level)
            weighted += share * row[action]
            total += share
    return weighted / total if total else row_max.best


@kernel
def epsilon_greedy_weight(value: float, row_max: RowMax, epsilon: float) -> float:
    return epsilon / row_max.actions + ((1 - epsilon) / row_max.ties if value == row_max.best else 0.0)


@kernel
def epsilon_greedy(row: Floats, epsilon: float, bits: Bits) -> Choice:
    explores, row_max = uniform(bits) < epsilon, row_max_of(row)
    action = below(bits, row_max.actions) if explores else pick_best(row, row_max, bits)
    chance = epsilon_greedy_weight(row[action], row_max, epsilon)
    return Choice(action, EXPLORED if explores else GREEDY, chance, row_max.ties)


@kernel
def boltzmann_weight(value: float, row_max: RowMax, temperature: float) -> float:
    """Relative to the best action, so it cannot overflow. At temperature 0 only the best have any."""
    gap = value - row_max.best
    if gap < 0 and temperature > 0:
        return math.exp(gap / temperature)
    return 1.0 if gap == 0 else 0.0


@kernel
def boltzmann(row: Floats, level: float, bits: Bits) -> Choice:
    # One pass: each action replaces the choice so far with its share of the weight so far.
    row_max, chosen, chosen_weight, total = row_max_of(row), 0, 0.0, 0.0
    for action in range(len(row)):
        weight = boltzmann_weight(row[action], row_max, level)
        total += weight
        if uniform(draw(bits, action)) * total < weight:
            chosen, chosen_weight = action, weight
    return judged(row, row_max, chosen, chosen_weight / max(total, 1.0))


@kernel
def noise_on(action: int, bits: Bits) -> float:
    return normal(draw(bits, action))


@kernel
def noisy_argmax(row: Floats, level: float, bits: Bits) -> Choice:
    chosen, best, best_noise = 0, -math.inf, 0.0
    for action in range(len(row)):
        noise = noise_on(action, bits)
        value = row[action] + level * noise
        # Noise too small to change the sum still breaks ties fairly.
        if value > best or (value == best and noise > best_noise):
            chosen, best, best_noise = action, value, noise
    return judged(row, row_max_of(row), chosen, math.nan)


@kernel
def ucb_bonus(c: float, tries: int, total: int) -> float:
    """c·√(ln t / N), after `total` choices in its state. An untried action comes first."""
    return c * math.sqrt(math.log(total + 1) / tries) if tries else math.inf


@kernel
def upper_confidence_bound(row: Floats, N: Ints, s: int, level: float, bits: Bits) -> Choice:
    row_max, total = row_max_of(row), 0
    for action in range(len(row)):
        total += N[s, action]
    chosen, best, ties = 0, -math.inf, 0
    for action in range(len(row)):
        bound = row[action] + ucb_bonus(level, N[s, action], total)
        if bound >= best:
            best, ties = bound, ties + 1 if bound == best else 1
            if ties == 1 or below(draw(bits, action), ties) == 0:
                chosen = action
    return judged(row, row_max, chosen, math.nan)


@kernel
def no_formula(value: float, row_max: RowMax, scale: float) -> float:
    return math.nan


@kernel
def judged(row: Floats, row_max: RowMax, action: int, chance: float) -> Choice:
    return Choice(action, GREEDY if row[action] == row_max.best else EXPLORED, chance, row_max.ties)


EXPLORATIONS = {
    "epsilon-greedy": Exploration(epsilon_greedy, epsilon_greedy_weight),
    "boltzmann": Exploration(boltzmann, boltzmann_weight),
    "noise": Exploration(noisy_argmax, no_formula),
    "ucb": Exploration(upper_confidence_bound, no_formula),
}
