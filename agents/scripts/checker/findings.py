"""What the checker is told, and what it says."""

from dataclasses import dataclass
from typing import NamedTuple

from qtui.agents.explain.lines import Line

ONE_STEP_RULES = {"q-learning": "Q-learning", "sarsa": "Sarsa", "expected-sarsa": "Expected Sarsa"}
RULES = ONE_STEP_RULES | {
    "double-q": "Double Q-learning",
    "n-step-sarsa": "n-step Sarsa",
    "sarsa-lambda": "Sarsa(λ)",
    "q-lambda": "Q(λ)",
    "monte-carlo": "Monte Carlo",
    "dyna-q": "Dyna-Q",
    "td-0": "TD(0)",
    "td-lambda": "TD(λ)",
    "n-step-td": "n-step TD",
    "mc-prediction": "Monte Carlo prediction",
    "value-iteration": "Value iteration",
    "policy-iteration": "Policy iteration",
    "policy-evaluation": "Policy evaluation",
}

# Root causes come first: each can make those below it appear.
MENDS = {
    "table-reset": "Create the table once, before the loop over episodes.",
    "wrong-cell": "Write to Q[state, action], and set state = next_state after the update, on every step.",
    "integer-table": "Make the table of floats, such as np.zeros((states, actions)).",
    "wrong-formula": "Use Q[s, a] += alpha * (reward + gamma * next_value - Q[s, a]).",
    "argmax-as-value": "Use np.max(Q[next_state]), not np.argmax.",
    "max-from-zero": "Use np.max(Q[next_state]), or start the search from -inf, and keep gamma above 0.",
    "wrong-bootstrap": "Bootstrap from the next state: its best value, or for Sarsa that of the next action.",
    "sarsa-resamples": "Choose the next action once, learn from it, and then take it: action = next_action.",
    "traces-not-reset": "Set every trace to zero at the start of each episode.",
    "last-visit": "Going backwards, update a pair only if it does not occur earlier in the episode.",
    "skips-last-update": "Update the table before leaving the loop, with the reward alone as the target.",
    "bootstraps-terminal": "When terminated is true, the target is the reward alone.",
    "truncation-as-terminal": "Drop the next state's value only when terminated, never at a time limit.",
    "not-finite": "Look for a division by zero, an overflow, or a step size above 1.",
    "ignores-table": "Check the choice for NaN: subtract the row's maximum before np.exp.",
    "action-never-taken": "Draw with env.action_space.sample(). NumPy's randint leaves out its upper bound.",
    "random-if-any-zero": "Test (row == 0).all(), not row.all() == 0; or just break ties at random.",
    "mostly-random": "Explore when random() < epsilon, and else act greedily.",
    "stopped-exploring": "Decay epsilon more slowly, keep a floor under it, and break ties at random.",
    "first-argmax": "Break ties at random: rng.choice(np.flatnonzero(row == row.max())).",
}


class Intent(NamedTuple):
    """What the script was meant to do, as far as the user says."""

    algorithm: str | None = None
    alpha: float | None = None
    gamma: float | None = None
    epsilon: float | None = None


class Arithmetic(NamedTuple):
    """One update of a cell, worked out."""

    state: int
    action: int
    formula: str  # in symbols
    numbers: str  # the same with this step's numbers; empty if there is nothing to work out
    new: float

    def __str__(self) -> str:
        return " = ".join(filter(None, [self.formula, self.numbers, f"{self.new:.6g}"]))


@dataclass(frozen=True)
class Finding:
    """A mistake that the checker names."""

    kind: str
    step: int  # the first that shows it
    message: str
    expected: Arithmetic | None = None
    actual: Arithmetic | None = None
    file: str = ""  # where the script made that update, or took that step
    line: int = 0
    cell: int | None = None  # of a notebook
    place: str = ""  # those three in a few characters
    lines: tuple[Line, ...] = ()  # the script's own, with their numbers
    own_mend: str = ""

    @property
    def mend(self) -> str:
        return self.own_mend or MENDS[self.kind]


class Learning(NamedTuple):
    """How a run learns. What the steps do not show is None."""

    rule: str | None = None
    alpha: float | None = None  # the first seen, if it decays
    gamma: float | None = None
    alpha_decays: bool = False
