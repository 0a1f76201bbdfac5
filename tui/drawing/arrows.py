"""The arrows for a state's best actions, with ties shown as ties."""

from collections.abc import Sequence

import numpy as np

from qtui.agents.greedy import preferred_actions
from qtui.agents.notation import action_symbol
from qtui.envs.world import Action, World

HEADS = dict(zip("←↓→↑", "◀▼▶▲", strict=True))  # in place of arrows, on a line


def shown_actions(world: World, state: int, row: Sequence[float]) -> list[int]:
    """The actions to show as best: none where there is no choice, or where all are equal."""
    allowed = world.legal[state, : len(row)] & world.acts[state]
    return [int(action) for action in preferred_actions(np.asarray(row), allowed).nonzero()[0]]


def sign(action: Action) -> str:
    """An action in one character."""
    text = action_symbol(action)
    return text[-1] if text[-1].isdigit() else text[0].lower()


def arrows(world: World, state: int, row: Sequence[float], width: int) -> str:
    return spelled([world.actions_in(state)[action] for action in shown_actions(world, state, row)], width)


def spelled(best: Sequence[Action], width: int) -> str:
    """The best actions, or `=` for a tie that there is no room to spell out."""
    if len(best) == 1 and len(action_symbol(best[0])) <= width:
        return action_symbol(best[0])
    return "".join(map(sign, best)) if len(best) <= width else "="
