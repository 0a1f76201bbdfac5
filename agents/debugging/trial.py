"""A test of the greedy policy: one episode to watch, and what many would show. Nothing is learned."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qtui.agents.explain.explanation import what_happened
from qtui.agents.loop import dynamics
from qtui.agents.loop.draws import CHOICES, TESTS, below, draw, stream
from qtui.agents.loop.rows import greedy
from qtui.agents.notation import counted, estimate, number, percent
from qtui.agents.run.env_replay import reset_seed
from qtui.agents.settings import LARGEST, Settings
from qtui.agents.timeline.effects import Transition
from qtui.envs.world import Event, Floats, World

if TYPE_CHECKING:
    from qtui.agents.exact.best_score import BestScore

_OFTEN = 0.01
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
    margin: float = 0.0  # half the 95% interval of a sampled mean return
    cut_short: float = 0.0  # the share of episodes that the time limit ends
    best: "BestScore | None" = None
    continuing: bool = False  # the task is not meant to end, and the policy does not end it

    @property
    def summary(self) -> str:
        return f"{self.result} {self.benchmark}".rstrip()

    @property
    def result(self) -> str:
        last, total = self.path[-1], sum(move.reward for move in self.path)
        if self.continuing:
            steps = counted(round(self.mean_steps), "step")
            return (
                (
                    f"the task goes on for ever. Over {steps}: mean return {number(self.mean_return)}, "
                    f"or {number(self.mean_return / self.mean_steps)} a step."
                )
                if math.isfinite(self.mean_steps)
                else "the task goes on for ever."
            )
        if self.certain and self.loops:
            return "the greedy policy loops, and never ends an episode."
        if self.certain and not (last.terminated or last.truncated):
            return f"{counted(round(self.mean_steps), 'step')}, return {number(self.mean_return)}."
        episode = f"{_ending(last)} {counted(len(self.path), 'step')}, return {number(total)}."
        if self.certain:
            return episode
        if self.sampled:
            mean = estimate(self.mean_return, self.margin)
            return f"{episode} Over {counted(self.sampled, 'episode')}: mean return {mean} (a 95% interval)."
        result = f"{episode} Over all episodes: {_scores(self.success_rate, self.mean_return)}."
        if self.loops:
            return f"{result} The greedy policy loops from some states."
        cut = f" The time limit cuts short {percent(self.cut_short)} of them."
        return result + (cut if self.cut_short >= _OFTEN else "")

    @property
    def benchmark(self) -> str:
        """The best possible score; empty if it is not known."""
        if not self.best:
            return ""
        success, mean_return, steps = self.best
        if self.certain and steps and success:
            # Each is the best by itself: the highest return may lie along a longer path.
            text = counted(steps, "step") + ("" if mean_return is None else f"; return {number(mean_return)}")
        else:
            text = _scores(success, mean_return)
        return text and f"Best possible: {text}."


def _scores(success_rate: float | None, mean_return: float | None) -> str:
    scores = [] if success_rate is None else [f"success rate {percent(success_rate)}"]
    return ", ".join(scores if mean_return is None else [*scores, f"mean return {number(mean_return)}"])


def _ending(last: Transition) -> str:
    if last.terminated:
        return {Event.GOAL: "reached the goal in", Event.HOLE: "fell in after"}.get(last.event, "ended after")
    return "hit the time limit after" if last.truncated else "still going after"


def try_greedy(world: World, q: Floats, settings: Settings, attempt: int = 0) -> Trial:
    """Ties are split evenly. Each `attempt` has random numbers of its own, apart from the run's."""
    # Imported late, since the first paint does not need the solver.
    from qtui.agents.exact.best_score import best_score
    from qtui.agents.exact.continuing import is_continuing
    from qtui.agents.exact.policies import assess
    from qtui.agents.experiments.moments import Moments

    with np.errstate(over="ignore"):
        seed = below(draw(stream(settings.seed, TESTS), attempt), 2**31)
        episodes = _episodes(world, q, settings.max_steps or LARGEST, seed)
        path = next(episodes)
        if world.model:
            exact = assess(world, q, settings.max_steps)
            continuing = exact.loops and is_continuing(world)
            path = _one_lap(path) if exact.certain and exact.loops else path
            return Trial(
                path,
                exact.loops and not continuing,
                exact.certain,
                exact.mean_return,
                exact.mean_steps,
                exact.success_rate,
                cut_short=exact.cut_short,
                best=best_score(world, settings.max_steps),
                continuing=continuing,
            )
        returns, steps = [sum(move.reward for move in path)], len(path)
        while len(returns) < _LIVE_EPISODES and steps < _LIVE_STEPS:
            rewards = [move.reward for move in next(episodes)]
            returns.append(sum(rewards))
            steps += len(rewards)
    sample = Moments.of(np.array(returns, float))
    return Trial(
        path,
        False,
        False,
        float(sample.mean),
        steps / len(returns),
        None,
        len(returns),
        float(sample.margin()),
    )


def _episodes(world: World, q: Floats, time_limit: int, seed: int) -> Iterator[list[Transition]]:
    model = dynamics.dynamics_of(world, seed) if world.model else None
    env = world.live() if world.live else None
    key, step = stream(seed, CHOICES), 0
    while True:
        if model:
            state = dynamics.begin(model, step)
        else:
            assert env
            state = env.reset(None if step else reset_seed(seed, 0))
        path: list[Transition] = []
        while len(path) < _LONGEST and not (path and (path[-1].terminated or path[-1].truncated)):
            step += 1
            action = greedy(q[state], draw(key, step))
            if model:
                which, after, reward, terminated, cut = dynamics.transition(model, step, state, action)
            else:
                assert env
                which, (after, reward, terminated, cut) = 0, env.step(action)
            event, moved = what_happened(world, state, action, which)
            cut = not terminated and (cut or len(path) + 1 >= time_limit)
            seen = tuple(map(float, env.observation)) if env and world.bins else ()
            path.append(Transition(state, action, moved, after, reward, event, terminated, cut, seen))
            state = after
        yield path


def _one_lap(path: list[Transition]) -> list[Transition]:
    """Far enough to see it go round twice."""
    return path[: 2 * len({move.state for move in path}) + 2]
