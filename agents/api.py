"""The short way in from Python."""

from collections.abc import Mapping
from typing import Any

from qtui.agents.run.run import Run
from qtui.agents.run.sweeper import plans
from qtui.agents.settings import LARGEST
from qtui.agents.setups import set_up
from qtui.agents.user_rules.naming import with_rules_loaded
from qtui.envs.errors import InputError
from qtui.envs.world import Floats


def start(
    world: Any = None,
    *,
    preset: str | None = None,
    options: Mapping[str, Any] | None = None,
    q: Floats | None = None,
    **settings: Any,
) -> Run:
    """A run at step 0. `world` is a name, a Gymnasium id or environment, or a map file.

    `algorithm` is a name, or else your own rule as a `.py` file or a function.
    """
    return set_up(world, preset, options, with_rules_loaded(settings)).start(q)


def train(
    world: Any = None,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    sweeps: int | None = None,
    preset: str | None = None,
    options: Mapping[str, Any] | None = None,
    q: Floats | None = None,
    **settings: Any,
) -> Run:
    """A run after so many episodes or steps; with neither, as many as its preset or world needs.

    A planner takes so many `sweeps`, or else goes on until they converge or are seen not to.
    """
    setup = set_up(world, preset, options, with_rules_loaded(settings))
    if sweeps is not None:
        if not plans(setup.settings):
            raise InputError("Only a planner, such as value-iteration, takes sweeps. Give episodes or steps.")
        episodes = sweeps
    until_settled = episodes is None and steps is None
    if episodes is None:
        episodes = setup.episodes if steps is None else LARGEST
    run = setup.start(q)
    run.advance(steps=LARGEST if steps is None else steps, episodes=episodes, until_settled=until_settled)
    return run
