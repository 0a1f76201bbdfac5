"""How numbers, actions and states are written."""

import math

from qtui.envs.world import Action, World

_ARROWS = {(0, -1): "←", (1, 0): "↓", (0, 1): "→", (-1, 0): "↑"}


def number(value: float) -> str:
    """Enough digits to follow the arithmetic by hand, and no trailing zeros."""
    if 1 <= abs(value) < 1e7:
        return f"{value:.3f}".rstrip("0").rstrip(".")
    return f"{value + 0.0:.4g}"  # the sum turns -0.0 into 0


def operand(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)


def estimate(mean: float, margin: float) -> str:
    """With as many digits as the interval supports."""
    if not margin > 1e-9 * abs(mean):
        return number(mean) if math.isnan(margin) else f"{number(mean)} ± 0"
    decimals = 1 - math.floor(math.log10(margin))
    if decimals > 6 or abs(mean) + margin >= 1e7:
        return f"{mean:.3g} ± {margin:.1g}"
    return f"{mean:.{max(decimals, 0)}f} ± {margin:.{max(decimals, 0)}f}"


def percent(share: float, decimals: int = 1) -> str:
    """With more than `decimals` if it would otherwise read as none or all."""
    nearest = min(share, 1 - share)
    needed = -2 - math.floor(math.log10(nearest)) if nearest > 1e-9 else 0
    return f"{share:.{max(decimals, needed)}%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def action_symbol(action: Action) -> str:
    return _ARROWS.get(action.move, action.name) if action.move else action.name


def symbol(world: World, state: int, action: int) -> str:
    return action_symbol(world.actions_in(state)[action])


def state_name(world: World, state: int) -> str:
    place = world.place(state)
    if not place:
        return str(state)
    if world.is_graph and not place.startswith("("):
        return place
    return f"{state} {place}" if place.startswith("(") else f"{state} ({place})"
