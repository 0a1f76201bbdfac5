"""Driving the agent core in tests, and comparing what it holds."""

from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from qtui.agents.loop import compiler
from qtui.agents.run.history import BUDGET
from qtui.agents.run.learner import Learner
from qtui.agents.run.run import Run
from qtui.agents.setups import set_up


@cache
def _setup(world, preset, options):
    return set_up(world, preset, dict(options))


def new_run(world=None, *, preset=None, options=None, q=None, budget=BUDGET, **changes):
    """As `start`, but each world is opened once."""
    setup = _setup(world, preset, tuple((options or {}).items()))
    return Run.start(setup.world, setup.settings.changed(**changes), q, budget)


def trained(seeds, world=None, *, episodes=None, preset=None, options=None, **changes):
    """A run for each of the first `seeds` seeds, compiled."""
    episodes = episodes or _setup(world, preset, tuple((options or {}).items())).episodes
    for seed in range(seeds):
        run = new_run(world, preset=preset, options=options, seed=seed, **changes)
        run.warm_up()
        run.advance(episodes=episodes)
        yield run


@contextmanager
def interpreted():
    """Compiled loops are kept for the whole process, so this hides those of earlier tests too."""
    with patch.object(compiler, "ready", lambda key: None), patch.object(Learner, "compile"):
        yield


def each_step(run, steps):
    """The table before each step, and the frame after it."""
    for _ in range(steps):
        before = run.q
        run.advance(steps=1)
        yield before, run.frame()


def all_shown(run):
    """Everything about the present step, to the bit."""
    frame = run.frame()
    arrays = frame.q, frame.visits, frame.curve.returns, frame.curve.steps, *frame.tables.values()
    return {
        "arrays": [array.tobytes() for array in arrays],
        "recent": frame.recent.tolist(),
        "settings": frame.settings,
        "cells": frame.world.layout and frame.world.layout.cells,
        "cursor": _plain(frame.cursor),
        "update": _plain(frame.update),
        "explanation": str(frame.explanation),
    }


def _plain(value):
    """Nested tuples of numbers, in a form where NaN equals NaN."""
    if isinstance(value, tuple):
        return [_plain(part) for part in value]
    return value if value is None else float(value).hex()
