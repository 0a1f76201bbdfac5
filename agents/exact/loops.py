"""Which loops a process has. At γ = 1 they decide whether its values converge."""

import numpy as np

from qtui.agents.exact.process import Process, has_any
from qtui.agents.progress import Progress
from qtui.envs.graph import components, grouped
from qtui.envs.world import Bools


def repeatable(process: Process, actions: Bools, progress: Progress) -> Bools:
    """Those of `actions` that a policy made of them can take again and again for ever."""
    actions = actions & (process.ending == 0)
    while True:
        progress()
        actions = _without_dead_ends(process, actions)
        used = actions.ravel()[process.cell]
        label = components(process.source[used], process.target[used], len(actions))
        one_way = used & (label[process.source] != label[process.target])
        if not one_way.any():
            return actions
        actions.flat[process.cell[one_way]] = False


def sure_to_end(process: Process, progress: Progress) -> Bools:
    """The actions after which some policy ends the episode for certain."""
    actions = process.allowed
    while True:
        progress()
        can_end = np.isfinite(process.steps_to(has_any(actions & (process.ending > 0)), actions))
        if not actions[~can_end].any():
            return actions
        actions = _without_dead_ends(process, actions & can_end[:, None])


def _without_dead_ends(process: Process, actions: Bools) -> Bools:
    """Drop each action that can lead to a state with none left."""
    states, width = actions.shape
    used = actions.ravel()[process.cell]
    bounds, cells_into = grouped(process.target[used], process.cell[used], states)
    kept: list[bool] = actions.ravel().tolist()
    left: list[int] = actions.sum(axis=1).tolist()
    dead = [state for state in range(states) if not left[state]]
    for state in dead:
        for cell in cells_into[bounds[state] : bounds[state + 1]]:
            if kept[cell]:
                kept[cell] = False
                left[cell // width] -= 1
                if not left[cell // width]:
                    dead.append(cell // width)
    return np.array(kept).reshape(states, width)
