"""Steps a second on one core: against the peers, and for each algorithm, exploration and size of world."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from peers import numpy_loop
from table import Row, show

from qtui.agents import start
from qtui.agents.algorithms import PLANNERS, RULES

SETTINGS = {"alpha": 0.1, "gamma": 0.99, "epsilon": 0.1}
OWN_RULE = Path(__file__).parent.parent / "examples" / "rules" / "my_q_learning.py"
ROUNDS = 5
ONE_STEP_RULES = "sarsa", "expected-sarsa", "double-q"


def rate(job: Callable[[], int]) -> float:
    began = perf_counter()
    return job() / (perf_counter() - began)


def side_by_side(*rates: Callable[[], float]) -> list[float]:
    """Medians of rounds in which each takes its turn, so that noise falls on all alike."""
    return [median(column) for column in zip(*([one() for one in rates] for _ in range(ROUNDS)), strict=True)]


def qtui_rate(world: str, steps: int = 20_000_000, **settings: Any) -> Callable[[], float]:
    """Through the Python API, from an empty table, with history on."""

    def learn() -> float:
        run = start(world, **SETTINGS | settings)
        run.warm_up()
        return rate(lambda: run.advance(steps=steps) or steps)

    return learn


def command_rate(world: str) -> float:
    options = [f"--{name}={value}" for name, value in SETTINGS.items()]
    command = Path(sys.executable).with_name("qtui"), "train", world, "--steps=5e7", "--json", *options
    result = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return result["steps"] / result["seconds"]


@contextmanager
def one_core() -> Iterator[None]:
    """Threads and programs started meanwhile, such as JAX's, stay on it too."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def short(steps_a_second: float) -> str:
    return f"{steps_a_second / 1e6:.3g}M" if steps_a_second >= 1e6 else f"{steps_a_second / 1e3:.0f}k"


def against_peers(world: str, world_id: str, over_numpy: int, over_jax: float) -> Iterator[Row]:
    from jax_peer import jax_learner

    ours, theirs = side_by_side(
        lambda: command_rate(world),
        lambda: rate(lambda: numpy_loop(world_id, "q-learning", 3000, *SETTINGS.values(), 0)),
    )
    result = f"{ours / theirs:.0f}× ({short(ours)} against {short(theirs)} steps/s)"
    yield (
        f"`qtui train {world}` against the NumPy loop",
        result,
        f"{over_numpy}×",
        ours >= over_numpy * theirs,
    )

    peers = [jax_learner(start(world).world, *SETTINGS.values(), 4_000_000, agents) for agents in (1, 256)]
    ours, alone, mapped = side_by_side(qtui_rate(world), *(lambda peer=peer: rate(peer) for peer in peers))
    ratio = ours / max(alone, mapped)
    result = f"{ratio:.1f}× ({short(ours)} against {short(alone)}, and {short(mapped)} with `vmap`)"
    yield f"{world} against JAX", result, f"{over_jax}×", ratio >= over_jax


def own_rule_against_numpy() -> Row:
    ours, theirs = side_by_side(
        qtui_rate("cliffwalking", 5_000_000, algorithm=OWN_RULE),
        lambda: rate(lambda: numpy_loop("CliffWalking-v1", "q-learning", 3000, *SETTINGS.values(), 0)),
    )
    result = f"{ours / theirs:.0f}× ({short(ours)} against {short(theirs)} steps/s)"
    return "Q-learning from a user's file against the NumPy loop", result, "100×", ours >= 100 * theirs


def against_q_learning(
    what: str, world: str, least: float = 0, steps: int = 20_000_000, **settings: Any
) -> Row:
    ours, plain = side_by_side(qtui_rate(world, steps, **settings), qtui_rate("cliffwalking"))
    result = f"{short(ours)} steps/s, {100 * ours / plain:.3g}% of Q-learning on the cliff"
    return what, result, f"{least:.0%}" if least else "", ours >= least * plain


def planning(algorithm: str) -> Iterator[Row]:
    """Until the sweeps converge, from V = 0, with history on."""
    for title, world, options in (("Taxi", "taxi", {}), ("a 256×256 lake", "randomlake", {"size": 256})):
        run = start(world, options=options, algorithm=algorithm, gamma=0.95)
        run.warm_up()
        speed = rate(lambda run=run: run.advance(until_settled=True) or run.step)
        result = f"{short(speed)} backups/s: {run.episodes:,} sweeps in {run.step / speed:.2f} s"
        yield f"{PLANNERS[algorithm].title} on {title}", result, "", True


def measure() -> list[Row]:
    with one_core():
        rows = [
            *against_peers("cliffwalking", "CliffWalking-v1", 400, 5.5),
            *against_peers("frozenlake", "FrozenLake-v1", 300, 4.5),
            own_rule_against_numpy(),
        ]
        for name, rule in list(RULES.items())[1:]:
            least, steps = (
                0.5 * (name in ONE_STEP_RULES),
                2_000_000 if rule.memory != "memory" else 20_000_000,
            )
            rows.append(against_q_learning(rule.title, "cliffwalking", least, steps, algorithm=name))
        rows += [row for name in PLANNERS for row in planning(name)]
        for exploration in ("boltzmann", "noise", "ucb"):
            rows.append(
                against_q_learning(f"{exploration} exploration", "cliffwalking", exploration=exploration)
            )
        rows.append(against_q_learning("α 1/N", "cliffwalking", alpha_decay="visits"))
        rows.append(against_q_learning("Taxi", "taxi"))
        rows.append(against_q_learning("256×256 lake", "randomlake", options={"size": 256}))
        rows.append(against_q_learning("Blackjack", "blackjack"))
        # With the same time limit the same number of traces is live, however large the table.
        small, large = side_by_side(
            *(
                qtui_rate(
                    "corridor",
                    2_000_000,
                    algorithm="sarsa-lambda",
                    alpha=0,
                    max_steps=50,
                    options={"length": n},
                )
                for n in (64, 256)
            )
        )
        rows.append(
            (
                "Sarsa(λ) with a table four times as large",
                f"{large / small:.0%} of the rate",
                "80%",
                large > 0.8 * small,
            )
        )
    return rows


if __name__ == "__main__":
    show(measure())
