"""Policy evaluation (Sutton & Barto, section 4.1): V(s) ← Σ π(a|s) Σ p·(r + γ·V(s′))."""

from qtui.agents.explain.lines import Line
from qtui.agents.loop.kernel import kernel
from qtui.agents.notation import number, operand
from qtui.agents.planning.explanation import chance, value_line
from qtui.agents.planning.planner import Planner, StateBackup
from qtui.envs.world import Floats, World


@kernel
def update(V: Floats, pi: Floats, q: Floats, s: int) -> bool:
    total = 0.0
    for a in range(len(q)):
        if pi[a] > 0:
            total += pi[a] * q[a]
    V[s] = total
    return False


def conclude(world: World, backup: StateBackup) -> Line:
    taken = [(p, q) for p, q in zip(backup.policy, backup.q, strict=True) if p > 0]
    if len(taken) == 1:
        return value_line(backup, "Q(s,π(s))", "")
    if len({p for p, _ in taken}) == 1:
        total = " + ".join(number(q) for _, q in taken).replace("+ -", "- ")
        return value_line(backup, "Σ π·Q", f"({total}) / {len(taken)}")
    return value_line(backup, "Σ π·Q", " + ".join(f"{chance(p)}×{operand(q)}" for p, q in taken))


PLANNER = Planner(
    "Policy evaluation",
    "Sweeps the model to find the values of a fixed policy.",
    update,
    conclude=conclude,
    heads_for="fixed policy",
    settings=("policy", "backups", "theta"),
)
