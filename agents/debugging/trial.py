"""A test of the greedy policy: one episode to watch, and what many would show. Nothing is learned."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qtui.agents.explain.explanation import what_happened
from qtui.agents.loop import dynamics
from qtui.agents.loop.draws import CHOICES, TESTS, below, draw, stream
from qtui.agents.loop.rows import greedy
from qtui.agents.notation import counted, number
from qtui.agents.run.env_replay import EnvReplay
from qtui.agents.settings import LARGEST, Settings
from qtui.agents.timeline.effects import Transition
from qtui.envs.world import Event, Floats, World

_LONGEST = 20_000  # steps of an episode that are followed
_LIVE_EPISODES, _LIVE_STEPS = 1000, 20_000  # a live world is sampled up to either


class Trial(NamedTuple):
    """A test of the greedy policy: one episode's steps, and the means over all episodes."""

    path: list[Transition]
    loops: bool  # the policy can reach a state from which it never ends
    certain: bool  # every episode is this one
    mean_return: float
    mean_steps: float
    success_rate: float | None
    sampled: int = 0  # the episodes behind the means; 0 if they are exact

    @property
    def summary(self) -> str:
        last, total = self.path[-1], sum(move.reward for move in self.path)
        if self.certain and self.loops:
            return "the greedy policy loops, and never ends an episode."
        if self.certain and not (last.terminated or last.truncated):
            return f"{counted(round(self.mean_steps), 'step')}, return {number(self.mean_return)}."
        episode = f"{_ending(last)} {counted(len(self.path), 'step')}, return {number(total)}."
        if self.certain:
            return episode
        means = f"mean return {number(self.mean_return)}"
        if self.success_rate is not None:
            means = f"success rate {self.success_rate:.1%}, {means}"
        over = counted(self.sampled, "episode") if self.sampled else "all episodes"
        return f"{episode} Over {over}: {means}." + (
            " The greedy policy loops from some states." if self.loops else ""
        )


def _ending(last: Transition) -> str:
    if last.terminated:
        return {Event.GOAL: "reached the goal in", Event.HOLE: "fell in after"}.get(last.event, "ended after")
    return "hit the time limit after" if last.truncated else "still going after"


def try_greedy(world: World, q: Floats, settings: Settings, attempt: int = 0) -> Trial:
    """Ties are split evenly. Each `attempt` has random numbers of its own, apart from the run's."""
    from qtui.agents.exact.policies import assess  # late: the first paint does not need the solver

    with np.errstate(over="ignore"):
        seed = below(draw(stream(settings.seed, TESTS), attempt), 2**31)
        episodes = _episodes(world, q, settings.max_steps or LARGEST, seed)
        path = next(episodes)
        if world.model:
            exact = assess(world, q, settings.max_steps)
            path = _one_lap(path) if exact.certain and exact.loops else path
            return Trial(
                path, exact.loops, exact.certain, exact.mean_return, exact.mean_steps, exact.success_rate
            )
        returns, steps = [sum(move.reward for move in path)], len(path)
        while len(returns) < _LIVE_EPISODES and steps < _LIVE_STEPS:
            rewards = [move.reward for move in next(episodes)]
            returns.append(sum(rewards))
            steps += len(rewards)
    return Trial(path, False, False, float(np.mean(returns)), steps / len(returns), None, len(returns))


def _episodes(world: World, q: Floats, time_limit: int, seed: int) -> Iterator[list[Transition]]:
    model = dynamics.dynamics_of(world, seed) if world.model else None
    env_replay, key, step = EnvReplay(world, seed), stream(seed, CHOICES), 0
    while True:
        state = (
            dynamics.begin(model, step) if model else env_replay.begin(step) if step else env_replay.restart()
        )
        path: list[Transition] = []
        while len(path) < _LONGEST and not (path and (path[-1].terminated or path[-1].truncated)):
            step += 1
            action = greedy(q[state], draw(key, step))
            outcome = (
                dynamics.transition(model, step, state, action)
                if model
                else env_replay.transition(step, state, action)
            )
            event, moved = what_happened(world, state, action, outcome.which)
            cut = not outcome.terminated and (outcome.truncated or len(path) + 1 >= time_limit)
            path.append(
                Transition(
                    state, action, moved, outcome.next_state, outcome.reward, event, outcome.terminated, cut
                )
            )
            state = outcome.next_state
        yield path


def _one_lap(path: list[Transition]) -> list[Transition]:
    """Far enough to see it go round twice."""
    return path[: 2 * len({move.state for move in path}) + 2]
