"""Every algorithm, by the name that `--algorithm` takes."""

from functools import cache

from qtui.agents.explain.lines import change_line
from qtui.agents.planning import policy_evaluation, policy_iteration, value_iteration
from qtui.agents.rule import Rule
from qtui.agents.rules import (
    double_q,
    dyna_q,
    dyna_q_plus,
    expected_sarsa,
    mc_prediction,
    monte_carlo,
    n_step_sarsa,
    prioritized_sweeping,
    q_lambda,
    q_learning,
    sarsa,
    sarsa_lambda,
    td_0,
    td_lambda,
)
from qtui.agents.settings import Settings, file_of_rule, offer_rule
from qtui.envs.errors import InputError

PLANNERS = {
    "value-iteration": value_iteration.PLANNER,
    "policy-iteration": policy_iteration.PLANNER,
    "policy-evaluation": policy_evaluation.PLANNER,
}
USER_RULES: dict[str, Rule] = {}  # those that are loaded


class _RulesByName(dict[str, Rule]):
    """It lists the built-in rules that learn from experience, and finds planners and users' rules too."""

    def __missing__(self, name: str) -> Rule:
        if "@" not in name:
            return PLANNERS[name]
        return USER_RULES.get(name) or _not_loaded(file_of_rule(name))


@cache
def _not_loaded(file: str) -> Rule:
    """What stands for a user's rule in a viewer's process, or in a run saved before its file was edited."""

    def update() -> None:
        raise InputError(f"This version of {file} is not loaded. Choose an algorithm to go on with.")

    return Rule(
        file, "", update, lambda context: [change_line(context)], heads_for="unknown", note="not loaded"
    )


def add_user_rule(name: str, rule: Rule) -> None:
    USER_RULES[name] = rule
    offer_rule(name)


def predicts(settings: Settings) -> bool:
    """Whether the algorithm works out the values of the `policy` setting, and seeks no better one."""
    return RULES[settings.algorithm].heads_for == "fixed policy"


def is_loaded(name: str) -> bool:
    return name in RULES or name in PLANNERS or name in USER_RULES


RULES = _RulesByName(
    {
        "q-learning": q_learning.RULE,
        "sarsa": sarsa.RULE,
        "expected-sarsa": expected_sarsa.RULE,
        "double-q": double_q.RULE,
        "n-step-sarsa": n_step_sarsa.RULE,
        "sarsa-lambda": sarsa_lambda.RULE,
        "q-lambda": q_lambda.RULE,
        "monte-carlo": monte_carlo.RULE,
        "dyna-q": dyna_q.RULE,
        "dyna-q-plus": dyna_q_plus.RULE,
        "prioritized-sweeping": prioritized_sweeping.RULE,
        "td-0": td_0.RULE,
        "td-lambda": td_lambda.RULE,
        "mc-prediction": mc_prediction.RULE,
    }
)
