"""What a dynamic-programming algorithm consists of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from qtui.agents.explain.lines import Line
from qtui.agents.planning.backup import Successor
from qtui.agents.planning.memory import new_sweep_memory
from qtui.agents.rule import Rule
from qtui.agents.settings import Settings
from qtui.envs.chapters import Chapter
from qtui.envs.world import Floats, World

# Given V, the state's policy and its actions' values, and the state. It returns whether the policy changed.
StateUpdate = Callable[[Floats, Floats, Floats, int], bool]


class StateBackup(NamedTuple):
    """One state's backup, with all of its numbers. The tuples have an item for each of its actions."""

    state: int
    gamma: float
    successors: tuple[tuple[Successor, ...], ...]
    q: tuple[float, ...]
    old_policy: tuple[float, ...]
    policy: tuple[float, ...]
    old: float
    new: float
    improving: bool  # it belongs to policy iteration's improvement, and leaves V alone
    ends_sweep: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class Planner(Rule):
    """An algorithm that sweeps through the states with the world's model, and has no agent.

    Its `update` is a `StateUpdate`. It is called once each action's Σ p·(r + γ·V(s′)) has been worked out.
    """

    conclude: Callable[[World, StateBackup], Line]  # the explanation's last line
    improve: StateUpdate | None = None  # takes the place of `update` for a sweep, whenever V has settled
    explain: Callable[..., tuple[()]] = lambda context: ()  # no step is sampled
    new_memory: Callable[[Floats, Settings], object] = new_sweep_memory
    chapter: Chapter = Chapter.DYNAMIC_PROGRAMMING

    @property
    def evaluates(self) -> bool:
        """Whether V is that of a policy, which begins as the `policy` setting."""
        return "policy" in self.settings

    def arrows_are_greedy(self, settings: Settings) -> bool:
        """The random policy has no arrows, so those greedy for V stand in, as in the book's Figure 4.1."""
        return self.heads_for == "fixed policy" and settings.policy == "random"
