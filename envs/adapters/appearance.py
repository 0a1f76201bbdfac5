"""What qtui knows about particular environments: how to draw them and what their actions mean."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium.envs.toy_text import BlackjackEnv, CliffWalkingEnv, FrozenLakeEnv, TaxiEnv

from qtui.envs import blackjack
from qtui.envs.adapters.table import Slips
from qtui.envs.adapters.world_env import WorldEnv
from qtui.envs.maps.building import acting_cells, map_layout
from qtui.envs.maps.grid import GridMap
from qtui.envs.options import MAX_SIDE
from qtui.envs.world import DOWN, LEFT, RIGHT, UP, Action, Bools, Layout, Marker


@dataclass(frozen=True)
class Appearance:
    """How to show an environment: its actions' names, its layout and its states' names."""

    actions: tuple[Action, ...]
    acts: Bools
    layout: Layout | None = None
    state_names: tuple[str, ...] = ()
    slips: Slips = field(default_factory=dict)
    grid: GridMap | None = None  # its letters and action order; the other rules are read from the table


def appearance_of(env: Any) -> Appearance | None:
    return next((appearance(env) for kind, appearance in _APPEARANCES.items() if isinstance(env, kind)), None)


def _grid_appearance(letters: Any, actions: tuple[str, ...]) -> Appearance | None:
    if max(letters.shape) > MAX_SIDE:
        return None
    grid = GridMap(rows=tuple("".join(row) for row in letters), actions=actions)
    slips = {action: [(action - 1) % 4, action, (action + 1) % 4] for action in range(4)}
    return Appearance(grid.moves, acting_cells(grid), map_layout(grid), slips=slips, grid=grid)


def _lake(env: Any) -> Appearance | None:
    letters = np.where(np.isin(env.desc, [b"S", b"G", b"H"]), env.desc, b"F").astype(str)
    return _grid_appearance(letters, ("left", "down", "right", "up") if len(letters) == 1 else ())


def _cliff(env: Any) -> Appearance | None:
    letters = np.where(env._cliff, "C", "F")
    letters.flat[env.start_state_index], letters[-1, -1] = "S", "G"
    return _grid_appearance(letters, ("up", "right", "down", "left"))


def _taxi(env: Any) -> Appearance:
    depots, aboard = "RGYB", 4
    trips = [(passenger, destination) for passenger in range(5) for destination in range(4)]
    rows, columns = np.indices((5, 5))
    states = np.array([env.encode(rows.copy(), columns, *trip) for trip in trips], np.int32)
    markers, captions = [], []
    for passenger, destination in trips:
        waiting = passenger not in (aboard, destination)
        pick_up = [_marker(env.locs[passenger], "P")] if waiting else []
        markers.append((*pick_up, _marker(env.locs[destination], "D")))
        where = "P aboard" if passenger == aboard else f"P at {depots[passenger]}"
        captions.append("delivered" if passenger == destination else f"{where}, D at {depots[destination]}")
    fences = np.argwhere(env.desc[1:-1, 2:-1:2] == b"|").tolist()
    decoded = [env.decode(state) for state in range(states.size)]
    return Appearance(
        actions=(DOWN, UP, RIGHT, LEFT, Action("pick up"), Action("drop off")),
        acts=np.array([passenger != destination for *_, passenger, destination in decoded]),
        layout=Layout(
            cells=("FFFFF",) * 5,
            states=states,
            fences=frozenset((row, column) for row, column in fences),
            markers=tuple(markers),
            captions=tuple(captions),
        ),
        state_names=tuple(
            f"{row},{column} {[*depots, 'in'][passenger]}→{depots[destination]}"
            for row, column, passenger, destination in decoded
        ),
        slips={0: (0, 2, 3), 1: (1, 3, 2), 2: (2, 1, 0), 3: (3, 0, 1)},  # in the rain: ahead, left, right
    )


def _marker(place: tuple[int, int], letter: str) -> Marker:
    return Marker(*place, letter)


def _blackjack(_: Any) -> Appearance:
    acts = [
        (12 if hand.soft else 4) <= hand.total <= 21 and dealer > 0
        for hand, dealer in blackjack.OBSERVED_DEALS
    ]
    return Appearance(blackjack.ACTIONS, np.array(acts), state_names=blackjack.OBSERVED_NAMES)


def _own(env: WorldEnv) -> Appearance:
    return Appearance(env.world.actions, env.world.acts, env.world.layout)


_APPEARANCES: dict[type, Callable[[Any], Appearance | None]] = {
    FrozenLakeEnv: _lake,
    CliffWalkingEnv: _cliff,
    TaxiEnv: _taxi,
    BlackjackEnv: _blackjack,
    WorldEnv: _own,
}
