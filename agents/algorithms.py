"""Every algorithm, by the name that `--algorithm` takes."""

from qtui.agents.rule import Rule
from qtui.agents.rules import (
    double_q,
    dyna_q,
    expected_sarsa,
    monte_carlo,
    n_step_sarsa,
    q_lambda,
    q_learning,
    sarsa,
    sarsa_lambda,
)

RULES: dict[str, Rule] = {
    "q-learning": q_learning.RULE,
    "sarsa": sarsa.RULE,
    "expected-sarsa": expected_sarsa.RULE,
    "double-q": double_q.RULE,
    "n-step-sarsa": n_step_sarsa.RULE,
    "sarsa-lambda": sarsa_lambda.RULE,
    "q-lambda": q_lambda.RULE,
    "monte-carlo": monte_carlo.RULE,
    "dyna-q": dyna_q.RULE,
}
