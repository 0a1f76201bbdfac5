"""The world to draw for a script."""

import numpy as np

from qtui.agents.scripts.probe.recorder import Recorder
from qtui.envs.errors import InputError
from qtui.envs.world import Action, World, default_time_limit


def world_of(recorder: Recorder, title: str) -> World:
    """With `observe`, and for environments that qtui cannot open, only the states and actions are known."""
    from qtui.envs.catalog import open_world

    if recorder.axes is None:
        raise InputError("The script has taken no step yet.")
    states, actions = recorder.axes
    if recorder.env is not None and states.closed:
        world = open_world(recorder.env)
        if world.shape == recorder.axes.shape:
            return world
    numbered = states.labels == list(range(len(states)))
    return World(
        name=title,
        title=title,
        actions=tuple(Action(str(label)) for label in actions.labels),
        acts=np.ones(len(states), dtype=np.bool_),
        time_limit=default_time_limit(len(states)),
        state_names=() if numbered else tuple(map(str, states.labels)),
    )
