"""Which settings a run reads, given its algorithm, way of exploring and decays."""

from collections.abc import Mapping
from typing import Any

import msgspec

from qtui.agents.algorithms import PLANNERS, RULES
from qtui.agents.settings import LEVEL_OF, Settings

_EXPLORING = {"exploration", "exploration_decay", "exploration_floor", *LEVEL_OF.values()}
_DECAY_OF = {"alpha_floor": "alpha_decay", "exploration_floor": "exploration_decay"}


def is_used(name: str, settings: Settings | Mapping[str, Any]) -> bool:
    """Whether a run reads the setting. A mapping, such as a half-filled form, need not be valid."""
    chosen = msgspec.structs.asdict(settings) if isinstance(settings, Settings) else settings
    if planner := PLANNERS.get(chosen["algorithm"]):
        return name in ("algorithm", "gamma", "initial_q", *planner.settings)
    if name in _EXPLORING and RULES.get(chosen["algorithm"]) and RULES[chosen["algorithm"]].choose:
        return False
    if name == "alpha":
        return bool(chosen["alpha_decay"] != "visits")
    if name in _DECAY_OF:
        return bool(chosen[_DECAY_OF[name]] != "constant")
    if name == "decay_episodes":
        decays = (chosen[decay] for decay in _DECAY_OF.values() if is_used(decay, chosen))
        return any(decay in ("linear", "exponential") for decay in decays)
    users = users_of(name)
    return not users or any(chosen[kind] == choice for kind, choice in users)


def users_of(name: str) -> list[tuple[str, str]]:
    """The choices that have this as a setting of their own, such as ("algorithm", "dyna-q")."""
    users = [("algorithm", key) for key, rule in (RULES | PLANNERS).items() if name in rule.settings]
    return users + [("exploration", key) for key, level in LEVEL_OF.items() if level == name]
