"""Policy iteration (Sutton & Barto, section 4.3): evaluate the policy, make it greedy, and repeat."""

from qtui.agents.explain.explanation import UPDATE
from qtui.agents.explain.lines import Line, Span, line
from qtui.agents.loop.kernel import kernel
from qtui.agents.planning import policy_evaluation
from qtui.agents.planning.backup import make_greedy
from qtui.agents.planning.explanation import taken_actions
from qtui.agents.planning.planner import Planner, StateBackup
from qtui.envs.world import Floats, World


@kernel
def improve(V: Floats, pi: Floats, q: Floats, s: int) -> bool:
    # Switching between equally good actions could go on for ever (Exercise 4.4).
    return make_greedy(pi, q, True)


def conclude(world: World, backup: StateBackup) -> Line:
    if not backup.improving:
        return policy_evaluation.conclude(world, backup)
    old, new = (taken_actions(world, backup.state, pi) for pi in (backup.old_policy, backup.policy))
    note = "already the best, so it stays" if backup.old_policy == backup.policy else f"flipped from {old}"
    return line(UPDATE, "π(s) = ", Span("argmax Q(s,·)", "term"), " = ", Span(new, "updated"), note=note)


PLANNER = Planner(
    "Policy iteration",
    "Evaluates a policy, makes it greedy, and repeats until no arrow flips.",
    policy_evaluation.update,
    improve=improve,
    conclude=conclude,
    settings=("policy", "backups", "theta"),
)
