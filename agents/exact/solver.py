"""The right answer: Q* of a world, from its model."""

from dataclasses import dataclass

import numpy as np

from qtui.agents.exact.iteration import GainsForEver, PolicyIteration
from qtui.agents.exact.loops import repeatable, sure_to_end
from qtui.agents.exact.process import Process, has_any, process_of
from qtui.agents.progress import Progress, carry_on
from qtui.envs.errors import InputError
from qtui.envs.world import Bools, Floats, World


class Diverges(InputError):
    """Raised at γ = 1 when a state that the agent can reach has no finite value."""

    state = 0  # one such


@dataclass(frozen=True, eq=False)
class Solution:
    """A world's optimal values at one γ and ε. At γ = 1, states that are not `reachable` may hold ±inf."""

    q: Floats  # NaN for an action that does not exist; 0 in states where none is chosen
    values: Floats
    start_value: float
    reachable: Bools
    gamma: float
    epsilon: float


def solve(world: World, gamma: float, epsilon: float = 0.0, *, progress: Progress = carry_on) -> Solution:
    """Q*, or with ε > 0 the values of the best ε-greedy policy. `progress` may raise to cancel."""
    for name, setting in (("γ", gamma), ("ε", epsilon)):
        if not 0 <= setting <= 1:
            raise InputError(f"{name} must be between 0 and 1, not {setting}.")
    process = process_of(world)
    exploring = process.exploring(epsilon)
    if gamma < 1:
        values = PolicyIteration(exploring, process.allowed, gamma, progress).run()
    else:
        values = _undiscounted(world, exploring, progress)
    q = np.where(world.legal, process.reward + gamma * process.expected(values), np.nan)
    if epsilon == 0:
        values = np.fmax.reduce(q, axis=1)
    starts = process.start > 0
    return Solution(
        q, values, float(process.start[starts] @ values[starts]), process.reachable, gamma, epsilon
    )


def _undiscounted(world: World, process: Process, progress: Progress) -> Floats:
    # Going round a loop that pays nothing is as good as stopping. With that as an action,
    # only policies that end need be compared, and each of those has one finite value.
    idle = has_any(repeatable(process, process.allowed & (process.reward == 0), progress))
    actions = sure_to_end(process.with_stop(idle), progress)
    trapped = world.acts & ~has_any(actions)
    _refuse(world, trapped, "no policy is sure to end the episode, and rewards keep adding up")
    # Any traps left are out of reach. Letting them stop too shows which of them gain and which lose.
    process = process.with_stop(idle | trapped)
    actions = actions | (process.allowed & trapped[:, None])
    boundless = np.zeros_like(trapped)
    while True:
        iteration = PolicyIteration(process, actions & ~boundless[:, None], 1.0, progress)
        try:
            values = iteration.run()
            break
        except GainsForEver as loop:
            _refuse(world, loop.states, "the agent can go round a loop that pays, for ever")
            boundless |= np.isfinite(process.steps_to(loop.states, process.allowed))
    _refuse(world, _swinging(iteration), "the agent can go round a loop whose gains and losses never settle")
    return np.where(boundless, np.inf, np.where(trapped, -np.inf, values))


def _swinging(iteration: PolicyIteration) -> Bools:
    """States on a loop such as +1, −1, +1…, where putting off the end always looks better."""
    slack = 16 * iteration.rounding()
    best = iteration.actions & (iteration.q() >= (iteration.values - slack)[:, None])
    if not (iteration.process.reward[best] > 0).any():
        return np.zeros(len(best), dtype=np.bool_)
    looping = repeatable(iteration.process, best, iteration.progress)
    swinging: Bools = looping.any(axis=1) & (iteration.values < -slack)
    return swinging


def _refuse(world: World, states: Bools, reason: str) -> None:
    for state in np.flatnonzero(states & process_of(world).reachable)[:1].tolist():
        place = f" ({world.place(state)})" if world.place(state) else ""
        error = Diverges(
            f"With γ = 1 the values do not converge: from state {state}{place} {reason}. "
            "Use a γ below 1, such as 0.99."
        )
        error.state = state
        raise error
