"""Sutton & Barto, Example 6.7: going left loses on average, but the best of many noisy guesses looks good."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from qtui.envs.builtin.entry import Entry
from qtui.envs.options import MAX_REWARD, Options, Reward, whole
from qtui.envs.tables import blank_model
from qtui.envs.world import LEFT, RIGHT, Action, Event, World, default_time_limit

A, B, END = range(3)


class BiasOptions(Options, frozen=True, kw_only=True):
    """The number of actions in state B, and the distribution of their rewards."""

    actions: Annotated[int, whole(2, 100)] = 10
    mean: Reward = -0.1
    deviation: Annotated[float, Meta(ge=0, le=MAX_REWARD, description="a number from 0 to 1e12")] = 1.0


def _build(options: BiasOptions) -> World:
    model = blank_model(3, options.actions, 1)
    model.start[A] = 1
    model.next_state[:] = END
    model.event[[A, B]] = Event.END
    model.next_state[A, 0], model.ends[A, 0], model.event[A, 0] = B, False, Event.NOTHING
    model.reward[B], model.spread[B] = options.mean, options.deviation
    return World(
        name="maximization-bias",
        title="Maximization bias",
        actions=tuple(Action(f"b{number}") for number in range(1, options.actions + 1)),
        acts=np.array([True, True, False]),
        time_limit=default_time_limit(3),
        model=model,
        own_actions={A: (LEFT, RIGHT)},
        state_names=("A", "B", "end"),
    )


MAXIMIZATION_BIAS = Entry(
    "Noisy rewards make a losing move look good (Sutton & Barto, Example 6.7)", BiasOptions, _build
)
