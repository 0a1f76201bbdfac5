"""Value iteration (Sutton & Barto, section 4.4): V(s) ← max over a of Σ p·(r + γ·V(s′))."""

from qtui.agents.explain.lines import Line
from qtui.agents.loop.kernel import kernel
from qtui.agents.loop.rows import highest
from qtui.agents.notation import number
from qtui.agents.planning.backup import make_greedy
from qtui.agents.planning.explanation import value_line
from qtui.agents.planning.planner import Planner, StateBackup
from qtui.envs.world import Floats, World


@kernel
def update(V: Floats, pi: Floats, q: Floats, s: int) -> bool:
    V[s] = highest(q)
    return make_greedy(pi, q, False)


def conclude(world: World, backup: StateBackup) -> Line:
    return value_line(backup, "max Q(s,·)", f"max({', '.join(map(number, backup.q))})")


PLANNER = Planner(
    "Value iteration",
    "Sweeps the model, giving each state the value of its best action.",
    update,
    conclude=conclude,
    settings=("backups", "theta"),
)
