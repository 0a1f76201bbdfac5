"""From a map to a world, for all cells at once."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qtui.envs.errors import InputError
from qtui.envs.maps.grid import STANDARD_LETTERS, GridMap
from qtui.envs.maps.writing import to_toml
from qtui.envs.tables import MAX_OUTCOMES, blank_model, goal_notes, tidied
from qtui.envs.world import EXIT, Bools, Event, Ints, Layout, Model, World, default_time_limit

Offset = tuple[int, int]


def map_world(grid: GridMap, *, name: str = "map", title: str = "Map") -> World:
    model = map_model(grid)
    return World(
        name=name,
        title=title,
        actions=grid.moves,
        acts=acting_cells(grid),
        time_limit=grid.max_steps or default_time_limit(len(model.start)),
        model=model,
        layout=map_layout(grid),
        own_actions=dict.fromkeys(np.flatnonzero(_exits(grid)).tolist(), (EXIT,)),
        map_text=to_toml(grid),
        notes=goal_notes(model),
    )


def map_layout(grid: GridMap) -> Layout:
    height, width = grid.shape
    return Layout(
        cells=grid.rows,
        states=np.arange(height * width, dtype=np.int32).reshape(1, height, width),
        wind=grid.wind,
        rewards={letter: grid.reward_of(letter) for letter in grid.cells},
    )


def acting_cells(grid: GridMap) -> Bools:
    return _by_cell(grid, lambda letter: letter not in "#C" and (grid.exit or not grid.ends_at(letter)))


def _exits(grid: GridMap) -> Bools:
    """The cells in which the only action is to leave."""
    return _by_cell(grid, lambda letter: grid.exit and grid.ends_at(letter))


def cell_events(grid: GridMap) -> NDArray[np.uint8]:
    """What happens on entering each cell, or on leaving it if it is an exit."""

    def event(letter: str) -> Event:
        if letter in "GHC":
            return {"G": Event.GOAL, "H": Event.HOLE, "C": Event.CLIFF}[letter]
        if not grid.ends_at(letter):
            return Event.NOTHING
        if grid.reward_of(letter) > 0:
            return Event.GOAL
        return Event.HOLE if grid.reward_of(letter) < min(0, grid.step_reward) else Event.END

    return _by_cell(grid, event).astype(np.uint8)


def map_model(grid: GridMap) -> Model:
    grid.check_start()
    starts = np.flatnonzero(_by_cell(grid, lambda letter: letter == "S"))
    rewards = _by_cell(grid, grid.reward_of).astype(np.float64)
    ends, events = _by_cell(grid, grid.ends_at), cell_events(grid)
    acts, exits = acting_cells(grid), _exits(grid)
    acting = np.flatnonzero(acts & ~exits)
    ways = [list(_ways(grid, action)) for action in range(len(grid.moves))]
    landings = _landings(grid, {move for way in ways for _, move, _ in way})
    # A fall has one outcome for each start.
    returns = starts if Event.CLIFF in events else starts[:1]
    shape = (len(acts), len(ways), len(ways[0]) * len(returns))
    if np.prod(shape) > MAX_OUTCOMES:
        most = MAX_OUTCOMES // (len(acts) * len(ways) * len(ways[0]))
        raise InputError(f"With cliffs, a map of this size can have {most} starts; it has {len(starts)}.")
    model = blank_model(*shape)
    model.start[starts] = 1 / len(starts)
    # Every column leaves an exit, for the sake of Gymnasium, where all states have the same actions.
    model.reward[exits], model.event[exits] = rewards[exits, None, None], events[exits, None, None]
    rewards[exits], ends[exits], events[exits] = grid.step_reward, False, Event.NOTHING
    for action, way in enumerate(ways):
        for index, (chance, move, moved) in enumerate(way):
            landing = landings[move][acting, None]
            falls = events[landing] == Event.CLIFF
            outcomes = np.s_[acting, action, index * len(returns) : (index + 1) * len(returns)]
            model.probability[outcomes] = chance * np.where(falls, 1 / len(returns), returns == returns[0])
            model.next_state[outcomes] = np.where(falls, returns, landing)
            model.reward[outcomes] = np.where(landing == acting[:, None], grid.step_reward, rewards[landing])
            model.ends[outcomes] = ends[landing]
            model.event[outcomes] = events[landing]
            model.moved[outcomes] = moved
    return tidied(model, acts) if len(returns) > 1 else model


def _ways(grid: GridMap, action: int) -> Iterable[tuple[float, Offset, int]]:
    """The chance, the move and the action it amounts to, in the order of Gymnasium's slippery tables."""
    moves = [each.move for each in grid.moves if each.move]
    down, right = moves[action]
    first, last = sorted([(right, down), (-right, -down)], key=lambda side: side != moves[action - 1])
    for chance, move in (grid.slip / 2, first), (1 - grid.slip, (down, right)), (grid.slip / 2, last):
        if chance > 0:
            yield chance, move, moves.index(move) if move in moves else action


def _landings(grid: GridMap, moves: Iterable[Offset]) -> dict[Offset, Ints]:
    """Where each move leads from each cell: across first, then up or down as far as the walls allow."""
    height, width = grid.shape
    walls = _by_cell(grid, lambda letter: letter == "#").reshape(height, width)
    rows, columns = np.indices((height, width))
    top = np.maximum.accumulate(np.where(walls, rows + 1, 0))
    bottom = np.minimum.accumulate(np.where(walls, rows - 1, height - 1)[::-1])[::-1]
    wind = np.array(grid.wind or 0)
    landings = {}
    for down, right in moves:
        column = (columns + right).clip(0, width - 1)
        column = np.where(walls[rows, column], columns, column)
        row = (rows + down - wind).clip(top[rows, column], bottom[rows, column])
        landings[down, right] = (np.where(walls, rows, row) * width + column).ravel()
    return landings


def _by_cell(grid: GridMap, meaning: Callable[[str], Any]) -> NDArray[Any]:
    letters = sorted([*STANDARD_LETTERS, *grid.cells])
    by_code = np.zeros(128, np.intp)
    by_code[[ord(letter) for letter in letters]] = range(len(letters))
    codes = np.frombuffer("".join(grid.rows).encode(), np.uint8)
    return np.array([meaning(letter) for letter in letters])[by_code][codes]
