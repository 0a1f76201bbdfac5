"""Settings that learn each world, and the number of episodes that they need.

A world's defaults are those of Q-learning: its entry in `_BUILT_IN`, or else those of its kind.
A rule that needs something else has an entry in `_BY_RULE`, which adjusts them.
`benchmarks/defaults.py` measures how well they learn.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from qtui.agents.algorithms import PLANNERS, RULES, USER_RULES
from qtui.agents.exact.process import model_of
from qtui.agents.settings import LARGEST_Q, Settings
from qtui.envs.world import World


@dataclass(frozen=True)
class Defaults:
    """Default settings, and the episodes that they need."""

    settings: Mapping[str, Any]
    episodes: int
    suit_all: bool = False  # no rule adjusts them

    def changed(self, episodes: int = 0, **settings: Any) -> "Defaults":
        """With other settings, and at least so many episodes."""
        return replace(self, settings={**self.settings, **settings}, episodes=max(self.episodes, episodes))


def defaults_for(world: World, algorithms: Iterable[str] = ()) -> tuple[Settings, int]:
    """The settings, and the episodes that `train` runs by default.

    Several algorithms share those of the one that needs most episodes, so that they can be compared.
    The settings' own `algorithm` is always Q-learning.
    """
    usual = _built_in(world) or _by_kind(world)
    names = sorted(map(_nearest_built_in, algorithms))
    needs = [_needed_by(name, usual, world) for name in names]
    chosen = max(needs, key=lambda need: (need.episodes, need is not usual), default=usual)
    if names and set(names) <= set(PLANNERS):
        chosen = usual.changed(initial_q=0.0)  # optimism is only for exploring
    if world.gamma is not None:
        chosen = chosen.changed(gamma=world.gamma)
    settings = Settings(**chosen.settings, max_steps=world.time_limit, decay_episodes=chosen.episodes)
    return settings, chosen.episodes


def _nearest_built_in(algorithm: str) -> str:
    """A user's rule starts as Sarsa does if it asks for the next action, and else as Q-learning does."""
    if algorithm not in USER_RULES:
        return algorithm
    return "sarsa" if USER_RULES[algorithm].chooses_first else "q-learning"


def _needed_by(algorithm: str, usual: Defaults, world: World) -> Defaults:
    if algorithm in RULES and RULES[algorithm].heads_for == "fixed policy":
        return _prediction(usual, world)
    needed = _BY_RULE[algorithm](usual, world) if algorithm in _BY_RULE and not usual.suit_all else usual
    return _with_small_bonus(needed, world) if algorithm == "dyna-q-plus" else needed


def _alpha(start: float, floor: float) -> dict[str, Any]:
    return {"alpha": start, "alpha_decay": "exponential", "alpha_floor": floor}


def _epsilon(start: float, floor: float) -> dict[str, Any]:
    return {"epsilon": start, "exploration_decay": "linear", "exploration_floor": floor}


def _slips(world: World) -> bool:
    return bool(world.model and world.model.stochastic)


# Worlds

_ANNEALED = _alpha(0.2, 0.005) | _epsilon(1.0, 0.1)
_LAKE = Defaults(_ANNEALED | {"gamma": 0.99}, 50_000)
_LARGE_LAKE = Defaults(_ANNEALED | _alpha(0.1, 0.002) | {"gamma": 0.997}, 150_000)
_CLIFF = Defaults({"alpha": 0.5, "gamma": 0.95, "epsilon": 0.1}, 500)
_SLIPPERY_CLIFF = Defaults(_ANNEALED | {"gamma": 0.99, "epsilon": 0.3}, 20_000, suit_all=True)
_MAZE = Defaults({"alpha": 0.5, "gamma": 0.95, "epsilon": 0.5}, 5_000)
_FOUR_BY_THREE = Defaults(_ANNEALED | {"gamma": 1.0}, 20_000, suit_all=True)
_BIAS = Defaults({"alpha": 0.1, "gamma": 1.0}, 300, suit_all=True)
_BLACKJACK = Defaults(_alpha(0.03, 0.002) | _epsilon(1.0, 0.05) | {"gamma": 1.0}, 1_000_000, suit_all=True)
_LIVE_BLACKJACK = Defaults(_ANNEALED | {"gamma": 1.0}, 50_000, suit_all=True)
_BINNED = Defaults(_alpha(0.3, 0.03) | _epsilon(0.3, 0.0) | {"gamma": 0.99}, 5_000, suit_all=True)
# A step costs 1 in the valley, so values that start at 0 already make the car try everything.
_CAR = _BINNED.changed(epsilon=0.05)
_POLE = _BINNED.changed(7_000, initial_q=100.0)  # 1 / (1 − γ): the value of never falling

# By name and number of states, since options can change a world's size: without slips, and with them.
_BUILT_IN: dict[tuple[str, int], tuple[Defaults | None, Defaults | None]] = {
    ("corridor", 6): (Defaults({"alpha": 0.1, "gamma": 0.9}, 30, suit_all=True), None),
    ("frozenlake", 16): (replace(_LAKE, suit_all=True), _LAKE),
    ("frozenlake", 64): (replace(_LARGE_LAKE, suit_all=True), _LARGE_LAKE),
    ("frozenlake8x8", 64): (replace(_LARGE_LAKE, suit_all=True), _LARGE_LAKE),
    ("cliffwalking", 48): (_CLIFF, _SLIPPERY_CLIFF),
    ("cliffwalking-slippery", 48): (_CLIFF, _SLIPPERY_CLIFF),
    ("windy", 70): (Defaults({"alpha": 0.5, "gamma": 1.0, "epsilon": 0.1}, 500), None),
    ("maze", 54): (_MAZE, None),
    ("blocking-maze", 54): (_MAZE, None),
    ("shortcut-maze", 54): (_MAZE, None),
    ("four-by-three", 12): (_FOUR_BY_THREE, _FOUR_BY_THREE),
    ("maximization-bias", 3): (_BIAS, _BIAS),
    ("taxi", 500): (Defaults({"alpha": 0.5, "gamma": 0.99, "epsilon": 0.3}, 20_000), None),
    ("blackjack", 294): (None, _BLACKJACK),
    ("blackjack", 704): (_LIVE_BLACKJACK, None),
}

_SMALL, _MEDIUM, _LARGE = 16, 400, 1024  # states


def _built_in(world: World) -> Defaults | None:
    if "desc" in world.options:
        return None
    return _BUILT_IN.get((world.name, world.shape[0]), (None, None))[_slips(world)]


def _by_kind(world: World) -> Defaults:
    if world.bins:
        return _binned(world, world.bins.picture)
    if world.model is None:
        return Defaults(_LAKE.settings, 5_000, suit_all=True)
    if world.is_graph:
        return _without_a_map(world)
    if world.shape[0] > _SMALL:
        return _optimistic(world)
    return _LAKE if _slips(world) else Defaults({"alpha": 0.5, "gamma": 0.95, "epsilon": 0.3}, 5_000)


def _binned(world: World, picture: str) -> Defaults:
    if picture == "pole":  # in the book only a fall pays, and it pays −1
        return _POLE.changed(initial_q=0.0) if world.options.get("sutton_barto_reward") else _POLE
    return _CAR if picture == "car" else _BINNED


def _without_a_map(world: World) -> Defaults:
    """An MDP's rewards may be anywhere and of any size, so it is explored at random, for long enough."""
    from qtui.agents.exact.continuing import is_continuing  # late: a grid's first paint needs no solver

    pairs = int(world.legal[world.acts].sum())
    settings = _alpha(0.2, 0.001) | _epsilon(1.0, 0.01) | {"exploration_decay": "exponential"}
    if is_continuing(world):
        steps = min(max(1_000_000, 20_000 * pairs), 50_000_000)
        return Defaults(settings | {"gamma": 0.9}, max(steps // world.time_limit, 100), suit_all=True)
    return Defaults(settings | {"gamma": 0.99}, min(max(50_000, 1000 * pairs), 1_000_000), suit_all=True)


def _optimistic(world: World) -> Defaults:
    """Random moves may never find a far goal. Values that start high make the agent try everything."""
    states = world.shape[0]
    # Few enough random moves that a walk across the map can survive them.
    epsilon = _rounded(min(0.1, 0.5 / math.sqrt(states)))
    shared = {"initial_q": _best_reward(world), "epsilon": epsilon}
    if _slips(world):
        # The safest way over ice is a long one, and a discount would trade it for a quicker risk.
        gamma = 0.997 if states <= 64 else 0.999 if states <= 256 else 0.9995
        alpha = _alpha(0.2 if states <= 256 else 0.1, 0.01)
        episodes = max(100_000, min(1000 * states, 400_000), 10 * states)
        return Defaults(shared | alpha | _epsilon(epsilon, epsilon / 10) | {"gamma": gamma}, episodes)
    if states > _LARGE:
        return Defaults(shared | {"alpha": 1.0, "gamma": 0.999}, 5 * states)
    return Defaults(shared | {"alpha": 0.5, "gamma": 0.99}, max(2_000, 20 * states))


@lru_cache(maxsize=2)  # the time-lapse asks with every key
def _best_reward(world: World) -> float:
    model = model_of(world)
    return min(float(model.reward.max(initial=0, where=model.probability > 0)), LARGEST_Q)


def _rounded(number: float) -> float:
    return float(f"{number:.1g}")


# Rules


def _on_policy(usual: Defaults, world: World) -> Defaults:
    """On ice, a rule that allows for its own random moves finds the best policy only once they are rare."""
    if not _slips(world) or _starts_high(usual):
        return usual
    return usual.changed(exploration_decay="exponential", exploration_floor=0.01)


def _sarsa(usual: Defaults, world: World) -> Defaults:
    """A target that depends on the next move is noisy even without slips, so α has to fall."""
    if _slips(world):
        return _on_policy(usual, world)
    settling = usual.changed(_by_size(world, 50, least=2_000), **_alpha(0.5, 0.005))
    epsilon = Settings(**usual.settings).epsilon
    floor = _rounded(epsilon / 5) if _starts_high(usual) else 0.1
    return settling.changed(**_epsilon(epsilon, floor)) if floor < epsilon else settling


def _small_steps(usual: Defaults, world: World) -> Defaults:
    """Where one piece of bad luck moves many values, α has to be small from the start."""
    if not _slips(world):
        return _sarsa(usual, world).changed(_by_size(world, 100, least=10_000), alpha=0.1)
    if _starts_high(usual):
        return usual.changed(500_000, **_alpha(0.05, 0.002))
    return _on_policy(usual, world)


def _double_q(usual: Defaults, world: World) -> Defaults:
    """Its estimates err on the low side, so it gives up on a good move unless it is made to try again."""
    careful = _small_steps(usual, world)
    if _slips(world):
        return careful if _starts_high(usual) else usual
    if not _starts_high(usual):
        return careful.changed(**_epsilon(0.3, 0.02))
    return _faintly_optimistic(careful) if world.shape[0] > _MEDIUM else careful.changed(alpha=0.5)


def _monte_carlo(usual: Defaults, world: World) -> Defaults:
    """Whole returns are the noisiest targets, and only a random move can show that another is better."""
    if _slips(world) and _starts_high(usual):
        return usual.changed(1_000_000, **_alpha(0.05, 0.0005), **_epsilon(0.1, 0.01), initial_q=0.0)
    if _slips(world):
        return usual.changed(6 * usual.episodes, **_alpha(0.02, 0.0005), **_epsilon(1.0, 0.05))
    careful = _small_steps(usual, world).changed(_by_size(world, 500, least=50_000))
    if _starts_high(usual):
        return _faintly_optimistic(careful).changed(**_epsilon(0.1, 0.01))
    return careful.changed(**_epsilon(0.5, 0.05))


def _dyna_q(usual: Defaults, world: World) -> Defaults:
    """Its model keeps only the latest slip and replays it often, so α must be tiny to average many."""
    if not _slips(world):
        return usual
    tiny = _alpha(0.001, 0.0001) | _epsilon(0.1, 0.05)
    return usual.changed(400_000, **tiny, initial_q=_best_reward(world))


def _prioritized_sweeping(usual: Defaults, world: World) -> Defaults:
    """Its model averages the slips, so α need not, and it has only to see each move often enough."""
    if not _slips(world):
        return usual
    whole_steps = {"alpha": 1.0, "alpha_decay": "constant", "alpha_floor": 0.0, "theta": 1e-5}
    if _starts_high(usual):  # one unlucky slip ends a move's optimism, so it has to be tried again by chance
        return Defaults({**usual.settings, **whole_steps, **_epsilon(1.0, 0.05)}, usual.episodes // 2)
    return Defaults({**usual.settings, **whole_steps}, usual.episodes // 20)


def _with_small_bonus(usual: Defaults, world: World) -> Defaults:
    """Dyna-Q+ is paid at every step of a detour, which must not come to more than the goal is worth."""
    return usual.changed(kappa=0.0001 if world.change else 1e-8)


def _prediction(usual: Defaults, world: World) -> Defaults:
    """V is a mean, so α has to fall until the noise averages out. Optimism would only be an error."""
    settings = _alpha(0.1, 0.0005) | {"gamma": usual.settings["gamma"]}
    return Defaults(settings, _by_size(world, 100, least=20_000))


def _by_size(world: World, each: int, least: int) -> int:
    """So many episodes for each state, within what takes a few seconds."""
    return min(max(least, each * world.shape[0]), 250_000)


def _starts_high(usual: Defaults) -> bool:
    return bool(usual.settings.get("initial_q"))


def _faintly_optimistic(usual: Defaults) -> Defaults:
    """Any value above 0 draws the agent to untried moves. A tiny one does not hide the first success."""
    return usual.changed(initial_q=usual.settings["initial_q"] / 1000)


_BY_RULE: dict[str, Callable[[Defaults, World], Defaults]] = {
    "sarsa": _sarsa,
    "expected-sarsa": _on_policy,
    "double-q": _double_q,
    "n-step-sarsa": _small_steps,
    "sarsa-lambda": _small_steps,
    "q-lambda": _small_steps,
    "monte-carlo": _monte_carlo,
    "dyna-q": _dyna_q,
    "dyna-q-plus": _dyna_q,
    "prioritized-sweeping": _prioritized_sweeping,
}
