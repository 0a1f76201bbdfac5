"""α for each value. It is the same for all of them, unless it is 1/N."""

from typing import Any, NamedTuple

from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.schedules import VISITS, Schedule
from qtui.envs.world import Ints


class _StepSizesFields(NamedTuple):
    """The fields of `StepSizes`."""

    schedule: Schedule
    alpha: float  # of this episode
    visits: Ints


_Untyped: Any = _StepSizesFields  # a type checker would take `alphas[s, a]` for one of the tuple's own items


@kernel
class StepSizes(_Untyped):  # type: ignore[misc]
    """`alphas[s, a]` is the step size of Q[s, a], for a rule that writes more than the value just tried."""

    def __getitem__(self, cell: tuple[int, int]) -> float:
        return after_visits(self, self.visits[cell])


@kernel
def after_visits(alphas: StepSizes, visits: int) -> float:
    """The step size of a value that has had so many."""
    size: float = alphas.alpha
    if alphas.schedule.kind == VISITS:
        size = max(1 / max(visits, 1), alphas.schedule.floor)
    return size


@kernel
def of_state(alphas: StepSizes, state: int) -> float:
    """The step size of V[state]."""
    visits = 0
    for action in range(alphas.visits.shape[1]):
        visits += alphas.visits[state, action]
    return after_visits(alphas, visits)
