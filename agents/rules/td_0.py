"""TD(0) (Sutton & Barto, section 6.1): move a state's value towards the reward and the next state's value."""

from collections.abc import Iterator

from qtui.agents.explain.lines import Line, UpdateContext, target_line
from qtui.agents.explain.prediction import value_line
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.prediction import StateValues, follow_policy
from qtui.agents.loop.records import NONE, Backup
from qtui.agents.loop.step_sizes import StepSizes, of_state
from qtui.agents.rule import Rule


@kernel
def update(
    V: StateValues, s: int, r: float, s2: int, terminated: bool, alphas: StepSizes, gamma: float
) -> Backup:
    old, onward = V[s], 0.0 if terminated else V[s2]
    target = r + gamma * onward
    V[s] += of_state(alphas, s) * (target - V[s])
    return Backup(s, 0, NONE, onward, target, old, V[s])


def explain(context: UpdateContext) -> Iterator[Line]:
    yield target_line(context, "V(s')")
    yield value_line(context)


RULE = Rule(
    "TD(0)",
    "Learns a fixed policy's V, each value from the next one.",
    update,
    explain,
    choose=follow_policy,
    heads_for="fixed policy",
    settings=("policy",),
)
